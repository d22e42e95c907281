"""The joint graph's compiled steps: find a route, shorten it, give it room, and map round it."""
