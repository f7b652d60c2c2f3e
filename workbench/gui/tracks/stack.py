"""All the tracks, one above the other, in the user's own layout."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar, cast

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QSplitter, QVBoxLayout, QWidget

from workbench.engine.analysis.grid import frames_between
from workbench.gui.compute.results import Results
from workbench.gui.formatting import number, times_text
from workbench.gui.held_painting import HeldPainting
from workbench.gui.model.document import Document
from workbench.gui.theme import LIGHT, PAPER_STYLE, Colours, Theme
from workbench.gui.tracks.evidence import EvidenceTrack
from workbench.gui.tracks.interference import InterferenceTrack
from workbench.gui.tracks.navigation import Overview, Ruler
from workbench.gui.tracks.plot import TimePlot
from workbench.gui.tracks.reliability import DetectorTrack, ReliabilityTrack, UsableTrack
from workbench.gui.tracks.spectral import HarmonicsTrack, SpectrogramTrack
from workbench.gui.tracks.tiers import TiersTrack
from workbench.gui.tracks.track import Track
from workbench.gui.tracks.turns import TurnsTrack
from workbench.gui.tracks.waveform import WaveformTrack
from workbench.gui.widgets.controls import add_action

TRACKS: tuple[type[Track], ...] = (
    *(WaveformTrack, SpectrogramTrack, HarmonicsTrack, ReliabilityTrack, InterferenceTrack, UsableTrack),
    *(DetectorTrack, EvidenceTrack, TurnsTrack, TiersTrack),
)

Kind = TypeVar("Kind", bound=Track)

TrackLayout = list[tuple[str, bool, int]]
"""Each track's title, whether it is wanted, and its height, from the top."""

FIRST_LAYOUT: TrackLayout = [(kind.title, kind.shown_at_first, 8 * kind.height_share) for kind in TRACKS]


