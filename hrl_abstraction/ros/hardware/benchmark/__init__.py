"""`hrl hardware benchmark`: real processes, timed from the arm's end of the wire."""
