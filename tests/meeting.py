"""A short conversation of two sample voices, whose turns are known."""

import numpy as np

RATE = 16_000


def meeting_of(spoken):
    """Its samples, and each turn's start, stop and speaker: Alto, Bass, and Alto again."""
    alto, bass = spoken("Alto", new=True), spoken("Bass", new=True)
    ends_s = np.cumsum([0, len(alto), len(bass), len(alto)]) / RATE
    turns = list(zip(ends_s[:-1].tolist(), ends_s[1:].tolist(), ("Alto", "Bass", "Alto"), strict=True))
    return np.concatenate([alto, bass, alto]), turns


def reference_lines(turns):
    """As RTTM."""
    return "".join(
        f"SPEAKER meeting 1 {start_s:.3f} {stop_s - start_s:.3f} <NA> <NA> {name} <NA> <NA>\n"
        for start_s, stop_s, name in turns
    )
