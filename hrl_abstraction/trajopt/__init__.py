"""Trajectory optimisation: the baseline that knows everything."""
