"""Speaker models, the table of methods and the decision."""
