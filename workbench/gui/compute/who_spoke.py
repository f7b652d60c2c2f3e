"""The turns on show: those that were found, with the user's corrections, and beside any reference."""

from collections.abc import Iterator
from dataclasses import dataclass

from workbench.engine.speakers.turns.error import DiarisationError, diarisation_error
from workbench.engine.speakers.turns.timeline import Span, overlaps
from workbench.engine.speakers.turns.turn import Turn, talking_times_s
from workbench.engine.support.progress import Progress
from workbench.gui.compute.derived import Derived
from workbench.gui.compute.finding_turns import FoundTurns, TurnFinder
from workbench.gui.model.document import Document

_LEAST_VOICE_S = 1.0  # a cough in a monologue is not worth a track


@dataclass(frozen=True, eq=False)
class TurnsOnShow:
    """All that the track and the panel show."""

    found: FoundTurns
    turns: tuple[Turn, ...]
    """With the corrections."""
    talking_times_s: dict[str, float]
    overlaps: tuple[Span, ...]
    reference: tuple[Turn, ...]
    error: DiarisationError | None
    """None without a reference, and until the turns are complete."""


class WhoSpoke(Derived[TurnsOnShow]):
    """A correction changes this without a new analysis."""

    def __init__(self, document: Document, finder: TurnFinder) -> None:
        super().__init__(document, "Laying out turns")
        self.finder = finder
        self.worth_a_track = False
        """Once true it stays so for this recording, or the track would come and go with the slider."""
        self._document = document
        for signal in (finder.changed, document.contents_changed):
            signal.connect(self._update)

    @property
    def settled(self) -> TurnsOnShow | None:
        """The turns, if they are complete and of the present settings."""
        is_settled = self.value and self.value.found.complete and not (self.busy or self.finder.busy)
        return self.value if is_settled else None

    def show(self, value: TurnsOnShow | None) -> None:
        notes = self._document.shown.notes
        has_work = bool(notes.reference or notes.corrections.held or notes.voice_count)
        times_s = value.talking_times_s.values() if value else ()
        has_several = sum(time_s >= _LEAST_VOICE_S for time_s in times_s) > 1
        self.worth_a_track = value is not None and (self.worth_a_track or has_work or has_several)
        super().show(value)

    def _update(self) -> None:
        found, notes = self.finder.value, self._document.shown.notes
        if found is None:
            self.expect(None)
            return
        corrections, reference = notes.corrections, notes.reference

        def work(_: Progress) -> Iterator[TurnsOnShow]:
            turns = corrections.applied_to(found.turns)
            error = diarisation_error(turns, reference) if reference and found.complete else None
            yield TurnsOnShow(found, turns, talking_times_s(turns), overlaps(turns), reference, error)

        self.ensure(
            work, subject=self.finder.subject, detail=(found, corrections, reference, notes.voice_count)
        )
