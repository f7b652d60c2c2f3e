"""A folder for each speaker."""

import re
from collections.abc import Sequence
from pathlib import Path

from workbench.engine.errors import WorkbenchError
from workbench.engine.study.layouts.listing import Listing, is_audio

_ADVICE = "Put each speaker's files in a folder named after them, or list them in a CSV manifest"
_COMPANION_SUFFIXES = (".txt", ".phn", ".wrd", ".lab", ".textgrid", ".pitchtier", ".json", ".csv", ".md")
_NO_ONES_NAME = re.compile(
    r"(train(ing)?|test(ing)?|dev|eval|valid(ation)?|enroll?(ment)?"
    r"|wavs?|audio|data|(fe)?male|noises?)([-_ ].*|\d*)",
    re.IGNORECASE,
)


def list_folders(root: Path, files: Sequence[Path]) -> Listing:
    """`files` are all those under `root`."""
    listing = Listing()
    for path in files:
        if not is_audio(path):
            if path.parent != root and path.suffix.lower() not in _COMPANION_SUFFIXES:
                listing.skip(path, "Its name does not end as an audio file's does.")
        elif path.parent == root:
            raise WorkbenchError(f"Nothing says who speaks in {path}. {_ADVICE}.")
        else:
            listing.add(path.relative_to(root).parts[0], path)
    _check_nesting(root, listing)
    return listing


def _check_nesting(root: Path, listing: Listing) -> None:
    """`Ada/monday/1.wav` and `train/Ada/1.wav` have one shape, and only the first starts with a speaker."""
    speakers = listing.paths_by_speaker()
    nested = [
        name
        for name, paths in speakers.items()
        if len(folders := {path.parent for path in paths}) > 1
        and all(each.parent != root for each in folders)
    ]
    for name in nested:
        if len(speakers) == 1 or _NO_ONES_NAME.fullmatch(name):
            advice = "Name the folder that holds a folder for each speaker, or list the files in a manifest"
            raise WorkbenchError(f"{root / name} holds folders that may be different speakers. {advice}.")
    if nested:
        listing.notes.append(f"Each folder in {root} is read as one speaker, such as '{nested[0]}'.")
