"""What the engine makes of the document, kept up to date in the background."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.analysis.blocks import BlockCache
from workbench.engine.analysis.edits import is_edited
from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.pipeline import Analysis
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.arrays import Floats
from workbench.engine.audio.mixing import Mixture, measure_snr_db, mix, power
from workbench.engine.progress import Progress
from workbench.engine.speakers.decision import Identification, identify
from workbench.engine.speakers.enrolment import Roster
from workbench.engine.speakers.explanation import Duel, duel
from workbench.engine.speakers.methods import METHODS
from workbench.engine.storage.state import Sound
from workbench.gui.document import Document
from workbench.gui.jobs import Lane
from workbench.gui.picture import Analysed, Picture, draw_picture
from workbench.gui.rosters import RosterKeeper
from workbench.gui.truth import Truth

_PREVIEW_ABOVE_S = 20  # a longer recording is drawn once before its analysis ends


@dataclass(frozen=True)
class Verdict:
    identification: Identification
    scope: str
    enrolled_from: tuple[str, ...]
    edited: bool = False


class Results(QObject):
    """Each result is None until it is known, and whenever it would describe other audio or people."""

    analysis_changed = Signal()
    drawn = Signal()
    judged = Signal()
    duelled = Signal()
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.analysed: Analysed | None = None
        self.picture: Picture | None = None
        self.verdict: Verdict | None = None
        self.duel: Duel | None = None
        self.stopped = False
        """Work was cancelled or failed, and waits for `refresh` or the next change."""
        self.truth = Truth(document)
        self._document = document
        self._cache = BlockCache()
        self._rosters = RosterKeeper(document, lambda: document.method)
        self.roster_changed = self._rosters.changed
        self._analysing, self._drawing, self._identifying = (Lane(self, newest_only=True) for _ in range(3))
        self.lanes = [
            self._analysing,
            self._drawing,
            self._rosters.lane,
            self._identifying,
            *self.truth.lanes,
        ]
        for lane in self.lanes:
            lane.failed.connect(self._fail)
        # Opening a session changes everything at once; the timer makes that one request.
        self._refresh_soon = QTimer(self, singleShot=True, interval=0)
        self._refresh_soon.timeout.connect(self.refresh)
        document.recording_changed.connect(self._forget_analysis)
        for signal in (
            document.recording_changed,
            document.mix_changed,
            document.tuning_changed,
            document.notes_changed,
        ):
            signal.connect(self._refresh_soon.start)
        for signal in (document.visible_changed, document.display_changed):
            signal.connect(self._draw)
        for signal in (document.selection_changed, self.roster_changed):
            signal.connect(self._identify)
        document.contents_changed.connect(self._rosters.update)
        document.method_changed.connect(self._change_method)
        document.rival_changed.connect(self._choose_duel)

    @property
    def roster(self) -> Roster | None:
        return self._rosters.roster

    @property
    def busy(self) -> bool:
        return self._refresh_soon.isActive() or any(lane.running for lane in self.lanes)

    def confirm_current(self) -> bool:
        """Whether what is on show is of the present settings. If not, the user is told to wait."""
        outdated = self._refresh_soon.isActive() or self._analysing.running or self._identifying.running
        if outdated:
            self.failed.emit("The result is still catching up with the last change. Try again once it has.")
        return not outdated

    def refresh(self) -> None:
        again, self.stopped = self.stopped, False
        self._rosters.update(again=again)
        self.truth.update(again=again)
        self._analyse()

    def cancel(self) -> None:
        self.stopped = True
        if self._analysing.running and not (self.analysed and self.analysed.tracks is None):
            self._forget_analysis()  # the tracks on show belong to an earlier mix
        for lane in self.lanes:
            lane.cancel()
        self.show_verdict(None)

    def close(self) -> None:
        self._refresh_soon.stop()
        for lane in self.lanes:
            lane.close()

    def show_picture(self, picture: Picture | None) -> None:
        self.picture = picture
        self.drawn.emit()

    def show_verdict(self, verdict: Verdict | None) -> None:
        self.verdict = verdict
        self.judged.emit()
        self._choose_duel()

    def _fail(self, message: str) -> None:
        self.stopped = True
        if self.sender() is self._analysing:
            self._set_analysed(None)
            self.show_picture(None)
        self.show_verdict(None)
        self.failed.emit(message)

    def _forget_analysis(self) -> None:
        self._analysing.cancel()
        self._set_analysed(None)
        self.show_picture(None)

    def _analyse(self) -> None:
        document = self._document
        if document.recording is None:
            return
        prepare = self._preparer(document.recording)
        visible_s, display = document.visible_s, document.contents.display

        def work(progress: Progress) -> Iterator[tuple[Analysed, Picture]]:
            analysed = prepare()
            if len(analysed.analysis.frames) > _PREVIEW_ABOVE_S * FRAME_RATE_HZ:
                yield analysed, draw_picture(analysed, visible_s, display, progress)
            analysed = replace(analysed, tracks=compute_tracks(analysed.analysis, progress=progress))
            yield analysed, draw_picture(analysed, visible_s, display, progress)

        self._analysing.submit("Analysing", work, self._show_analysis)

    def _preparer(self, recording: Sound) -> Callable[[], Analysed]:
        """Takes the document's state now, to read and mix the audio in the background."""
        document = self._document
        chosen, setup, frozen = document.contents.mix, document.setup, document.frozen_mixture
        read_clean, read_noise = document.reader(recording), document.noise_reader()
        true_speaker, edits = document.true_speaker, document.notes.edits
        turns = document.transient.turns if document.transient else None
        key = recording.digest, read_noise and (document.noise, chosen, frozen is None)

        def prepare() -> Analysed:
            clean = read_clean()
            heard: Floats | Mixture = clean if frozen is None else frozen
            if read_noise and frozen is None:
                heard = mix(clean, read_noise(), snr_db=chosen.snr_db, seed=chosen.seed)
            analysis = Analysis(
                heard, setup.parameters, setup.models, self._cache, key, clean, true_speaker, edits
            )
            snr_db = None if heard is clean else measure_snr_db(clean, heard)
            dropouts_s = tuple(dropout.time_s for dropout in recording.dropouts)
            return Analysed(clean, analysis, snr_db, power(clean), dropouts_s, turns)

        return prepare

    def _show_analysis(self, result: tuple[Analysed, Picture]) -> None:
        analysed, picture = result
        self._set_analysed(analysed)
        if (picture.visible_s, picture.display) == (
            self._document.visible_s,
            self._document.contents.display,
        ):
            self.show_picture(picture)
        else:
            self._draw()

    def _set_analysed(self, analysed: Analysed | None) -> None:
        self.analysed = analysed
        self._drawing.cancel()
        self._identify()
        self.truth.follow(analysed)
        self.analysis_changed.emit()

    def _draw(self) -> None:
        analysed, visible_s, display = (
            self.analysed,
            self._document.visible_s,
            self._document.contents.display,
        )

        def work(progress: Progress) -> Iterator[Picture]:
            if analysed:
                yield draw_picture(analysed, visible_s, display, progress)

        if analysed:
            self._drawing.submit("Drawing", work, self.show_picture)

    def _change_method(self) -> None:
        self._identifying.cancel()
        if self.stopped:
            self.refresh()
        self._rosters.update()
        self._identify()

    def _identify(self) -> None:
        document, analysed, roster = self._document, self.analysed, self.roster
        method, stretch, contents = document.method, document.chosen_stretch, document.contents
        if not (analysed and analysed.tracks and roster and stretch):
            self._identifying.cancel()
            self.show_verdict(None)
            return
        analysis, selection_s, frames = analysed.analysis, contents.view.selection_s, document.chosen_frames
        # After a change, the analysis or the roster on show is still the old one for a moment.
        shown = analysis.parameters, analysis.models, analysis.true_speaker, roster.family
        if shown != (
            document.setup.parameters,
            document.setup.models,
            document.true_speaker,
            METHODS[method].family,
        ):
            return
        scope = "{:.2f}–{:.2f} s".format(*selection_s) if selection_s else "the whole recording"

        def work(progress: Progress) -> Iterator[Verdict]:
            found = identify(analysis, roster, method=method, frames=frames, progress=progress)
            yield Verdict(
                found, scope, contents.enrolled_from(stretch), bool(is_edited(analysis.edits, frames).any())
            )

        self._identifying.submit("Identifying", work, self.show_verdict)

    def _choose_duel(self) -> None:
        document, verdict = self._document, self.verdict
        self.duel = (
            duel(verdict.identification, document.rival, document.true_speaker)
            if verdict and not document.live
            else None
        )
        self.duelled.emit()
