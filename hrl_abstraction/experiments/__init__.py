"""Whole experiments: run folders, suites, reports and plots."""
