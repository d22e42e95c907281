"""STAR and GARA: mazes, reachability, the agents, and the report of `hrl star`."""
