"""Metrics, curves and baselines: scores and labels in, figures out."""
