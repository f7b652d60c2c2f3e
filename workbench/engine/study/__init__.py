"""Corpora, experiments, and the training of the shipped models."""
