"""The efforts that move an arm, compiled by Numba: arrays in and out."""
