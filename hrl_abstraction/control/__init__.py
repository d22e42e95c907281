"""Controllers: from a state and a value map to a command, on NumPy alone."""
