"""Experiments: a `Request` is described as an `Experiment`, and `evaluate` runs it into a `Result`."""
