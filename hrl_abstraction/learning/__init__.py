"""Learners, their training loops, and policies on disk."""
