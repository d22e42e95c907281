"""A maze's abstraction: a graph of boxes, and the reachability analysis that cuts them."""
