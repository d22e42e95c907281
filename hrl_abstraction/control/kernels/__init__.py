"""What controllers do at every step, compiled by Numba: arrays in and out."""
