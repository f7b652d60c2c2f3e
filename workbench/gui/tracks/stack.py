"""All the tracks, one above the other."""

from functools import partial

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.gui.document import Document
from workbench.gui.results import Results
from workbench.gui.theme import Theme
from workbench.gui.tracks.navigation import Overview, Ruler
from workbench.gui.tracks.plot import TimePlot
from workbench.gui.tracks.reliability import ReliabilityTrack, UsableTrack
from workbench.gui.tracks.spectral import FrequencyTrack, HarmonicsTrack, SpectrogramTrack
from workbench.gui.tracks.track import Track
from workbench.gui.tracks.turns import TurnsTrack
from workbench.gui.tracks.waveform import WaveformTrack
from workbench.gui.widgets import number

TRACKS: tuple[type[Track], ...] = (
    WaveformTrack,
    SpectrogramTrack,
    HarmonicsTrack,
    ReliabilityTrack,
    UsableTrack,
    TurnsTrack,
)


class TrackStack(QWidget):
    reading_changed = Signal(str)
    """The values under the pointer, or at the cursor while the pointer is elsewhere."""

    def __init__(self, document: Document, results: Results, theme: Theme) -> None:
        super().__init__()
        self._document, self._results, self._theme = document, results, theme
        self._pointer: tuple[Track, QPointF] | None = None
        self.overview, self.ruler = Overview(document), Ruler(document)
        self.tracks = {kind: kind(document) for kind in TRACKS}
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        for index, track in enumerate(self.tracks.values()):
            splitter.addWidget(track)
            splitter.setStretchFactor(index, track.height_share)
            track.plot.hovered.connect(partial(self._hover, track))
        splitter.setSizes([max(10 * track.height_share, 1) for track in self.tracks.values()])
        self.tracks[TurnsTrack].hide()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.overview)
        column.addWidget(splitter, 1)
        column.addWidget(self.ruler)
        theme.changed.connect(self._restyle)
        results.drawn.connect(self._draw)
        document.cursor_changed.connect(self._follow_cursor)
        self._restyle()

    def set_top_frequency(self, top_hz: int) -> None:
        for track in self.tracks.values():
            if isinstance(track, FrequencyTrack):
                track.set_top(top_hz)
        self._draw()

    def show_playhead(self, time_s: float | None) -> None:
        for track in self.tracks.values():
            track.plot.show_playhead(time_s)

    def _restyle(self) -> None:
        views: list[TimePlot | Track] = [self.overview, self.ruler, *self.tracks.values()]
        for view in views:
            view.restyle(self._theme.colours)
        self._draw()

    def _draw(self) -> None:
        picture, analysed = self._results.picture, self._results.analysed
        self.overview.setVisible(not self._document.live)
        self.overview.draw(analysed.tracks if analysed else None)
        for track in self.tracks.values():
            track.plot.box.childGroup.setVisible(picture is not None)
            if picture:
                track.draw(picture)
        self._read()

    def _hover(self, track: Track, point: QPointF | None) -> None:
        self._pointer = None if point is None else (track, point)
        self._read()

    def _follow_cursor(self) -> None:
        self._pointer = None
        self._read()

    def _read(self) -> None:
        picture, analysed = self._results.picture, self._results.analysed
        time_s = self._pointer[1].x() if self._pointer else self._document.contents.view.cursor_s
        if not (picture and analysed and 0 <= time_s <= self._document.duration_s):
            self.reading_changed.emit("")
            return
        parts = [f"t {time_s:.3f} s"]
        if self._pointer:
            parts.append(self._pointer[0].reading(picture, time_s, self._pointer[1].y()))
        if tracks := analysed.tracks:
            frame = min(round(time_s * FRAME_RATE_HZ), len(tracks.time_s) - 1)
            parts += [
                f"level {number(tracks.level_db[frame], 0)} dB",
                f"F0 {tracks.f0_hz[frame]:.1f} Hz{'' if tracks.voiced[frame] else ' (unvoiced)'}",
                f"CM {tracks.cm[frame]:.2f}",
                "usable" if tracks.usable_knn[frame] else "unusable",
            ]
        self.reading_changed.emit("  ·  ".join(filter(None, parts)))
