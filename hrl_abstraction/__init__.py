"""Teach a robot arm to reach a target in few trials, guided by a coarse model of the task."""

__version__ = "0.1.0"
