"""The enrolled speakers, and the ways to enrol more."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QMenu, QPushButton

from workbench.engine.speakers.take_quality import WANTED_SPEECH_S
from workbench.engine.storage.people import merge_speakers, rename_speaker
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Speaker
from workbench.engine.study.corpus import is_one_speakers_folder, list_corpus, list_one_speaker
from workbench.engine.study.layouts.listing import Listing
from workbench.engine.support.progress import Progress
from workbench.gui.compute.ratings import Ratings
from workbench.gui.model.document import Document
from workbench.gui.panels import commands
from workbench.gui.panels.listing import ListPanel
from workbench.gui.theme import Theme
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import add_action
from workbench.gui.widgets.skipped import show_skipped

_LENGTH, _RATING = 1, 2


class SpeakersPanel(ListPanel[Speaker]):
    """`guide` opens guided enrolment for a name, which is empty for someone new."""

    def __init__(
        self, document: Document, ratings: Ratings, theme: Theme, guide: Callable[[str], None]
    ) -> None:
        hint = f"No one yet. Enrol {WANTED_SPEECH_S:g} s or more of each person's clean speech."
        super().__init__("Speakers", hint, columns=3)
        self._document, self._ratings, self._theme = document, ratings, theme
        enrol_menu = QMenu(self)
        sources: tuple[tuple[str, Callable[[], None]], ...] = (
            ("Enrol by M&icrophone…", lambda: guide("")),
            ("Enrol from &Files…", self._enrol_files),
            ("Enrol from a F&older…", self._enrol_folder),
            ("Enrol from a &Manifest…", self._enrol_manifest),
            ("Enrol the &Selection…", self._enrol_selection),
        )
        self.enrol_actions = [enrol_menu.addAction(text, action) for text, action in sources]
        self.enrol_actions[0].setShortcut("Ctrl+Shift+E")
        edit_menu = QMenu(self)
        edits: tuple[tuple[str, Callable[[Speaker], None]], ...] = (
            ("&Takes…", lambda speaker: guide(speaker.name)),
            ("&Rename…", self._rename),
            ("Mer&ge Into…", self._merge),
            ("&Delete…", partial(commands.delete_person, self, document)),
        )
        self.edit_actions = [
            add_action(edit_menu, text, partial(self._on_current, edit)) for text, edit in edits
        ]
        self.table.addActions(self.edit_actions)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        enrol_button, self.edit_button = QPushButton("Enrol"), QPushButton("Edit")
        enrol_button.setMenu(enrol_menu)
        self.edit_button.setMenu(edit_menu)
        self.lay_out(enrol_button, self.edit_button)
        self.table.itemDoubleClicked.connect(lambda: self.edit_actions[0].trigger())
        for signal in (
            document.contents_changed,
            document.shown.recording_changed,
            document.view.selection_changed,
        ):
            signal.connect(self._show)
        self.table.currentItemChanged.connect(self._enable)
        for signal in (document.contents_changed, ratings.changed, theme.changed):
            signal.connect(self._show_ratings)
        self.rate(False)
        self._show()

    def rate(self, rated: bool) -> None:
        """Say whether each person's enrolment is good enough, in place of the length of their takes."""
        self.table.setColumnHidden(_LENGTH, rated)
        self.table.setColumnHidden(_RATING, not rated)
        self._ratings.want(rated)

    def enrol_folder(self, folder: Path) -> None:
        """A folder of folders holds a speaker in each. A folder of files is one speaker."""
        if not is_one_speakers_folder(folder):
            self._enrol(partial(list_corpus, folder))
        elif (name := self._ask_name(folder.name)) is not None:
            self._enrol(partial(list_one_speaker, name, folder))

    def _enrol(self, find: Callable[[], Listing]) -> None:
        self._document.enrol_files(find, lambda listing: show_skipped(self, listing.skipped, listing.notes))

    def _show(self) -> None:
        self.show_entries(self._document.contents.speakers, self.current.id if self.current else None)
        self._enable()

    def _show_ratings(self) -> None:
        colours = self._theme.colours
        with self.table.changing_cells() as items:
            for item, speaker in zip(items, self._document.contents.speakers, strict=True):
                rating = self._ratings.of(speaker)
                item.setText(_RATING, f"{'✓' if rating.good else '!'} {rating.summary}" if rating else "…")
                item.setToolTip(_RATING, rating.advice if rating else "")
                item.setForeground(
                    _RATING, QColor(colours.orange if rating and not rating.good else colours.muted)
                )
                item.setTextAlignment(_RATING, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _enable(self) -> None:
        from_recording = self.enrol_actions[-1]
        from_recording.setEnabled(self._document.shown.recording is not None)
        selected = self._document.view.selection_s is not None
        from_recording.setText("Enrol the &Selection…" if selected else "Enrol thi&s Recording…")
        for action in self.edit_actions:
            action.setEnabled(self.current is not None)
        self.edit_button.setEnabled(self.current is not None)

    def _ask_name(self, suggested: str) -> str | None:
        known = [speaker.name for speaker in self._document.contents.speakers]
        return dialogs.ask_name(self, "Enrol a Speaker", suggested, known)

    def _enrol_files(self) -> None:
        paths = dialogs.choose_audio(self, "Choose One Speaker's Files")
        if not paths:
            return
        suggested = paths[0].stem if len(paths) == 1 else paths[0].parent.name
        if (name := self._ask_name(suggested)) is not None:
            self._enrol(partial(Listing.of_speaker, name, paths))

    def _enrol_folder(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose a Speaker's Folder, or a Folder of Them"):
            self.enrol_folder(folder)

    def _enrol_manifest(self) -> None:
        if path := dialogs.choose_file(
            self, "Choose a Manifest", "Manifests and Kaldi lists (*.csv *.tsv *.txt *.scp);;All files (*)"
        ):
            self._enrol(partial(list_corpus, path))

    def _enrol_selection(self) -> None:
        if (name := self._ask_name("")) is not None:
            self._document.enrol_selection(name)

    def _on_current(self, edit: Callable[[Speaker], None]) -> None:
        if self.current:
            edit(self.current)

    def _rename(self, speaker: Speaker) -> None:
        if (name := dialogs.ask_name(self, "Rename", speaker.name)) is None:
            return

        def rename(session: Session, _: Progress) -> None:
            rename_speaker(session, speaker, name)

        self._document.change("Renaming", rename)

    def _merge(self, speaker: Speaker) -> None:
        others = [each for each in self._document.contents.speakers if each != speaker]
        if others and (into := dialogs.choose_speaker(self, "Merge", "This is the same person as:", others)):
            self._document.change("Merging", lambda session, _: merge_speakers(session, speaker, into))
