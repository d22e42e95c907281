"""Real arms: their profiles, the guard that stands before them, and the Dynamixel bus."""
