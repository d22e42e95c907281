"""What controllers do at every step, compiled by Numba: arrays in and out.

Compiled code is kept until a file of its own folder or of `geometry/` changes. So it may call
nothing else, and has a folder to itself.
"""
