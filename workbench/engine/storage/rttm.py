"""Turns to and from RTTM, the format of NIST's Rich Transcription evaluations.

A turn is a line of ten fields: SPEAKER, file, channel, start, duration, <NA>, <NA>, name, <NA>, <NA>.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import write_text
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.storage.label_table import checked_label
from workbench.engine.support.delimited import SPACES, cells_of, read_text, require_decoded
from workbench.engine.support.names import clean_name, printable
from workbench.engine.support.time_columns import is_time, seconds

_TURN_LINE = re.compile(r'\s*"?SPEAKER"?(?P<separator>[\s;,|])', re.IGNORECASE)
_GARBLED_TURN_LINE = re.compile(r"\s*[^\s;#]\S*SPEAKER\s.*<NA>")
_NO_VALUE = re.compile(r"<?N/?A>?|", re.IGNORECASE)
_NUMBERED_VOICE = re.compile(r"Voice_\d+")
_EXAMPLE = "SPEAKER meeting 1 0.50 2.25 <NA> <NA> Ada <NA> <NA>"
_MOST_LISTED = 3


def write_rttm(path: Path, turns: Sequence[Turn], recording: str, enrolled: Iterable[str] = ()) -> None:
    """Spaces become underscores, in the names and in `recording`, which is the file's field.

    `enrolled` are the names that `read_rttm` will be given, so that each person comes back as themselves.
    """
    spellings = _spellings([*enrolled, *(turn.speaker for turn in turns)])
    file = "_".join(printable(recording).split()) or "recording"
    lines = []
    for turn in turns:
        start_s, stop_s = round(turn.start_s, 3), round(turn.stop_s, 3)
        times = f"{start_s:.3f} {stop_s - start_s:.3f}"
        lines.append(f"SPEAKER {file} 1 {times} <NA> <NA> {spellings[turn.speaker]} <NA> <NA>\n")
    write_text(path, "".join(lines), newline="\n")


def read_rttm(path: Path, recording: str, known: Iterable[str] = ()) -> list[Turn]:
    """The turns in the file's order. Lines of other kinds, and comments, are passed over.

    Args:
        path: The file.
        recording: Whose turns to take, if the file has those of several.
        known: Names whose spaces are put back. Any other keeps its underscores, as `SPEAKER_00` should.
    """
    require_decoded(text := read_text(path), path)
    names = {spelling: name for name, spelling in _spellings(known).items()}
    by_file: dict[str, list[Turn]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if _GARBLED_TURN_LINE.match(line):
            raise WorkbenchError(f"{path}, line {number}: something stands before the word SPEAKER.")
        if not (opening := _TURN_LINE.match(line)):
            continue
        separator = SPACES if opening["separator"].isspace() else opening["separator"]
        fields = [cell.strip() for cell in cells_of(line.strip(), separator)]
        if not any(map(is_time, fields)) and not by_file:
            continue  # a title
        try:
            file, start_s, stop_s, name = _parse(fields)
        except ValueError as error:
            raise WorkbenchError(f"{path}, line {number}: {error}.") from None
        name = names.get(name, name.replace("_", " ") if _NUMBERED_VOICE.fullmatch(name) else name)
        by_file.setdefault(file, []).append(Turn(start_s, stop_s, name))
    if not by_file:
        raise WorkbenchError(f"{path} holds no turns. Each should be a line such as `{_EXAMPLE}`.")
    return by_file[_file_of(recording, list(by_file), path)]


def _spellings(names: Iterable[str]) -> dict[str, str]:
    """One word for each name. `A B` gets a further underscore if someone else is called `A_B`."""
    spellings: dict[str, str] = {}
    taken: set[str] = set()
    for name in sorted(set(names), key=lambda name: (len(name.split()), name)):
        spelling = "_".join(name.split())
        while spelling in taken:
            spelling += "_"
        taken.add(spelling)
        spellings[name] = spelling
    return spellings


def _parse(fields: Sequence[str]) -> tuple[str, float, float, str]:
    """A line's file, start, stop and speaker. Some programs leave spaces in the file's or speaker's name."""

    def follows_two_times(place: int) -> bool:
        return is_time(fields[place - 2]) and is_time(fields[place - 1]) and not is_time(fields[place])

    times_end = next(filter(follows_two_times, range(5, len(fields) - 2)), None)
    if times_end is None:
        raise ValueError(f"expected a line such as `{_EXAMPLE}`")
    start_s, duration_s = map(seconds, fields[times_end - 2 : times_end])
    if start_s < 0 or duration_s < 0:
        raise ValueError("a turn's start and duration cannot be negative")
    stop_s = checked_label(start_s, round(start_s + duration_s, 9), "", "RTTM counts in seconds").stop_s
    words = list(fields[times_end + 2 :])
    while len(words) > 1 and not words[-1]:
        words.pop()  # a spreadsheet's empty columns
    for _ in ("look-ahead", "confidence"):
        if len(words) > 1 and (_NO_VALUE.fullmatch(words[-1]) or is_time(words[-1])):
            words.pop()
    if words[0] in ("", "<NA>") or "<NA>" in words:
        raise ValueError(f"expected a speaker's name as the eighth of ten fields, as in `{_EXAMPLE}`")
    return " ".join(fields[1 : times_end - 3]), start_s, stop_s, clean_name(" ".join(words))


def _file_of(recording: str, files: Sequence[str], path: Path) -> str:
    def plain(name: str) -> str:
        return "_".join(unicodedata.normalize("NFC", PureWindowsPath(name).name).casefold().split())

    if len(files) == 1:
        return files[0]
    whole, without_channel = plain(recording), plain(recording.partition(", ")[0])
    for wanted in (whole, without_channel):
        own = [file for file in files if wanted in (plain(file), plain(file).rpartition(".")[0])]
        if len(own) == 1:
            return own[0]
    listed = ", ".join(f"'{file}'" for file in files[:_MOST_LISTED]) + (", …" * (len(files) > _MOST_LISTED))
    raise WorkbenchError(
        f"{path} holds the turns of {len(files):,} recordings ({listed}), and it is not clear which is"
        f" '{recording}'. Give the recording one of those names."
    )
