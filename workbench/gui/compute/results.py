"""What the engine makes of the document, kept up to date in the background."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.analysis.blocks import BlockCache, split_into_blocks
from workbench.engine.analysis.grid import frames_between
from workbench.engine.arrays import Ints
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.storage.mixes import ResolvedMix
from workbench.engine.support.parallel import DEFAULT_JOBS, in_threads
from workbench.engine.support.progress import Progress
from workbench.gui.compute.derived import Aside, Derived
from workbench.gui.compute.finding_turns import TurnFinder
from workbench.gui.compute.judging import QUICK_FRAMES, VerdictKeeper
from workbench.gui.compute.loading import Loader
from workbench.gui.compute.measuring import Measurer
from workbench.gui.compute.preparing import preparer
from workbench.gui.compute.rosters import SharedRosters
from workbench.gui.compute.truth import Truth
from workbench.gui.compute.who_spoke import WhoSpoke
from workbench.gui.drawing.pictures import draw_picture
from workbench.gui.drawing.subject import Analysed
from workbench.gui.jobs import JobQueue, RightOfWay
from workbench.gui.model.document import Document
from workbench.gui.picture import Picture, Viewport

_CACHE_MB = 48  # a few minutes of every stage
_SHOW_GROWTH_S = 0.25
_LONGEST_AWAITED_S = 60  # a wider view is drawn at once, and its tracks fill in
_PREVIEW_POLL_S = 0.02


class _Drawn(NamedTuple):
    """An analysis comes with its first picture, so that the tracks and the panels change together."""

    analysed: Analysed
    picture: Picture | None


class Results(QObject):
    """The analysis, its picture, the verdict and the usable truth. All follow the rule of `Derived`."""

    analysis_changed = Signal()
    drawn = Signal()
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.picture: Picture | None = None
        self.stopped = False
        """Work was cancelled or failed, and waits for `refresh` or the next change."""
        self.tracks_in_sight = False
        """Live sound is drawn only while they are."""
        self._document = document
        self._moving_view = RightOfWay()
        self.loader = Loader(document)
        self.rosters = SharedRosters(document)
        self.judge = VerdictKeeper(document, self.rosters, self._moving_view)
        self.truth = Truth(document, self.rosters, self.judge, self._moving_view)
        self.measurer = Measurer(document)
        self.who_spoke = WhoSpoke(document, TurnFinder(document, self.rosters, self.judge, self._moving_view))
        self._analysis: Derived[_Drawn] = Derived(self, "Analysing")
        self._drawing = JobQueue(self, newest_only=True)
        self._cache = BlockCache(_CACHE_MB)
        self._width_px = 1000
        self._requested: Viewport | None = None
        first: list[Derived[Any]] = [self.loader, self._analysis]
        self._labels: list[Derived[Any]] = [self.truth, self.truth.prediction]
        later: list[Derived[Any]] = [self.judge.rosters, self.judge, self.truth.codebooks, *self._labels]
        later += [self.who_spoke.finder, self.who_spoke, self.measurer]
        self._derived = first + later
        self.queues = [*(each.queue for each in first), self._drawing, *(each.queue for each in later)]
        """In the order in which the status bar prefers them."""
        for queue in self.queues:
            queue.failed.connect(self._fail)
        self._analysis.changed.connect(self._show_analysis)

        # Opening a session changes everything at once; the timer makes that one request.
        self._refresh_soon = QTimer(self, singleShot=True, interval=0)
        self._refresh_soon.timeout.connect(self.refresh)
        document.shown.recording_changed.connect(self._analysis.forget)
        for signal in (
            document.shown.recording_changed,
            document.settings.mix_changed,
            document.settings.tuning_changed,
            document.shown.notes_changed,
        ):
            signal.connect(self._refresh_soon.start)
        for signal in (document.view.visible_changed, document.settings.display_changed):
            signal.connect(self._follow_view)
        for signal in (document.view.visible_changed, document.settings.mix_changed):
            signal.connect(self._moving_view.claim)
        self.loader.changed.connect(self._analyse)
        document.settings.method_changed.connect(self._change_method)

    @property
    def analysed(self) -> Analysed | None:
        """The shown recording's analysis, which may still be growing."""
        return self._analysis.value.analysed if self._analysis.value else None

    @property
    def viewport(self) -> Viewport:
        """What the next picture should show."""
        return Viewport(self._document.view.visible_s, self._width_px, self._document.settings.display)

    @property
    def busy(self) -> bool:
        """Whether any work is running, or about to."""
        is_due = self._refresh_soon.isActive() or self.who_spoke.finder.busy
        return is_due or any(queue.running for queue in self.queues)

    @property
    def is_current(self) -> bool:
        """What is on show is of the present settings."""
        computing = any(each.busy for each in (self._analysis, *self._labels))
        return not (self._refresh_soon.isActive() or computing)

    def confirm_current(self) -> bool:
        """If the results and the verdict are not, the user is told to wait."""
        current = self.is_current and not self.judge.busy
        if not current:
            self.failed.emit("The result is still catching up with the last change. Try again once it has.")
        return current

    def set_width(self, width_px: int) -> None:
        """Tell it how wide the tracks are, in device pixels."""
        self._width_px = max(width_px, 100)
        self._follow_view()

    def refresh(self) -> None:
        """Bring everything up to date, and start again whatever was cancelled or failed."""
        if self.stopped:
            self.stopped = False
            for each in self._derived:
                each.allow_retry()
            if self.judge.verdict is None:
                self.judge.show(None)  # it is being worked on once more
        self.loader.update()
        self.judge.rosters.update()
        self.truth.update()
        self._analyse()

    def cancel(self) -> None:
        """Stop all work until the next `refresh`. Tracks that are partly analysed stay on show."""
        self.stopped = True
        if self._analysis.busy and not (self.analysed and self.analysed.tracks is None):
            self._analysis.forget()  # the tracks on show belong to an earlier mix
        for labels in self._labels:
            if labels.busy:
                labels.forget()
        for each in self._derived:
            each.cancel()
        self._drawing.cancel()
        self.judge.show(None)
        self.drawn.emit()

    def close(self) -> None:
        """Cancel all work, and wait for its threads."""
        self._refresh_soon.stop()
        self.who_spoke.finder.cancel()
        for queue in self.queues:
            queue.close()

    def show_picture(self, picture: Picture | None) -> None:
        """Have the tracks draw it. Live input brings its own pictures here."""
        self.picture = picture
        self.drawn.emit()

    def _fail(self, message: str) -> None:
        self.stopped = True
        if self.sender() in (self.loader.queue, self._analysis.queue):
            self._analysis.forget()
        self.judge.show(None)
        self.failed.emit(message)

    def _analyse(self) -> None:
        loaded, recording = self.loader.value, self._document.shown.recording
        if loaded is None or recording is None or self._refresh_soon.isActive():
            return
        prepare = preparer(self._document, loaded, self._cache, self.analysed)
        mix = self._document.settings.resolved_mix
        is_long = len(self._document.shown.frames) > QUICK_FRAMES
        if is_long:
            self.judge.queue.cancel()

        def work(progress: Progress) -> Iterator[_Drawn | Aside]:
            """What is visible comes first. A short recording's verdict is found beside it."""
            analysed = prepare()
            judge = Aside(partial(self._judge, analysed.analysis, mix))
            if not (is_long or loaded.is_preview):
                yield judge
            yield from self._grow_visible(analysed, progress)
            if self._is_replaced and not analysed.growing.complete:
                return
            if is_long and not loaded.is_preview:
                yield judge
            yield from self._grow_the_rest(analysed, progress)

        self._analysis.compute(work, subject=recording.digest)

    @property
    def _is_replaced(self) -> bool:
        """For the running analysis: whether a newer one waits, as when the slider has moved on."""
        return self._analysis.queue.has_waiting

    def _drawn(self, analysed: Analysed, progress: Progress) -> _Drawn:
        return _Drawn(analysed, draw_picture(analysed, self.viewport, progress))

    def _grow_visible(self, analysed: Analysed, progress: Progress) -> Iterator[_Drawn | Aside]:
        """The first picture, unless that would be the last too, and then whatever it still lacks."""

        def grow() -> bool:
            viewport = self.viewport
            return viewport.length_s <= _LONGEST_AWAITED_S and self._grow(analysed, viewport.visible_s)

        grow()
        if analysed.loaded.is_preview or not analysed.growing.complete:
            yield self._drawn(analysed, progress)
        while not self._is_replaced and grow():
            progress(analysed.growing.share_done)
            yield Aside(self._draw)

    def _grow_the_rest(self, analysed: Analysed, progress: Progress) -> Iterator[_Drawn | Aside]:
        """Wherever the view moves, what it shows is done first."""
        growing, is_preview = analysed.growing, analysed.loaded.is_preview
        while is_preview or not growing.complete:  # a preview lasts until the whole replaces it
            progress(growing.share_done)
            if self._is_replaced:
                return
            if self._grow(analysed, self.viewport.covered_s, until_replaced=True):
                yield Aside(self._draw)
            elif is_preview:
                time.sleep(_PREVIEW_POLL_S)
            elif not self._moving_view.give_way():
                growing.grow(0)
        yield self._drawn(analysed.finished(progress), progress)

    def _grow(
        self, analysed: Analysed, stretch_s: tuple[float, float], *, until_replaced: bool = False
    ) -> bool:
        """Analyse this stretch on every core, for a short while at most. False if there was nothing to do."""
        growing, until_s = analysed.growing, time.monotonic() + _SHOW_GROWTH_S
        blocks = split_into_blocks(frames_between(*stretch_s, analysed.analysis.frames))
        lacking = [block.start for block in blocks if growing.lacks(block)]
        if not (lacking and analysed.loaded.waveform.can_draw(*self.viewport.visible_s)):
            return False

        def grow_run(starts: Ints) -> None:
            for start in starts.tolist():
                growing.grow(start)
                if time.monotonic() > until_s or (until_replaced and self._is_replaced):
                    return

        jobs = min(DEFAULT_JOBS, len(lacking))
        list(in_threads(grow_run, np.array_split(lacking, jobs), jobs))  # neighbours share some stages
        return True

    def _judge(self, analysis: VoiceAnalysis | None, mix: ResolvedMix) -> None:
        self.judge.follow(analysis)
        self.who_spoke.finder.follow(analysis, mix)

    def _show_analysis(self) -> None:
        analysed, picture = self._analysis.value or (None, None)
        if analysed is None:
            self._judge(None, self._document.settings.resolved_mix)
        self._requested = picture.viewport if picture else None
        self._drawing.cancel()
        self.truth.follow(analysed)
        self.measurer.follow(analysed)
        self.show_picture(picture)
        self.analysis_changed.emit()
        self._follow_view()

    def _follow_view(self) -> None:
        if not (self._requested and self._requested.serves(self.viewport)):
            self._draw()

    def _draw(self) -> None:
        if (analysed := self.analysed) is None:
            return
        viewport = self._requested = self.viewport

        def work(progress: Progress) -> Iterator[Picture | None]:
            yield draw_picture(analysed, viewport, progress)

        self._drawing.submit("Drawing", work, self.show_picture)

    def _change_method(self) -> None:
        self.judge.queue.cancel()
        if self.stopped:
            self.refresh()
        self.judge.rosters.update()
        self.judge.identify()
