"""A depth camera on topics: its clouds, its pose, and the scene that the bridge gets from it."""
