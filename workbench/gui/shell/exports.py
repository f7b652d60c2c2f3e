"""The File ▸ Export menu."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from workbench.engine.analysis.hearing import SOURCES
from workbench.engine.analysis.labels import Tier, runs_as_tier
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.audio.writing import write_wav
from workbench.engine.storage.label_lines import write_audacity_labels
from workbench.engine.storage.praat_files import write_pitch_tier, write_textgrid
from workbench.engine.storage.session import Session
from workbench.engine.storage.tables import write_frame_arrays, write_tracks
from workbench.engine.storage.turn_files import TURN_FORMATS, write_turns
from workbench.engine.support.progress import Progress
from workbench.gui.compute.results import Results
from workbench.gui.drawing.subject import Analysed
from workbench.gui.model.document import Document
from workbench.gui.tracks.figure import record_figure, save_figure
from workbench.gui.tracks.stack import TrackStack
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import add_action

Writer = Callable[[Path, Analysed, Tracks, Progress], None]


class Exports:
    """Fills `menu`. No export may overwrite the session, or a file that was read into it."""

    def __init__(
        self, menu: QMenu, parent: QWidget, document: Document, results: Results, stack: TrackStack
    ) -> None:
        self._parent, self._document, self._results, self._stack = parent, document, results, stack
        add_action(menu, "Labels as &TextGrid…", self._textgrid)
        add_action(menu, "Labels for &Audacity…", self._audacity)
        turns = menu.addMenu("T&urns")
        for suffix, kind in TURN_FORMATS.items():
            add_action(turns, f"Turns as {kind}…", partial(self._turns, suffix))
        add_action(menu, "F0 as &PitchTier…", self._pitch_tier)
        add_action(
            menu,
            "Frames as &CSV…",
            partial(self._export, ".csv", lambda path, _, tracks, __: write_tracks(path, tracks)),
        )
        add_action(menu, "Frames as &NPZ…", self._arrays)
        sounds = menu.addMenu("&Sound as WAV")
        for source in SOURCES:
            add_action(sounds, f"{source} as WAV…", partial(self._sound, source))
        for kind in ("SVG", "PDF", "PNG"):
            add_action(menu, f"View as {kind}…", partial(self._figure, f".{kind.lower()}"))
        for signal in (document.opened, document.shown.recording_changed):
            signal.connect(lambda: menu.setEnabled(document.shown.recording is not None))
        menu.setEnabled(False)

    def _choose(self, suffix: str, ending: str = "") -> Path | None:
        if (recording := self._document.shown.recording) is None:
            return None
        stem = "".join(each if each.isalnum() or each in " ,-_" else "_" for each in recording.name)
        ending += " edited" if self._document.shown.notes.edits else ""
        return dialogs.choose_new_file(
            self._parent, "Export", stem + ending + suffix, f"{suffix[1:]} (*{suffix})"
        )

    def _write(self, path: Path, write: Callable[[Progress], None]) -> None:
        def work(session: Session, progress: Progress) -> None:
            session.refuse_overwriting(path)
            write(progress)

        self._document.change("Exporting", work)

    def _export(self, suffix: str, write: Writer, ending: str = "") -> None:
        """Of the whole analysis."""
        if not self._results.confirm_current():
            return
        analysed = self._results.analysed
        if not (analysed and analysed.tracks):
            self._document.failed.emit("This export needs all of the analysis. Try View ▸ Analyse Again.")
        elif path := self._choose(suffix, ending):
            self._write(path, partial(write, path, analysed, analysed.tracks))

    def _export_labels(self, suffix: str, write: Callable[[Path], None]) -> None:
        if path := self._choose(suffix):
            self._write(path, lambda _: write(path))

    def _tiers(self) -> list[tuple[str, Callable[[], Tier]]]:
        """The user's, the usable labels, and where any edits lie. An hour's are made in the background."""
        analysed, truth = self._results.analysed, self._results.truth.usable
        tiers: list[tuple[str, Callable[[], Tier]]] = [
            (tier.name, partial(replace, tier)) for tier in self._document.shown.notes.tiers
        ]
        if not (analysed and (tracks := analysed.tracks) and self._results.is_current):
            # The user's own work must never be locked in, even where its audio is lost.
            self._document.failed.emit(
                "The usable labels are left out, because the analysis has not finished."
            )
            return tiers
        flags = {"usable (k-NN)": tracks.usable_knn, "usable (tree)": tracks.usable_tree}
        flags |= {"usable (truth)": truth.usable} if truth else {}
        if (prediction := self._results.truth.prediction.value) is not None:
            flags["usable (ours)"] = prediction
        flags |= {"edits": tracks.edited} if tracks.edited.any() else {}
        for name, values in flags.items():
            texts = ("", "edited") if name == "edits" else ("unusable", "usable")
            tiers.append((name, partial(runs_as_tier, name, values, texts, self._document.shown.duration_s)))
        return tiers

    def _textgrid(self) -> None:
        duration_s = self._document.shown.duration_s
        if tiers := self._tiers():
            self._export_labels(
                ".TextGrid", lambda path: write_textgrid(path, [make() for _, make in tiers], duration_s)
            )

    def _audacity(self) -> None:
        if not (tiers := dict(self._tiers())):
            return
        name, accepted = QInputDialog.getItem(
            self._parent, "Export", "Which tier?", list(tiers), editable=False
        )
        if accepted:
            self._export_labels(".txt", lambda path: write_audacity_labels(path, tiers[name]()))

    def _turns(self, suffix: str) -> None:
        shown, recording = self._results.who_spoke.settled, self._document.shown.recording
        enrolled = [speaker.name for speaker in self._document.contents.speakers]
        if not self._results.confirm_current():
            return
        if not (shown and recording):
            self._document.failed.emit("The turns have not all been found yet. Try again once they have.")
        elif shown.found.obstacle and not shown.turns:
            self._document.failed.emit(shown.found.obstacle)
        else:
            self._export_labels(
                suffix,
                lambda path: write_turns(path, shown.turns, recording.name, recording.duration_s, enrolled),
            )

    def _pitch_tier(self) -> None:
        duration_s = self._document.shown.duration_s
        self._export(".PitchTier", lambda path, _, tracks, __: write_pitch_tier(path, tracks, duration_s))

    def _arrays(self) -> None:
        self._export(
            ".npz",
            lambda path, analysed, tracks, progress: write_frame_arrays(
                path, analysed.analysis, tracks, progress
            ),
        )

    def _sound(self, source: str) -> None:
        def write(path: Path, analysed: Analysed, _: Tracks, progress: Progress) -> None:
            write_wav(path, SOURCES[source](analysed.clean, analysed.analysis), progress)

        self._export(".wav", write, f" {source.lower()}")

    def _figure(self, suffix: str) -> None:
        if self._results.picture is None:
            self._document.failed.emit("There are no tracks on show to export.")
        elif path := self._choose(suffix):
            figure = record_figure(self._stack, suffix)
            self._write(path, lambda _: save_figure(path, figure))
