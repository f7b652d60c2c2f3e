"""A folder for each speaker."""

import re
from collections.abc import Sequence
from pathlib import Path

from workbench.engine.audio.utterances import file_of
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.layouts.listing import Listing, visible_entries
from workbench.engine.support.names import clean_name
from workbench.engine.support.skipping import Skipped

LAYOUT_ADVICE = "Put each speaker's files in a folder named after them, or list them in a CSV manifest"
_AUDIO_FOLDER = re.compile(r"clips|wavs?|flac|mp3|audio|recordings|data", re.IGNORECASE)
_NO_ONES_NAME = re.compile(
    r"(train(ing)?|test(ing)?|dev|eval|valid(ation)?|enroll?(ment)?"
    r"|wavs?|audio|data|(fe)?male|noises?)([-_ ].*|\d*)",
    re.IGNORECASE,
)


def list_folders(root: Path, audio: Sequence[Path], others: Sequence[Skipped]) -> Listing:
    """`audio` are the audio files under `root`, and `others` the files that were skipped as none."""
    listing = Listing()
    for path in audio:
        if path.parent == root:
            raise WorkbenchError(f"Nothing says who speaks in {path}. {LAYOUT_ADVICE}.")
        listing.add(path.relative_to(root).parts[0], path)
    for skipped in others:
        if (path := Path(skipped.item)).parent != root:
            listing.losses.setdefault(clean_name(path.relative_to(root).parts[0]), skipped)
    _check_nesting(root, listing)
    speakers = listing.by_speaker()
    if len(speakers) == 1 and _AUDIO_FOLDER.fullmatch(only := next(iter(speakers))):
        raise WorkbenchError(f"Nothing says who speaks in {root / only}. {LAYOUT_ADVICE}.")
    for folder in filter(Path.is_dir, visible_entries(root)):
        if clean_name(folder.name) not in speakers:
            listing.skip(folder, "It holds no audio files.")
    return listing


def _check_nesting(root: Path, listing: Listing) -> None:
    """`Ada/monday/1.wav` and `train/Ada/1.wav` have one shape, and only the first starts with a speaker."""
    speakers = listing.by_speaker()
    nested = [
        name
        for name, paths in speakers.items()
        if len(folders := {file_of(path).parent for path in paths}) > 1
        and all(each.parent != root for each in folders)
    ]
    for name in nested:
        if len(speakers) == 1 or _NO_ONES_NAME.fullmatch(name):
            advice = "Name the folder that holds a folder for each speaker, or list the files in a manifest"
            raise WorkbenchError(f"{root / name} holds folders that may be different speakers. {advice}.")
    if nested:
        listing.notes.append(f"Each folder in {root} is read as one speaker, such as '{nested[0]}'.")
