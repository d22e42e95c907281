"""The kinds of goal, one to a file."""
