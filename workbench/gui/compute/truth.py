"""The usable labels that need the speakers' codebooks: the truth, and our classifier's."""

from collections.abc import Iterator

from workbench.engine.arrays import Flags
from workbench.engine.speakers.explanation import UsableTruth, find_usable_truth
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.usable_frames import usable_on_roster
from workbench.engine.support.progress import Progress
from workbench.gui.compute.derived import Derived
from workbench.gui.compute.judging import VerdictKeeper
from workbench.gui.compute.rosters import RosterKeeper, SharedRosters
from workbench.gui.drawing.subject import Analysed
from workbench.gui.jobs import RightOfWay
from workbench.gui.model.document import Document


class Truth(Derived[UsableTruth]):
    """Labelled by the speakers' VQ codebooks, which are loaded for it whatever the chosen method."""

    def __init__(
        self, document: Document, shared: SharedRosters, judge: VerdictKeeper, gives_way_to: RightOfWay
    ) -> None:
        super().__init__(document, "Labelling usable frames", gives_way_to)
        self._document, self._judge = document, judge
        self._analysed: Analysed | None = None
        self._wants_prediction = False
        self.prediction: Derived[Flags] = Derived(document, "Labelling usable frames", gives_way_to)
        """What the classifier that knows the roster expects the truth to be."""
        self.codebooks = RosterKeeper(document, shared, self._codebook_method, gives_way_to)
        for signal in (self.codebooks.changed, document.settings.rival_changed):
            signal.connect(self._label)
        for signal in (document.contents_changed, judge.rosters.queue.idle):
            signal.connect(self.update)

    @property
    def usable(self) -> UsableTruth | None:
        """None until it is known, and wherever the true speaker is not."""
        return self.value

    @property
    def labelling(self) -> str:
        """Whom the truth sets the speaker against, such as "against everyone"."""
        speaker, rival = self._document.shown.true_speaker, self._document.settings.rival
        return f"against {rival if rival and rival != speaker else 'everyone'}"

    def follow(self, analysed: Analysed | None) -> None:
        """Label this analysis from now on."""
        self._analysed = analysed
        self.update()

    def want_prediction(self, wanted: bool) -> None:
        """Codebooks are slow to train, so none are trained for a lane that is out of sight."""
        if wanted != self._wants_prediction:
            self._wants_prediction = wanted
            self.update()

    def update(self) -> None:
        """Load the codebooks and label the frames, as far as either is out of date."""
        if self._analysed and not self._judge.rosters.busy:  # the tracks and the verdict come first
            self.codebooks.update()
        self._label()

    def _codebook_method(self) -> str | None:
        """Once loaded, the codebooks stay while recordings come and go."""
        knows_speaker = self._document.shown.true_speaker is not None
        wanted = knows_speaker or self._wants_prediction or self.codebooks.value is not None
        return "vq" if wanted and len(self._document.contents.speakers) > 1 else None

    def _label(self) -> None:
        analysed, roster = self._analysed, self.codebooks.value
        lpcc = self._document.settings.setup.parameters.lpcc
        # After a change of parameters, the analysis or the codebooks are still the old ones for a moment.
        in_step = analysed and analysed.analysis.parameters.lpcc == lpcc and self.codebooks.is_current
        if analysed and analysed.tracks and roster and in_step:
            self._find_truth(analysed.analysis, roster)
            self._predict(analysed.analysis, roster)
        else:
            self.expect(None)
            self.prediction.expect(None)

    def _find_truth(self, analysis: VoiceAnalysis, roster: Roster) -> None:
        speaker, rival = self._document.shown.true_speaker, self._document.settings.rival
        if speaker is None or speaker not in roster.names:
            self.expect(None)
            return

        def work(progress: Progress) -> Iterator[UsableTruth]:
            yield find_usable_truth(analysis, roster, speaker, rival, progress)

        self.ensure(work, subject=(self.codebooks.subject, speaker, rival), detail=analysis)

    def _predict(self, analysis: VoiceAnalysis, roster: Roster) -> None:
        def work(progress: Progress) -> Iterator[Flags]:
            yield usable_on_roster(analysis, roster, analysis.frames, progress).usable

        if self._wants_prediction:
            self.prediction.ensure(work, subject=self.codebooks.subject, detail=analysis)
        else:
            self.prediction.expect(None)
