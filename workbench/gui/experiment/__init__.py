"""The Experiments workspace and the training dialog."""
