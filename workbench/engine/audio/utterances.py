"""What a corpus lists: a whole audio file, or an excerpt of one."""

import math
from dataclasses import dataclass
from pathlib import Path

from workbench.engine.arrays import Floats
from workbench.engine.audio.stretches import read_stretch, stretch_name
from workbench.engine.support.progress import Progress


@dataclass(frozen=True)
class Excerpt:
    """`read_audio` takes it in place of a path. It is no path, so it never passes for the whole file."""

    path: Path
    start_s: float = 0.0
    end_s: float | None = None
    """None is the file's end."""
    channel: int | None = None
    """Counted from 1. It comes before any channel that is asked for when the excerpt is read."""

    def __post_init__(self) -> None:
        if self.start_s < 0:
            raise ValueError(f"it starts at {self.start_s:g} s, before the file does")
        if self.end_s is not None and self.end_s <= self.start_s:
            raise ValueError(f"it starts at {self.start_s:g} s, so it cannot end at {self.end_s:g} s")

    def __str__(self) -> str:
        return stretch_name(self.path, self.start_s, self.end_s)

    def read_samples(self, channel: int | None, track: int | None, progress: Progress) -> Floats:
        """As `read_stretch`."""
        channel = self.channel or channel
        return read_stretch(
            self.path, self.start_s, self.end_s, channel=channel, track=track, progress=progress
        )


Utterance = Path | Excerpt
"""What a corpus lists: a whole file, or part of one."""


def file_of(utterance: Utterance) -> Path:
    """The file that holds it."""
    return utterance.path if isinstance(utterance, Excerpt) else utterance


def _as_excerpt(utterance: Utterance) -> Excerpt:
    """A whole file becomes the excerpt from its start to its end."""
    return utterance if isinstance(utterance, Excerpt) else Excerpt(utterance)


def short_name(utterance: Utterance) -> str:
    """`talk` for the file `talk.wav`, and `talk 8–16 s` for part of it."""
    if isinstance(utterance, Path):
        return utterance.stem
    if utterance.end_s is None:
        return f"{utterance.path.stem} from {utterance.start_s:g} s"
    return f"{utterance.path.stem} {utterance.start_s:g}–{utterance.end_s:g} s"


class Coverage:
    """The parts of files that some utterances take up."""

    def __init__(self) -> None:
        self._by_file: dict[Path, list[Utterance]] = {}

    def add(self, utterance: Utterance) -> None:
        """Count this one in."""
        self._by_file.setdefault(file_of(utterance).resolve(), []).append(utterance)

    def overlapping(self, utterance: Utterance) -> Utterance | None:
        """The first that shares any time of one file, and of one channel, with `utterance`."""
        same_file = self._by_file.get(file_of(utterance).resolve(), ())
        return next((each for each in same_file if _overlap(_as_excerpt(each), _as_excerpt(utterance))), None)


def _overlap(one: Excerpt, other: Excerpt) -> bool:
    if one.channel and other.channel and one.channel != other.channel:
        return False
    return max(one.start_s, other.start_s) < min(one.end_s or math.inf, other.end_s or math.inf)
