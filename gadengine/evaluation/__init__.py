"""Splits, metrics, baselines and planted anomalies."""
