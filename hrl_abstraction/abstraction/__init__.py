"""Coarse models of a task, their solvers, and the value maps that they yield."""
