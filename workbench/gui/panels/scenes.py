"""Scenes: saved states with a caption, stepped through like slides."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from workbench.engine.storage.notes import change_scenes
from workbench.engine.storage.state import Scene
from workbench.gui.model.document import Document
from workbench.gui.sound.listening import Listening
from workbench.gui.tracks.stack import TrackStack
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import add_action, button, label

_LINE_LETTERS = 85
_TYPICAL_TEXT = "The same sentence in a crowd, and the method that names it. "


class SceneBar(QFrame):
    """Shown only in a session that has scenes. `place` counts from 0, and is None outside them."""

    moved = Signal()

    def __init__(self, document: Document, stack: TrackStack, listening: Listening) -> None:
        super().__init__()
        self._document, self._stack, self._listening = document, stack, listening
        self.place: int | None = None
        self._own_source: str | None = None
        """What the user had chosen to hear before the scenes."""
        self.menu = menu = QMenu("S&cenes", self)
        self.steps = [
            add_action(menu, "&Next Scene", partial(self.step, 1), "PgDown"),
            add_action(menu, "&Previous Scene", partial(self.step, -1), "PgUp"),
        ]
        menu.addSeparator()
        self._add = add_action(menu, "&Add Scene…", partial(self._save, replacing=False))
        self._changes = [
            add_action(menu, "&Update Scene…", partial(self._save, replacing=True)),
            add_action(menu, "Move Scene &Earlier", self._move_earlier),
            add_action(menu, "&Delete Scene…", self._delete),
            add_action(menu, "&Leave Scenes", partial(self.go_to, None)),
        ]
        self.title, self.caption = label(role="scene"), _Caption()
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.back, self.forward = button("◀", partial(self.step, -1)), button("▶", partial(self.step, 1))
        top = QHBoxLayout()
        top.addWidget(self.title, 1)
        for each, name in ((self.back, "Previous scene (Page Up)"), (self.forward, "Next scene (Page Down)")):
            each.setAccessibleName(name)
            each.setToolTip(name)
            each.setFixedWidth(40)
            top.addWidget(each)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 4, 6, 6)
        column.setSpacing(2)
        column.addLayout(top)
        column.addWidget(self.caption)
        document.opened.connect(partial(self.go_to, None))
        for signal in (document.contents_changed, document.shown.recording_changed):
            signal.connect(self._show)
        self._show()

    def step(self, by: int) -> None:
        """Forwards or back by this many. From outside the scenes, either way leads to the first."""
        place = 0 if self.place is None else self.place + by
        if 0 <= place < len(self._document.contents.scenes) and not self._document.shown.live:
            self.go_to(place)

    def go_to(self, place: int | None) -> None:
        """Show this scene, or with None go back to the user's own tracks and sound."""
        self.place = place
        scene = None if place is None else self._document.contents.scenes[place]
        if scene:
            self._document.show_scene(scene)
            self._own_source = self._own_source or self._listening.source
            self._listening.choose_source(scene.hear)
            self.moved.emit()
        elif self._own_source:
            self._listening.choose_source(self._own_source)
            self._own_source = None
        self._stack.show_only(scene.tracks if scene else ())
        self._show()

    def _show(self) -> None:
        scenes = self._document.contents.scenes
        if self.place is not None and self.place >= len(scenes):
            self.place = None
        place = self.place
        self.setVisible(bool(scenes))
        self.title.setText(
            f"This session has {len(scenes)} scenes: press Page Down to begin."
            if place is None
            else f"{place + 1} of {len(scenes)}: {scenes[place].name}"
        )
        self.caption.setText("" if place is None else scenes[place].caption)
        self.caption.setVisible(bool(self.caption.text()))
        self.back.setEnabled(bool(place))
        self.forward.setEnabled(place != len(scenes) - 1)
        self._add.setEnabled(self._document.shown.kept_recording is not None)
        for actions, enabled in ((self.steps, bool(scenes)), (self._changes, place is not None)):
            for action in actions:
                action.setEnabled(enabled)

    def _save(self, *, replacing: bool) -> None:
        contents = self._document.contents
        old = contents.scenes[self.place] if replacing and self.place is not None else None
        name, caption = (old.name, old.caption) if old else (f"Scene {len(contents.scenes) + 1}", "")
        if (texts := _ask_texts(self, name, caption)) is None:
            return
        scene = Scene(
            name=texts[0],
            caption=texts[1],
            mix=contents.mix,
            view=contents.view.model_copy(update={"recording": self._document.shown.kept_recording}),
            display=contents.display,
            tracks=tuple(track.title for track in self._stack.ordered if not track.isHidden()),
            hear=self._listening.source,
        )
        after_current = len(contents.scenes) if self.place is None else self.place + 1
        place = after_current - 1 if old else after_current

        def put(scenes: list[Scene]) -> None:
            scenes[place : place + 1 if old else place] = [scene]

        self._change(put, place)

    def _move_earlier(self) -> None:
        if place := self.place:
            self._change(lambda scenes: scenes.insert(place - 1, scenes.pop(place)), place - 1)

    def _delete(self) -> None:
        if (place := self.place) is not None and dialogs.confirm_deletion(self, "this scene"):
            self._change(lambda scenes: scenes.pop(place), None)

    def _change(self, change: Callable[[list[Scene]], object], then_at: int | None) -> None:
        self._document.change(
            "Saving", lambda session, _: change_scenes(session, change), lambda _: self.go_to(then_at)
        )


class _Caption(QLabel):
    """Plain text that wraps at a width that is easy to read, however much room there is."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", "caption")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            line_px = (
                self.fontMetrics().horizontalAdvance(_TYPICAL_TEXT) * _LINE_LETTERS // len(_TYPICAL_TEXT)
            )
            self.setContentsMargins(0, 0, max(self.width() - line_px, 0), 0)
        return super().event(event)


def _ask_texts(parent: QWidget, name: str, caption: str) -> tuple[str, str] | None:
    dialog, name_edit, caption_edit = QDialog(parent), QLineEdit(name), QPlainTextEdit(caption)
    dialog.setWindowTitle("Scene")
    caption_edit.setTabChangesFocus(True)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form = QFormLayout(dialog)
    form.addRow("&Name", name_edit)
    form.addRow("&Caption", caption_edit)
    form.addRow(buttons)
    return (name_edit.text().strip(), caption_edit.toPlainText().strip()) if dialog.exec() else None
