"""Corpora, and the training of the shipped models."""
