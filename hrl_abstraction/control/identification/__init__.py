"""Measure an arm's dynamics from its own motion."""