class TrackStack(QWidget):
    """One of each of `TRACKS`, between the overview and the time axis."""

    reading_changed = Signal(str)
    """The values under the pointer, or at the cursor while the pointer is elsewhere."""
    play_requested = Signal()
    parameters_changed = Signal()
    """Other `parameter_groups` are in use."""

    def __init__(self, document: Document, results: Results, theme: Theme) -> None:
        super().__init__()
        self._document, self._results, self._theme = document, results, theme
        self._pointer: tuple[Track, QPointF] | None = None
        self._scene_titles: Sequence[str] = ()
        self._filling: Track | None = None
        self._heights_px: dict[str, int] = {}
        self.parameter_groups: set[str] = set()
        """Those that the tracks on show use."""
        self.overview, self.ruler = Overview(document), Ruler(document)
        self.tracks = {kind: kind(document, results) for kind in TRACKS}
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.menu = QMenu("Trac&ks", self)
        self._wanted: dict[str, QAction] = {}
        for track in self.tracks.values():
            self._add(track)
        self._figure = QWidget()
        self._figure.setBackgroundRole(self.tracks[WaveformTrack].backgroundRole())
        self._figure.setAutoFillBackground(True)
        for parent, (above, below) in (
            (self._figure, (self.splitter, self.ruler)),
            (self, (self.overview, self._figure)),
        ):
            column = QVBoxLayout(parent)
            column.setContentsMargins(0, 0, 0, 0)
            column.setSpacing(0)
            column.addWidget(above, int(above is self.splitter))
            column.addWidget(below, int(below is self._figure))
        self._painting = HeldPainting(self)
        # Qt would send each plot to the screen on its own, and wait for it while the new work competes.
        results.analysis_changed.connect(self._painting.hold)
        theme.changed.connect(self._restyle)
        for signal in (results.drawn, results.who_spoke.changed, document.contents_changed):
            signal.connect(self._draw)
        document.view.cursor_changed.connect(self._follow_cursor)
        self.splitter.splitterMoved.connect(self._note_heights)
        self.ruler.box.sigResized.connect(self._follow_width)
        self.set_track_layout(FIRST_LAYOUT)

    @property
    def ordered(self) -> list[Track]:
        """From the top down, the hidden ones too."""
        return sorted(self.tracks.values(), key=self.splitter.indexOf)

    def track_of(self, kind: type[Kind]) -> Kind:
        """The one of this class."""
        return cast(Kind, self.tracks[kind])

    def track_layout(self) -> TrackLayout:
        """The user's own, whatever a scene is showing."""
        return [
            (each.title, self._wanted[each.title].isChecked(), self._heights_px[each.title])
            for each in self.ordered
        ]

    def set_track_layout(self, layout: TrackLayout) -> None:
        """Titles that no track has are passed over."""
        by_title = {track.title: track for track in self.tracks.values()}
        for place, (title, wanted, height_px) in enumerate(entry for entry in layout if entry[0] in by_title):
            self.splitter.insertWidget(place, by_title[title])
            self._wanted[title].setChecked(wanted)
            self._heights_px[title] = height_px
        self.show_only(())

    def show_only(self, titles: Sequence[str]) -> None:
        """A scene's tracks, in place of the user's choice. With none, back to that."""
        self._scene_titles, self._filling = titles, None
        self._draw()
        self._apply_heights()

    def toggle_filling(self, track: Track) -> None:
        """Let this track fill the view, or show them all again if it does."""
        self._filling = None if track is self._filling else track
        self._draw()
        track.plot.setFocus()

    def focus_plot(self) -> None:
        """Give the keyboard to the top track."""
        next((track.plot for track in self.ordered if not track.isHidden()), self.ruler).setFocus()

    def put_pen_down(self) -> None:
        """Switch off drawing, and any other tool of a track."""
        for track in self.tracks.values():
            for control in track.controls:
                if control is not track.fill_button:
                    control.setChecked(False)

    def set_brief(self, brief: bool) -> None:
        """Hide the tracks' tools, as presentation mode does. A hidden tool's key does nothing."""
        self.put_pen_down()
        for track in self.tracks.values():
            track.set_brief(brief)

    def show_playhead(self, time_s: float | None) -> None:
        """In every track. None hides it."""
        for track in self.tracks.values():
            track.plot.show_playhead(time_s)

    @contextmanager
    def as_figure(self, pixel_ratio: float) -> Iterator[QWidget]:
        """Gives the tracks and the axis in the light theme, without controls, for the time of the block."""
        self._painting.finish()
        own, tracks = self._theme.colours, [track for track in self.ordered if not track.isHidden()]
        plots = [self.ruler, *(track.plot for track in tracks)]
        controls = [control for track in tracks for control in track.controls]
        marks = [*controls, *(line for plot in plots for line in (plot.cursor_line, plot.playhead))]
        hidden = [each for each in marks if each.isVisible()]
        self._figure.setStyleSheet("" if own.surface == LIGHT.surface else PAPER_STYLE)
        self._take_colours([self.ruler, *tracks], own.on_paper(pixel_ratio))
        for each in hidden:
            each.hide()
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        try:
            yield self._figure
        finally:
            self._painting.hold(partial(self._figure.setStyleSheet, ""), self._restyle)
            for each in hidden:
                each.show()

    def showEvent(self, event: QShowEvent) -> None:
        self._results.tracks_in_sight = True

    def hideEvent(self, event: QHideEvent) -> None:
        self._results.tracks_in_sight = False

    def _add(self, track: Track) -> None:
        self.splitter.addWidget(track)
        track.plot.hovered.connect(partial(self._hover, track))
        track.plot.play_requested.connect(self.play_requested)
        track.plot.neighbour_requested.connect(partial(self._focus_neighbour, track))
        wanted = self._wanted[track.title] = add_action(self.menu, track.title, partial(self.show_only, ()))
        wanted.setCheckable(True)
        menu = QMenu(track)
        for text, step, key in (("Move Up", -1, "Alt+Up"), ("Move Down", 1, "Alt+Down")):
            add_action(menu, text, partial(self._move, track, step), key)
        for text, factor, key in (("Taller", 1.3, "Alt+Shift+Down"), ("Shorter", 1 / 1.3, "Alt+Shift+Up")):
            add_action(menu, text, partial(self._resize, track, factor), key)
        add_action(menu, "Fill the View, or Show All", partial(self.toggle_filling, track), "F")
        track.fill_button.clicked.connect(lambda: self.toggle_filling(track))
        add_action(menu, "Hide", wanted.trigger)
        for action in menu.actions():
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        track.addActions(menu.actions())
        track.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        track.plot.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def _neighbour(self, track: Track, step: int) -> Track:
        shown = [each for each in self.ordered if not each.isHidden()]
        return shown[min(max(shown.index(track) + step, 0), len(shown) - 1)]

    def _focus_neighbour(self, track: Track, step: int) -> None:
        self._neighbour(track, step).plot.setFocus()

    def _move(self, track: Track, step: int) -> None:
        self.splitter.insertWidget(self.splitter.indexOf(self._neighbour(track, step)), track)
        self._apply_heights()

    def _resize(self, track: Track, factor: float) -> None:
        self._note_heights()
        self._heights_px[track.title] = round(track.height() * factor)
        self._apply_heights()

    def _note_heights(self) -> None:
        if self._filling:
            return
        self._heights_px |= {track.title: track.height() for track in self.ordered if not track.isHidden()}

    def _apply_heights(self) -> None:
        for place, track in enumerate(self.ordered):
            self.splitter.setStretchFactor(place, int(track.height_share > 0))
        self.splitter.setSizes([max(self._heights_px[track.title], 1) for track in self.ordered])

    def _follow_width(self, *_: object) -> None:
        self._results.set_width(round(self.ruler.box.width() * self.devicePixelRatioF()))

    def _restyle(self) -> None:
        self._take_colours([self.overview, self.ruler, *self.tracks.values()], self._theme.colours)

    def _take_colours(self, views: Sequence[TimePlot | Track], colours: Colours) -> None:
        for view in views:
            view.restyle(colours)
        self._draw()

    def _draw(self) -> None:
        picture, analysed = self._results.picture, self._results.analysed
        self.overview.setVisible(not self._document.shown.live)
        self.overview.draw(analysed.loaded.overview if analysed else None)
        rearranged = False
        filling = self._filling if self._filling and self._filling.has_content(picture) else None
        for track in self.tracks.values():
            track.fill_button.setChecked(track is self._filling)
            if filling:
                wanted = track is filling
            elif self._scene_titles:
                wanted = track.title in self._scene_titles
            else:
                wanted = self._wanted[track.title].isChecked()
            shown = wanted and track.has_content(picture)
            rearranged |= shown == track.isHidden()
            track.setVisible(shown)
            track.plot.box.childGroup.setVisible(picture is not None)
            if picture and shown:
                track.draw(picture)
        if rearranged:
            self._apply_heights()
        self._note_parameter_groups()
        self._read()

    def _note_parameter_groups(self) -> None:
        shown = (track for track in self.tracks.values() if not track.isHidden())
        groups = {group for track in shown for group in track.parameter_groups}
        if groups != self.parameter_groups:
            self.parameter_groups = groups
            self.parameters_changed.emit()

    def _hover(self, track: Track, point: QPointF | None) -> None:
        self._pointer = None if point is None else (track, point)
        self._read()

    def _follow_cursor(self) -> None:
        self._pointer = None
        self._read()

    def _read(self) -> None:
        picture, analysed = self._results.picture, self._results.analysed
        time_s = self._pointer[1].x() if self._pointer else self._document.view.cursor_s
        if not (picture and analysed and 0 <= time_s <= self._document.shown.duration_s):
            self.reading_changed.emit("")
            return
        parts = [f"t {times_text(time_s, decimals=3)}"]
        if self._pointer:
            parts.append(self._pointer[0].reading(picture, time_s, self._pointer[1].y()))
        if not (self._pointer and isinstance(self._pointer[0], InterferenceTrack)):
            parts.append(self.tracks[InterferenceTrack].reading(picture, time_s, 0))
        tracks, frame = analysed.growing.tracks, frames_between(time_s, 0, analysed.analysis.frames).start
        if analysed.growing.has(frame):
            parts += [
                f"level {number(tracks.level_db[frame], 0)} dB",
                f"F0 {tracks.f0_hz[frame]:.1f} Hz{'' if tracks.voiced[frame] else ' (unvoiced)'}",
                f"CM {tracks.cm[frame]:.2f}",
                "usable" if tracks.usable_knn[frame] else "unusable",
                "edited" if tracks.edited[frame] else "",
            ]
        self.reading_changed.emit("  ·  ".join(filter(None, parts)))
