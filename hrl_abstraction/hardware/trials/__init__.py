"""Seeded faults against the guard, and a bench on which they run in simulated time."""
