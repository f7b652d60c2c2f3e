"""Speaker identification on the benchmark corpus. docs/accuracy.md and docs/adaptive.md hold the results."""
