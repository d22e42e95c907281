"""Depth cameras: a scene kept from their clouds, and a simulated one."""
