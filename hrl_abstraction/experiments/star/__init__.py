"""`hrl star`: a run of STAR or GARA on a maze, and its report."""
