"""Docks and bars around the tracks."""
