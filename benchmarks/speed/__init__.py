"""Speed through the Python API, the command line and the window. See docs/speed.md."""
