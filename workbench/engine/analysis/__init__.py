"""Tracks on the 10 ms frame grid."""
