"""The selection's measurements, and PreFEst's distance from a reference F0."""

from collections.abc import Iterator
from typing import NamedTuple

from workbench.engine.analysis.blocks import rows_of
from workbench.engine.analysis.measurements import Measurements, measure
from workbench.engine.analysis.reference_f0 import F0Disagreement, f0_disagreement
from workbench.engine.support.progress import Progress
from workbench.gui.compute.derived import Derived
from workbench.gui.drawing.subject import Analysed
from workbench.gui.model.document import Document


class Measured(NamedTuple):
    """Of the sound as it is heard, with its noise and edits."""

    selection: Measurements | None
    f0_disagreement: F0Disagreement | None
    """Over the selection, or else the whole recording."""


class Measurer(Derived[Measured]):
    """There is a value once the chosen stretch has been analysed, if it is selected or has a reference F0."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Measuring")
        self._document = document
        self._analysed: Analysed | None = None
        for signal in (
            document.view.selection_changed,
            document.settings.display_changed,
            document.contents_changed,
        ):
            signal.connect(self._measure)

    def follow(self, analysed: Analysed | None) -> None:
        """Measure this analysis from now on."""
        self._analysed = analysed
        self._measure()

    def _measure(self) -> None:
        view, analysed = self._document.view, self._analysed
        reference, is_selected = self._document.shown.notes.reference_f0, view.selection_s is not None
        frames = (
            analysed.analysis.frames[view.chosen_frames.start : view.chosen_frames.stop] if analysed else ()
        )
        if not (analysed and frames and (is_selected or reference)) or analysed.growing.lacks(frames):
            self.expect(None)
            return
        tracks, ceiling_hz = analysed.growing.tracks, self._document.settings.display.formant_ceiling_hz

        def work(_: Progress) -> Iterator[Measured]:
            own = rows_of(tracks, slice(frames.start, frames.stop))
            yield Measured(
                measure(analysed.analysis.signal, tracks, frames, ceiling_hz) if is_selected else None,
                f0_disagreement(reference, own) if reference else None,
            )

        detail = analysed.analysis, frames, ceiling_hz, reference
        self.ensure(work, subject=(analysed.loaded.key, is_selected), detail=detail)
