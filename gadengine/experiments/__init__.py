"""Planted anomalies, generators, data sets, the bench and the papers' studies."""
