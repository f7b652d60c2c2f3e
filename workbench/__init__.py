"""Speaker Workbench: speaker identification in noise that shows why it decided."""

__version__ = "0.2.0"
