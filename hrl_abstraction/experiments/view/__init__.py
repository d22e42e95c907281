"""Scenes and motions in 3-D: within a report, and live in a browser."""
