"""Lists of verification trials, as VoxCeleb and Kaldi write them, and their answers."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.utterances import Utterance, file_of
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.verification import Verification
from workbench.engine.study.layouts.kaldi import AUDIO_TABLE, kaldi_utterances
from workbench.engine.support.delimited import SEPARATORS, Row, cells_of, read_text, require_decoded, rows_of
from workbench.engine.support.spreadsheet import write_csv

_LABELS = {
    **dict.fromkeys(("target", "tgt", "true", "same"), True),
    **dict.fromkeys(("nontarget", "non-target", "imp", "false", "different"), False),
}
_MOST_HEADER_LINES = 5


class Pair(NamedTuple):
    """One trial, with its two sides as the list names them."""

    first: str
    second: str
    same: bool | None
    """The list's label, if it has one."""


@dataclass(frozen=True)
class ListedPairs:
    """The trials of a list, and the audio behind each name in it."""

    pairs: list[Pair]
    audio: dict[str, list[Utterance]]
    notes: list[str]
    """Lines above the first trial, which were taken for a title or a header."""

    def read(self, name: str, channel: int | None = None, track: int | None = None) -> Floats:
        """Mono samples at 16 kHz. A Kaldi speaker's utterances are joined."""
        return np.concatenate([read_audio(each, channel=channel, track=track) for each in self.audio[name]])

    def files(self) -> list[Path]:
        """Every audio file that is read."""
        return [file_of(utterance) for own in self.audio.values() for utterance in own]


def read_trial_list(path: Path, audio_folder: Path | None = None) -> ListedPairs:
    """A row holds two names, with a label before them, after them, or not at all.

    A name is an utterance or a speaker of a `wav.scp`, or else a path. Both are looked for in
    `audio_folder`, or without one beside the list, in a folder `wav` there, and in the working folder.
    """
    require_decoded(text := read_text(path), path)
    folders = [audio_folder] if audio_folder else [path.parent, path.parent / "wav", Path()]
    locate, lines = _locator(folders), text.split("\n")
    first, separator = _first_trial(path, lines, locate)
    pairs = []
    for row in rows_of(path, lines, first, separator, is_row=lambda cells: len(cells) > 1):
        if not lines[row.line - 1].startswith("# "):
            pairs.append(_located_pair(path, row, locate))
    headers = [line.strip() for line in lines[:first] if line.strip(" \t,;|") and not line.startswith("# ")]
    notes = [f"{path}: '{line}' is taken for a header." for line in headers]
    return ListedPairs(pairs, {name: locate(name) for pair in pairs for name in pair[:2]}, notes)


def write_answers(path: Path, pairs: Sequence[Pair], answers: Sequence[Verification]) -> None:
    """A CSV row for each trial, in the list's order."""
    labels = {True: "target", False: "nontarget", None: ""}
    rows = [
        (*pair[:2], labels[pair.same], each.decision, round(each.log_likelihood_ratio, 4), each.method)
        for pair, each in zip(pairs, answers, strict=True)
    ]
    header = ("first", "second", "label", "decision", "log_likelihood_ratio", "method")
    write_csv(path, [header, *rows], for_excel=False)


Locate = Callable[[str], list[Utterance]]


def _locator(folders: Sequence[Path]) -> Locate:
    tables = [folder / AUDIO_TABLE for folder in folders if (folder / AUDIO_TABLE).is_file()]
    by_id = kaldi_utterances(tables[0]) if tables else {}

    @cache
    def locate(name: str) -> list[Utterance]:
        files = (folder / spelling for spelling in (name, name.replace("\\", "/")) for folder in folders)
        file = next(filter(os.path.isfile, files), None) if name not in by_id else None
        return [file] if file else by_id.get(name, [])

    return locate


def _first_trial(path: Path, lines: Sequence[str], locate: Locate) -> tuple[int, str]:
    """Its index among `lines`, and its separator. A few lines of title or header may precede it."""
    written = [
        index for index, line in enumerate(lines) if line.strip(" \t,;|") and not line.startswith("# ")
    ]
    for index in written[: _MOST_HEADER_LINES + 1]:
        for separator in SEPARATORS:
            cells = [cell.strip() for cell in cells_of(lines[index], separator)]
            has_label = len(cells) > 2 and any(_label_of(cell) is not None for cell in cells)
            if len(cells) > 1 and (has_label or any(map(locate, cells))):
                return index, separator
    wanted = "two audio files, with a label such as 1 or target before or after them if you like"
    raise WorkbenchError(f"{path} holds no trials that can be found. Each line should name {wanted}.")


def _label_of(cell: str) -> bool | None:
    try:
        return {1.0: True, 0.0: False}.get(float(cell))
    except ValueError:
        return _LABELS.get(cell.lower())


def _located_pair(path: Path, row: Row, locate: Locate) -> Pair:
    """The sides are the cells that name audio. Of any others, exactly one must be a label."""
    cells = [cell.strip() for cell in row.cells if cell.strip()]
    sides = [cell for cell in cells if locate(cell)]
    others = [cell for cell in cells if cell not in sides]
    labels = [label for label in map(_label_of, others) if label is not None]
    if len(sides) < 2 and (unknown := [cell for cell in others if _label_of(cell) is None]):
        advice = "--audio-dir names the folder that the list's paths start from"
        raise WorkbenchError(f"{path}, line {row.line}: no audio was found for '{unknown[0]}'. {advice}.")
    if len(sides) != 2 or (others and len(labels) != 1):
        wanted = "two names, and perhaps one label such as 1 or 0"
        raise WorkbenchError(f"{path}, line {row.line}: expected {wanted}.")
    return Pair(sides[0], sides[1], labels[0] if labels else None)
