"""Experiments on the reaching task: plan, train, evaluate, and their reports."""
