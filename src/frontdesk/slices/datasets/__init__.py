"""Datasets: rows that the host declares once, and that a model narrows and sums."""
