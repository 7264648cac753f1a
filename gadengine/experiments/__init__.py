"""Planted anomalies, generators, data sets and the papers' studies."""
