"""What the engine makes of the document, kept up to date in the background."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.analysis.blocks import BlockCache
from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between
from workbench.engine.analysis.pipeline import Analysis
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.arrays import Floats
from workbench.engine.audio.mixing import Mixture, measure_snr_db, mix, power
from workbench.engine.processes import DEFAULT_JOBS
from workbench.engine.progress import Progress
from workbench.engine.speakers.decision import Identification, identify
from workbench.engine.speakers.enrolment import Roster
from workbench.engine.speakers.methods import METHODS
from workbench.engine.storage.rosters import load_roster
from workbench.gui.document import Document
from workbench.gui.jobs import Lane
from workbench.gui.picture import Analysed, Picture, draw_picture

_PREVIEW_ABOVE_S = 20  # a longer recording is drawn once before its analysis ends


@dataclass(frozen=True)
class Verdict:
    identification: Identification
    scope: str
    enrolled_from: tuple[str, ...]


class Results(QObject):
    """Each result is None until it is known, and whenever it would describe other audio or people."""

    drawn = Signal()
    judged = Signal()
    roster_changed = Signal()
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.analysed: Analysed | None = None
        self.picture: Picture | None = None
        self.verdict: Verdict | None = None
        self.stopped = False
        """Work was cancelled or failed, and waits for `refresh` or the next change."""
        self._document = document
        self.roster: Roster | None = None
        self._roster_key: Hashable = None
        self._cache = BlockCache()
        self.lanes = [Lane(self, newest_only=True) for _ in range(4)]
        self._analysing, self._drawing, self._training, self._identifying = self.lanes
        for lane in self.lanes:
            lane.failed.connect(self._fail)
        # Opening a session changes everything at once; the timer makes that one request.
        self._refresh_soon = QTimer(self, singleShot=True, interval=0)
        self._refresh_soon.timeout.connect(self.refresh)
        document.recording_changed.connect(self._forget_analysis)
        for signal in (document.recording_changed, document.mix_changed, document.tuning_changed):
            signal.connect(self._refresh_soon.start)
        document.contents_changed.connect(self._load_roster)
        document.method_changed.connect(self._change_method)
        document.selection_changed.connect(self._identify)
        document.visible_changed.connect(self._draw)

    @property
    def busy(self) -> bool:
        return self._refresh_soon.isActive() or any(lane.running for lane in self.lanes)

    def refresh(self) -> None:
        if self.stopped:
            self.stopped, self._roster_key = False, None
        self._load_roster()
        self._analyse()

    def cancel(self) -> None:
        self.stopped = True
        if self._analysing.running and not (self.analysed and self.analysed.tracks is None):
            self._forget_analysis()  # the tracks on show belong to an earlier mix
        for lane in (self._analysing, self._training, self._identifying):
            lane.cancel()
        self.show_verdict(None)

    def close(self) -> None:
        self._refresh_soon.stop()
        for lane in self.lanes:
            lane.close()

    def _fail(self, message: str) -> None:
        self.stopped = True
        if self.sender() is self._analysing:
            self.analysed = self.picture = None
            self.drawn.emit()
        self.show_verdict(None)
        self.failed.emit(message)

    def _forget_analysis(self) -> None:
        for lane in (self._analysing, self._drawing, self._identifying):
            lane.cancel()
        self.analysed = self.picture = None
        self.drawn.emit()
        self.show_verdict(None)

    def _analyse(self) -> None:
        document = self._document
        if (recording := document.recording) is None:
            return
        chosen, setup, visible_s = document.contents.mix, document.setup, document.visible_s
        read_clean, read_noise, frozen = (
            document.reader(recording),
            document.noise_reader(),
            document.frozen_mixture,
        )
        turns = document.transient.turns if document.transient else None
        key = recording.digest, read_noise and (document.noise, chosen, frozen is None)

        def work(progress: Progress) -> Iterator[tuple[Analysed, Picture]]:
            clean = read_clean()
            heard: Floats | Mixture = clean if frozen is None else frozen
            if read_noise and frozen is None:
                heard = mix(clean, read_noise(), snr_db=chosen.snr_db, seed=chosen.seed)
            achieved_snr_db, clean_power = (
                None if heard is clean else measure_snr_db(clean, heard),
                power(clean),
            )
            analysis = Analysis(heard, setup.parameters, setup.models, self._cache, key)
            mixture_power = clean_power * (
                1 if achieved_snr_db is None else 1 + 10 ** (-achieved_snr_db / 10)
            )
            dropouts_s = tuple(dropout.time_s for dropout in recording.dropouts)
            analysed = Analysed(
                clean, analysis, achieved_snr_db, clean_power, mixture_power, dropouts_s, turns
            )
            if len(analysis.frames) > _PREVIEW_ABOVE_S * FRAME_RATE_HZ:
                yield analysed, draw_picture(analysed, visible_s)
            analysed = replace(analysed, tracks=compute_tracks(analysis, progress=progress))
            yield analysed, draw_picture(analysed, visible_s)

        self._analysing.submit("Analysing", work, self._show_analysis)

    def _show_analysis(self, result: tuple[Analysed, Picture]) -> None:
        self.analysed, picture = result
        self._drawing.cancel()
        if picture.visible_s == self._document.visible_s:
            self.show_picture(picture)
        else:
            self._draw()
        self._identify()

    def _draw(self) -> None:
        analysed, visible_s = self.analysed, self._document.visible_s
        if analysed:
            self._drawing.submit(
                "Drawing", lambda _: iter([draw_picture(analysed, visible_s)]), self.show_picture
            )

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        self.drawn.emit()

    def _change_method(self) -> None:
        self._identifying.cancel()
        if self.stopped:
            self.refresh()
        self._load_roster()
        self._identify()

    def _load_roster(self) -> None:
        document = self._document
        session, setup, method = document.session, document.setup, document.method
        family = METHODS[method].family
        groups = tuple(getattr(setup.parameters, group) for group in family.depends_on)
        key = session, document.contents.speakers, family.name, groups, setup.models
        if key == self._roster_key:
            return
        self.roster, self._roster_key = None, key
        self._training.cancel()
        self._identifying.cancel()
        self.show_verdict(None)
        if session is None or not document.contents.speakers:
            return

        def work(progress: Progress) -> Iterator[Roster]:
            yield load_roster(session, setup, method=method, jobs=DEFAULT_JOBS, progress=progress)

        self._training.submit("Training speaker models", work, self._use_roster)

    def _use_roster(self, roster: Roster) -> None:
        self.roster = roster
        self.roster_changed.emit()
        self._identify()

    def _identify(self) -> None:
        document, analysed, roster = self._document, self.analysed, self.roster
        method, stretch, contents = document.method, document.chosen_stretch, document.contents
        # After a change of parameters, the analysis on show is still the old one for a moment.
        if analysed and analysed.analysis.parameters != document.setup.parameters:
            return
        if not (analysed and analysed.tracks and roster and stretch):
            self._identifying.cancel()
            self.show_verdict(None)
            return
        analysis, selection_s = analysed.analysis, contents.view.selection_s
        frames = frames_between(*selection_s, analysis.frames) if selection_s else analysis.frames
        scope = "{:.2f}–{:.2f} s".format(*selection_s) if selection_s else "the whole recording"

        def work(progress: Progress) -> Iterator[Verdict]:
            found = identify(analysis, roster, method=method, frames=frames, progress=progress)
            yield Verdict(found, scope, contents.enrolled_from(stretch))

        self._identifying.submit("Identifying", work, self.show_verdict)

    def show_verdict(self, verdict: Verdict | None) -> None:
        self.verdict = verdict
        self.judged.emit()
