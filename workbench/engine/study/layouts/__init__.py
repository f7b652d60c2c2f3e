"""The ways in which corpora come. Each module turns one into a `Listing`."""
