"""Where the user is in the shown sound: the visible range, the selection and the cursor."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.engine.analysis.grid import frames_between
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.storage.state import (
    NewSound,
    Stretch,
)
from workbench.engine.support.progress import Progress
from workbench.gui.model.open_session import OpenSession
from workbench.gui.model.shown_sound import ShownSound

FIRST_VISIBLE_S = 30.0
LIVE_VISIBLE_S = 6.0
SHORTEST_VISIBLE_S = 0.01
_SHORTEST_SELECTION_S = 0.001


class TimeView(QObject):
    """Times are seconds from the start of the shown sound. Nothing here moves while the sound is live."""

    visible_changed = Signal()
    selection_changed = Signal()
    cursor_changed = Signal()

    def __init__(self, store: OpenSession, shown: ShownSound) -> None:
        super().__init__(store)
        self._store, self._shown = store, shown
        self._before_zooming_s: tuple[float, float] | None = None
        shown.recording_changed.connect(self._forget_zoom)

    @property
    def visible_s(self) -> tuple[float, float]:
        """Its start and stop. Live, they count back from the newest sound."""
        if self._shown.live:
            return -LIVE_VISIBLE_S, 0.0
        return self._store.contents.view.visible_s or (0.0, min(self._shown.duration_s, FIRST_VISIBLE_S))

    @property
    def selection_s(self) -> tuple[float, float] | None:
        """Its start and stop, if anything is selected."""
        return self._store.contents.view.selection_s

    @property
    def cursor_s(self) -> float:
        """It is always inside the sound."""
        return self._store.contents.view.cursor_s

    @property
    def cursor_frame(self) -> int:
        """The frame nearest the cursor."""
        return frames_between(self.cursor_s, 0, self._shown.frames).start

    @property
    def pointed_at_s(self) -> tuple[float, float]:
        """The selection, or else the cursor as a stretch of no length."""
        return self.selection_s or (self.cursor_s, self.cursor_s)

    @property
    def chosen_frames(self) -> range:
        """The selection's, or else all."""
        frames = self._shown.frames
        return frames_between(*self.selection_s, frames) if self.selection_s else frames

    @property
    def chosen_stretch(self) -> Stretch | None:
        """The selection, or else the whole recording."""
        if (recording := self._shown.recording) is None:
            return None
        start_s, stop_s = self.selection_s or (0, recording.duration_s)
        return Stretch(recording.digest, round(start_s * SAMPLE_RATE_HZ), round(stop_s * SAMPLE_RATE_HZ))

    def cutter(self) -> Callable[[Progress], NewSound] | None:
        """Cuts out the `chosen_stretch` as it is now, without the noise, when called in the background."""
        recording, transient, stretch = self._shown.recording, self._shown.transient, self.chosen_stretch
        if recording is None or stretch is None:
            return None
        name = transient.sound.name if transient else recording.name
        if self.selection_s:
            name += " {:.1f}–{:.1f} s".format(*self.selection_s)
        read = self._shown.reader(recording)
        return lambda progress: NewSound(name, read(progress)[stretch.start : stretch.stop], stretch)

    def set_visible(self, start_s: float, stop_s: float) -> None:
        """Show this stretch, or the nearest one of its length that lies inside the recording."""
        duration_s = self._shown.duration_s
        length_s = min(max(stop_s - start_s, SHORTEST_VISIBLE_S), duration_s)
        centred_start_s = (start_s + stop_s - length_s) / 2
        start_s = min(max(centred_start_s, 0.0), duration_s - length_s)
        if self._set(visible_s=(start_s, start_s + length_s)):
            self._forget_zoom()
            self.visible_changed.emit()

    def zoom(self, factor: float, about_s: float) -> None:
        """Multiply the visible length by `factor`. `about_s` stands still, or else the middle does."""
        start_s, stop_s = self.visible_s
        factor = max(factor, SHORTEST_VISIBLE_S / (stop_s - start_s))
        about_s = about_s if start_s <= about_s <= stop_s else (start_s + stop_s) / 2
        self.set_visible(about_s + (start_s - about_s) * factor, about_s + (stop_s - about_s) * factor)

    @property
    def shows_all(self) -> bool:
        """Whether there is nothing more to zoom out to."""
        start_s, stop_s = self.visible_s
        return self._shown.live or stop_s - start_s > self._shown.duration_s - _SHORTEST_SELECTION_S

    @property
    def selection_fills_view(self) -> bool:
        """Whether all that is visible is selected."""
        (start_s, stop_s), selected_s = self.visible_s, self.selection_s
        slack_s = (stop_s - start_s) / 1000
        return (
            selected_s is not None
            and selected_s[0] - slack_s <= start_s
            and stop_s <= selected_s[1] + slack_s
        )

    @property
    def can_zoom_back(self) -> bool:
        """Whether the view is still where `zoom_to_selection` put it."""
        return self._before_zooming_s is not None

    def show_all(self) -> None:
        """Zoom out to the whole recording."""
        self.set_visible(0, self._shown.duration_s)

    def zoom_to_selection(self) -> None:
        """Without a selection, nothing happens."""
        before_s = self.visible_s
        if self.selection_s:
            self.set_visible(*self.selection_s)
        if self.visible_s != before_s:
            self._before_zooming_s = before_s

    def zoom_back(self) -> None:
        """To what was visible before `zoom_to_selection`."""
        self.set_visible(*(self._before_zooming_s or self.visible_s))

    def scroll(self, share_of_width: float) -> None:
        """A positive share moves towards the end."""
        start_s, stop_s = self.visible_s
        shift_s = share_of_width * (stop_s - start_s)
        self.set_visible(start_s + shift_s, stop_s + shift_s)

    def select(self, one_end_s: float, other_end_s: float) -> None:
        """Equal ends clear the selection."""
        start_s, stop_s = sorted(self._inside(end_s) for end_s in (one_end_s, other_end_s))
        if self._set(selection_s=(start_s, stop_s) if stop_s - start_s >= _SHORTEST_SELECTION_S else None):
            self.selection_changed.emit()

    def set_cursor(self, time_s: float) -> None:
        """Move the cursor, without scrolling."""
        if self._set(cursor_s=self._inside(time_s)):
            self.cursor_changed.emit()

    def go_to(self, time_s: float) -> None:
        """Move the cursor, and scroll if it would be out of sight."""
        self.set_cursor(time_s)
        start_s, stop_s = self.visible_s
        if not start_s <= time_s <= stop_s:
            self.set_visible(time_s - (stop_s - start_s) / 2, time_s + (stop_s - start_s) / 2)

    def fit_to_length(self) -> None:
        """Bring all three back inside a sound whose length has been corrected."""
        self.set_visible(*self.visible_s)
        self.select(*(self.selection_s or (0, 0)))
        self.set_cursor(self.cursor_s)
        self.visible_changed.emit()

    def _forget_zoom(self) -> None:
        self._before_zooming_s = None

    def _inside(self, time_s: float) -> float:
        return min(max(float(time_s), 0.0), self._shown.duration_s)

    def _set(self, **fields: Any) -> bool:
        view = self._store.contents.view.model_copy(update=fields)
        return not self._shown.live and self._shown.put_view(view)
