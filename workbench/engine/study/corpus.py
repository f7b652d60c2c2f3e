"""Which files belong to which speaker."""

import csv
import io
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from workbench.engine.audio.reading import AUDIO_SUFFIXES
from workbench.engine.errors import WorkbenchError
from workbench.engine.names import clean_name

Corpus = dict[str, list[Path]]

_SEPARATORS = ",;\t|"
_COLUMNS = ("path", "speaker")


def read_corpus(source: str | PathLike[str]) -> Corpus:
    """A CSV manifest with `path` and `speaker` columns, or a folder that holds a folder for each speaker."""
    source = Path(source)
    corpus: Corpus = {}
    try:
        for speaker, path in _folder_entries(source) if source.is_dir() else _manifest_entries(source):
            corpus.setdefault(clean_name(speaker), []).append(path)
    except FileNotFoundError:
        raise WorkbenchError(f"{source} does not exist.") from None
    except OSError as error:
        raise WorkbenchError(f"Cannot read {error.filename}: {error.strerror}.") from error
    if not corpus:
        raise WorkbenchError(f"{source} holds no audio files.")
    return corpus


def audio_files(folder: Path) -> list[Path]:
    """The audio files at any depth."""
    found = []
    for entry in _visible_entries(folder):
        if entry.is_dir():
            links_to_ancestor = entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())
            found += [] if links_to_ancestor else audio_files(entry)
        elif entry.suffix.lower() in AUDIO_SUFFIXES:
            found.append(entry)
    return found


def is_one_speakers_folder(folder: Path) -> bool:
    """It holds audio files and no folders, which might be other people's."""
    entries = _visible_entries(folder)
    return not any(map(Path.is_dir, entries)) and any(
        each.suffix.lower() in AUDIO_SUFFIXES for each in entries
    )


def _visible_entries(folder: Path) -> list[Path]:
    """Without hidden files such as macOS's `._take.wav`."""
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise WorkbenchError(f"Cannot read {folder}: {error.strerror}.") from error


def _folder_entries(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in audio_files(folder):
        if path.parent == folder:
            advice = "Put each speaker's files in a folder named after them, or list them in a CSV manifest"
            raise WorkbenchError(f"Nothing says who speaks in {path}. {advice}.")
        yield path.relative_to(folder).parts[0], path


def _manifest_entries(manifest: Path) -> Iterator[tuple[str, Path]]:
    try:
        lines = io.StringIO(manifest.read_text(encoding="utf-8-sig")).readlines()
    except UnicodeDecodeError:
        raise WorkbenchError(f"{manifest} is not UTF-8 text. Save the manifest as 'CSV UTF-8'.") from None
    try:
        header_line, separator, header = _find_header(manifest, lines)
        rows = csv.reader(lines[header_line:], delimiter=separator, skipinitialspace=True)
        lines_read = 0
        for row in rows:
            where, lines_read = f"{manifest}, line {header_line + lines_read + 1}", rows.line_num
            cells = [cell.strip() for cell in row] + [""] * len(header)
            path, speaker = (cells[header.index(column)] for column in _COLUMNS)
            if not (path or speaker) or (path.lower(), speaker.lower()) == _COLUMNS:
                continue
            if any(cells[len(header) :]):
                raise WorkbenchError(f"{where}: more cells than columns. Quote any that holds '{separator}'.")
            if "\n" in path + speaker:
                raise WorkbenchError(f"{where}: a quotation mark is not closed.")
            if not (path and speaker):
                raise WorkbenchError(f"{where}: the {'speaker' if path else 'path'} is missing.")
            yield speaker, manifest.parent / path.replace("\\", "/")
    except csv.Error as error:
        raise WorkbenchError(f"{manifest} is not a CSV manifest: {error}.") from None


def _find_header(manifest: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The first line that names both columns, and the separator under which it does."""
    for index, line in enumerate(lines):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            header = [cell.strip().lower() for cell in cells]
            if all(column in header for column in _COLUMNS):
                if any(header.count(column) > 1 for column in _COLUMNS):
                    raise WorkbenchError(f"{manifest} has more than one 'path' or 'speaker' column.")
                return index, separator, header
    raise WorkbenchError(f"{manifest} has no header with the columns 'path' and 'speaker'.")
