"""Lists, panels and bars around the tracks."""
