"""Cited answers from slices of the host's data."""
