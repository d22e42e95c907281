"""Algorithm 1 on floor plans: task files, runs, reports, and the first paper's comparisons."""
