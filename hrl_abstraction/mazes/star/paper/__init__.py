"""STAR as published: three levels that learn together, and cuts from reachability alone."""
