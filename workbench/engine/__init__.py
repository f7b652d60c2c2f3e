"""Analysis and identification, free of any window or audio device."""
