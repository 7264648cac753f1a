"""Runs and verdicts on disk."""
