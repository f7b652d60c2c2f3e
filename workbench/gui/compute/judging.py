"""Who speaks in the shown recording, kept up to date in the background."""

from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtCore import Signal

from workbench.engine.analysis.edits import is_edited
from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.speakers.decision import Identification, identify
from workbench.engine.speakers.explanation import PairwiseEvidence, pairwise_evidence
from workbench.engine.speakers.registry import method_named
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.support.progress import Progress
from workbench.gui.compute.derived import Derived
from workbench.gui.compute.rosters import RosterKeeper, SharedRosters
from workbench.gui.formatting import times_text
from workbench.gui.jobs import RightOfWay
from workbench.gui.model.document import Document

QUICK_FRAMES = 20 * FRAME_RATE_HZ
"""The verdict on no more than these keeps up with a slider."""


@dataclass(frozen=True)
class ShownVerdict:
    """An identification, with what the user should know of the audio that it is about."""

    identification: Identification
    scope: str
    """The stretch that was judged, in words."""
    enrolled_from: tuple[str, ...]
    """Who was enrolled from that very audio."""
    edited: bool = False


class VerdictKeeper(Derived[ShownVerdict]):
    """The verdict on the selection or the whole, and its winner's evidence against a rival."""

    pairwise_changed = Signal()

    def __init__(self, document: Document, shared: SharedRosters, gives_way_to: RightOfWay) -> None:
        super().__init__(document, "Identifying", gives_way_to)
        self.pairwise: PairwiseEvidence | None = None
        self.rosters = RosterKeeper(document, shared, lambda: document.settings.method, gives_way_to)
        self._document = document
        self._analysis: VoiceAnalysis | None = None
        for signal in (document.view.selection_changed, self.rosters.changed):
            signal.connect(self.identify)
        document.contents_changed.connect(self.rosters.update)
        for signal in (self.changed, document.settings.rival_changed):
            signal.connect(self._choose_pairwise)

    @property
    def verdict(self) -> ShownVerdict | None:
        """None until it is known."""
        return self.value

    @property
    def roster(self) -> Roster | None:
        """The chosen method's, once it has been loaded."""
        return self.rosters.value

    def follow(self, analysis: VoiceAnalysis | None) -> None:
        """Judge this analysis from now on."""
        self._analysis = analysis
        if len(self._document.view.chosen_frames) > QUICK_FRAMES:  # the old mix's verdict would linger
            self.forget()
        self.identify()

    def identify(self) -> None:
        """Judge again, as soon as the analysis and the roster are both of the present settings."""
        document, analysis, roster = self._document, self._analysis, self.roster
        method, stretch, contents = document.settings.method, document.view.chosen_stretch, document.contents
        if not (analysis and roster and stretch):
            self.forget()
            return
        # After a change, the analysis or the roster on show is still the old one for a moment.
        shown = analysis.parameters, analysis.models, analysis.true_speaker, roster.method.scorers
        wanted = (
            document.settings.setup.parameters,
            document.settings.setup.models,
            document.shown.true_speaker,
            method_named(method).scorers,
        )
        if shown != wanted:
            return
        selection_s, frames = document.view.selection_s, document.view.chosen_frames
        scope = times_text(*selection_s, decimals=2) if selection_s else "the whole recording"

        def work(progress: Progress) -> Iterator[ShownVerdict]:
            found = identify(analysis, roster, method=method, frames=frames, progress=progress)
            edited = bool(is_edited(analysis.edits, frames).any())
            yield ShownVerdict(found, scope, contents.enrolled_from(stretch), edited)

        self.compute(work, subject=(stretch.digest, self.rosters.subject))

    def _choose_pairwise(self) -> None:
        document, self.pairwise = self._document, None
        if self.verdict and not document.shown.live:
            self.pairwise = pairwise_evidence(
                self.verdict.identification, document.settings.rival, document.shown.true_speaker
            )
        self.pairwise_changed.emit()
