"""Reading, writing and mixing sound."""
