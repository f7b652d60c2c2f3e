"""Who spoke when, beside senko. docs/turns.md gives the method."""
