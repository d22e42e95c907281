"""The efforts that move an arm, compiled by Numba: arrays in and out.

Compiled code is kept until a file of its own folder or of `geometry/` changes. So it may call
nothing else, and has a folder to itself.
"""
