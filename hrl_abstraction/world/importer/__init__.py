"""Turn a maker's URDF, xacro or MJCF into the plain URDF that every model here is built from."""
