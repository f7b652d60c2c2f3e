"""Plots on the shared time axis."""
