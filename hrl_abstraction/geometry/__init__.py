"""Kinematics, distances and inverse kinematics, compiled by Numba: arrays in and out, no files."""
