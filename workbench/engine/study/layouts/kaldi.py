"""A Kaldi data folder: `wav.scp`, `utt2spk` and perhaps `spk2gender`."""

import re
from pathlib import Path

from workbench.engine.errors import WorkbenchError
from workbench.engine.study.layouts.listing import Listing, read_text

AUDIO_TABLE = "wav.scp"


def list_kaldi(table: Path) -> Listing:
    """Only plain paths are followed. A pipe command is someone else's code, and is never run."""
    folder, listing = table.parent, Listing()
    if (folder / "segments").exists():
        advice = "Write a file for each utterance first, as Kaldi's extract-segments does"
        raise WorkbenchError(f"{folder} cuts its recordings into segments, which are not read. {advice}.")
    if not (folder / "utt2spk").exists():
        raise WorkbenchError(f"{table} has no utt2spk beside it to say who speaks.")
    speakers, locations = _read_table(folder / "utt2spk"), _read_table(table)
    sexes = _read_table(folder / "spk2gender") if (folder / "spk2gender").exists() else {}
    for utterance, location in locations.items():
        if location.endswith("|") or location.startswith("|"):
            listing.skip(f"{table}: {utterance}", "It is a pipe command, and those are never run.")
        elif location == "-" or re.search(r":\d+$", location):
            listing.skip(f"{table}: {utterance}", "It is a stream or part of an archive, not a file.")
        elif utterance not in speakers:
            listing.skip(f"{table}: {utterance}", "It is not in utt2spk.")
        else:
            listing.add(speakers[utterance], _locate(location, folder), sexes.get(speakers[utterance], ""))
    for utterance in speakers:
        if utterance not in locations:
            listing.skip(f"{folder / 'utt2spk'}: {utterance}", f"It is not in {table.name}.")
    return listing


def _read_table(path: Path) -> dict[str, str]:
    table: dict[str, str] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        key, *value = line.strip().split(maxsplit=1)
        if not value:
            raise WorkbenchError(f"{path}, line {number}: '{key}' is followed by nothing.")
        if table.setdefault(key, value[0]) != value[0]:
            raise WorkbenchError(f"{path}, line {number}: '{key}' is listed twice.")
    return table


def _locate(location: str, folder: Path) -> Path:
    """Kaldi's paths start where the recipe ran: the data folder, one above it, or the working folder."""
    starts = (folder, *folder.absolute().parents, Path())
    return next((start / location for start in starts if (start / location).is_file()), folder / location)
