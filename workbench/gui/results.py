"""What the engine makes of the document, kept up to date in the background."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.analysis.blocks import BlockCache
from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between
from workbench.engine.analysis.pipeline import Analysis
from workbench.engine.analysis.spectrum import decibels
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.arrays import Floats
from workbench.engine.audio.mixing import mix, power
from workbench.engine.audio.noise import generated_noise
from workbench.engine.processes import DEFAULT_JOBS
from workbench.engine.progress import Progress
from workbench.engine.speakers.decision import Identification, identify
from workbench.engine.speakers.enrolment import Roster
from workbench.engine.speakers.methods import METHODS
from workbench.engine.storage.rosters import load_roster
from workbench.engine.storage.session import Session
from workbench.gui.document import Document
from workbench.gui.jobs import Lane
from workbench.gui.picture import Analysed, Picture, draw_picture

_PREVIEW_ABOVE_S = 20  # a longer recording is drawn once before its analysis ends
_TOP_ABOVE_RMS_DB = 3


@dataclass(frozen=True)
class Verdict:
    identification: Identification
    selection_s: tuple[float, float] | None
    enrolled_from: tuple[str, ...]


class Results(QObject):
    """Each result is None until it is known, and whenever it would describe other audio or people."""

    drawn = Signal()
    judged = Signal()
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.analysed: Analysed | None = None
        self.picture: Picture | None = None
        self.verdict: Verdict | None = None
        self.stopped = False
        """Work was cancelled or failed, and waits for `refresh` or the next change."""
        self._document = document
        self._roster: Roster | None = None
        self._roster_key: Hashable = None
        self._cache = BlockCache()
        self._samples = lru_cache(maxsize=3)(Session.samples)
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
        self._judge(None)

    def close(self) -> None:
        self._refresh_soon.stop()
        for lane in self.lanes:
            lane.close()

    def _fail(self, message: str) -> None:
        self.stopped = True
        if self.sender() is self._analysing:
            self.analysed = self.picture = None
            self.drawn.emit()
        self._judge(None)
        self.failed.emit(message)

    def _forget_analysis(self) -> None:
        for lane in (self._analysing, self._drawing, self._identifying):
            lane.cancel()
        self.analysed = self.picture = None
        self.drawn.emit()
        self._judge(None)

    def _analyse(self) -> None:
        document = self._document
        session, recording, noise = document.session, document.recording, document.noise
        chosen, setup, visible_s = document.contents.mix, document.setup, document.visible_s
        if session is None or recording is None:
            return

        def work(progress: Progress) -> Iterator[tuple[Analysed, Picture]]:
            clean, mixture = self._samples(session, recording), None
            if noise is not None:
                loop: Floats = (
                    generated_noise(noise) if isinstance(noise, str) else self._samples(session, noise)
                )
                mixture = mix(clean, loop, snr_db=chosen.snr_db, seed=chosen.seed)
            key = recording.digest, mixture and (noise, chosen)
            analysis = Analysis(mixture or clean, setup.parameters, setup.models, self._cache, key)
            top_db = float(decibels(np.array(power(clean)))) + _TOP_ABOVE_RMS_DB
            analysed = Analysed(clean, analysis, mixture.achieved_snr_db() if mixture else None, top_db, None)
            if len(analysis.frames) > _PREVIEW_ABOVE_S * FRAME_RATE_HZ:
                yield analysed, draw_picture(analysed, visible_s)
            analysed = replace(analysed, tracks=compute_tracks(analysis, progress=progress))
            yield analysed, draw_picture(analysed, visible_s)

        self._analysing.submit("Analysing", work, self._show_analysis)

    def _show_analysis(self, result: tuple[Analysed, Picture]) -> None:
        self.analysed, picture = result
        self._drawing.cancel()
        if picture.visible_s == self._document.visible_s:
            self._show_picture(picture)
        else:
            self._draw()
        self._identify()

    def _draw(self) -> None:
        analysed, visible_s = self.analysed, self._document.visible_s
        if analysed:
            self._drawing.submit(
                "Drawing", lambda _: iter([draw_picture(analysed, visible_s)]), self._show_picture
            )

    def _show_picture(self, picture: Picture) -> None:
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
        self._roster, self._roster_key = None, key
        self._training.cancel()
        self._identifying.cancel()
        self._judge(None)
        if session is None or not document.contents.speakers:
            return

        def work(progress: Progress) -> Iterator[Roster]:
            yield load_roster(session, setup, method=method, jobs=DEFAULT_JOBS, progress=progress)

        self._training.submit("Training speaker models", work, self._use_roster)

    def _use_roster(self, roster: Roster) -> None:
        self._roster = roster
        self._identify()

    def _identify(self) -> None:
        document, analysed, roster = self._document, self.analysed, self._roster
        method, stretch, contents = document.method, document.chosen_stretch, document.contents
        # After a change of parameters, the analysis on show is still the old one for a moment.
        if analysed and analysed.analysis.parameters != document.setup.parameters:
            return
        if not (analysed and analysed.tracks and roster and stretch):
            self._identifying.cancel()
            self._judge(None)
            return
        analysis, selection_s = analysed.analysis, contents.view.selection_s
        frames = frames_between(*selection_s, analysis.frames) if selection_s else analysis.frames

        def work(progress: Progress) -> Iterator[Verdict]:
            found = identify(analysis, roster, method=method, frames=frames, progress=progress)
            yield Verdict(found, selection_s, contents.enrolled_from(stretch))

        self._identifying.submit("Identifying", work, self._judge)

    def _judge(self, verdict: Verdict | None) -> None:
        self.verdict = verdict
        self.judged.emit()
