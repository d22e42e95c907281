"""`hrl benchmark`: suites of runs, on local cores or a cluster, and their report."""
