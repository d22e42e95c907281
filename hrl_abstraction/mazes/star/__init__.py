"""STAR and GARA: a hierarchy that learns its own abstraction."""
