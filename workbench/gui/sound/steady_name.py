"""Keeps a live name from flickering."""

from workbench.engine.speakers.decision import Identification

_LONGEST_HOLD_S = 1.0


class SteadyName:
    """After a breath, the next few results rest on too little speech to give the name again."""

    def __init__(self) -> None:
        self._named: Identification | None = None
        self._named_s = 0.0

    def to_show(self, found: Identification, now_s: float) -> Identification:
        """`found`, or for a moment the last result with a name, if `found` does not speak against that."""
        named = self._named
        if named and found.speaker is None and now_s <= self._named_s + _LONGEST_HOLD_S:
            still_likely = (found.confidence or 0) > 0.5 and found.ranking[0].speaker == named.speaker
            if still_likely or found.decision == "too_little_speech":
                return named
        self._named, self._named_s = found if found.speaker else None, now_s
        return found
