"""Turn a maker's URDF or xacro into the plain one that every model here is built from."""
