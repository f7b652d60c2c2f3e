"""A table with `path` and `speaker` columns, and perhaps `start`, `end` and `sex`; or Common Voice's."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.engine.audio.utterances import Excerpt, Utterance
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.layouts.listing import Listing, is_named_as_audio
from workbench.engine.support.delimited import (
    SEPARATORS,
    SPACES,
    Row,
    cells_of,
    read_text,
    require_decoded,
    rows_of,
    without_row_names,
)
from workbench.engine.support.spreadsheet import unguarded
from workbench.engine.support.time_columns import TimeColumns, named_times

COMMON_VOICE_TABLE = "validated.tsv"
_COMMON_VOICE_SPEAKER, _COMMON_VOICE_CLIPS = "client_id", "clips"
_SPEAKER_COLUMNS = ("speaker", _COMMON_VOICE_SPEAKER)
_SEX_COLUMNS = ("sex", "gender")


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    names: list[str]

    def place(self, *names: str) -> int | None:
        """Of the first of these columns that the table has."""
        return next((self.names.index(name) for name in names if name in self.names), None)


def list_manifest(manifest: Path) -> Listing:
    """Paths start at the manifest's folder, or for Common Voice at the `clips` folder beside it."""
    lines, listing = read_text(manifest).split("\n"), Listing(tables=[manifest])
    if not (header := _find_header(lines)):
        raise WorkbenchError(f"{manifest} has no header with the columns 'path' and 'speaker'.")
    times = _time_columns(manifest, header)
    used = header.place("path"), header.place(*_SPEAKER_COLUMNS), header.place(*_SEX_COLUMNS)
    clips = manifest.parent / _COMMON_VOICE_CLIPS
    in_clips = "speaker" not in header.names and clips.is_dir()

    def names_audio(cells: list[str]) -> bool:
        return is_named_as_audio(Path(Row(0, cells).cell(used[0])))

    for number, line in enumerate(lines[: header.line - 1], 1):
        if names_audio(cells_of(line, header.separator)):
            listing.skip(f"{manifest}, line {number}", "It stands above the header.")
    rows = list(rows_of(manifest, lines, header.line, header.separator, is_row=names_audio))
    for row in without_row_names(rows, len(header.names)):
        path, speaker, sex = map(row.cell, used)
        if path.lower() == "path" and speaker.lower() in _SPEAKER_COLUMNS:
            continue  # the header again, where two tables were joined
        if not (path or speaker):
            listing.skip(f"{manifest}, line {row.line}", "It has neither a path nor a speaker.")
            continue
        require_decoded(path + speaker, manifest, row.line, "Save the manifest as 'CSV UTF-8'")
        path = path.replace("\\", "/")
        file = (clips if in_clips and "/" not in path else manifest.parent) / path
        try:
            _check_row(row, header, path, speaker)
            listing.add(unguarded(speaker), _utterance_of(row, file, times), sex)
        except ValueError as error:
            raise WorkbenchError(f"{manifest}, line {row.line}: {error}.") from None
    return listing


def is_manifest(path: Path) -> bool:
    """Whether it is a .csv or .tsv file with a manifest's header."""
    if path.suffix.lower() not in (".csv", ".tsv") or not path.is_file():
        return False
    return _find_header(read_text(path).split("\n")) is not None


def _find_header(lines: Sequence[str]) -> _Header | None:
    """The first line that names both columns, and the separator under which it does."""
    for number, line in enumerate(map(str.lower, lines), 1):
        for separator in SEPARATORS if "path" in line else ():
            names = ["_".join(cell.split()) for cell in cells_of(line, separator)]
            header = _Header(number, separator, names)
            is_prose = separator == SPACES and not line.startswith('"')  # R quotes its headings
            if "path" in header.names and header.place(*_SPEAKER_COLUMNS) is not None and not is_prose:
                return header
    return None


def _time_columns(manifest: Path, header: _Header) -> TimeColumns | None:
    if header.names.count("path") > 1 or header.names.count("speaker") > 1:
        raise WorkbenchError(f"{manifest} has more than one 'path' or 'speaker' column.")
    try:
        return named_times(header.names)
    except ValueError as error:
        raise WorkbenchError(f"{manifest} has {error}.") from None


def _check_row(row: Row, header: _Header, path: str, speaker: str) -> None:
    if any(map(str.strip, row.cells[len(header.names) :])):
        mark = "a tab" if header.separator == "\t" else f"'{header.separator}'"
        raise ValueError(f"more cells than columns. Quote any that holds {mark}")
    if any("\n" in cell or (cell.startswith('"') and cell.count('"') % 2) for cell in (path, speaker)):
        raise ValueError("a quotation mark is not closed")
    if not (path and speaker):
        raise ValueError(f"the {'speaker' if path else 'path'} is missing")


def _utterance_of(row: Row, file: Path, times: TimeColumns | None) -> Utterance:
    """An empty cell stands for that end of the file."""
    if times is None:
        return file
    start_s = times.start_s(row) if row.cell(times.start.place) else 0.0
    end_s = times.end_s(row, start_s) if row.cell(times.end.place) else None
    return Excerpt(file, start_s, end_s) if start_s or end_s is not None else file
