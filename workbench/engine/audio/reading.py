"""Any audio file as mono float32 at the analysis rate."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import BinaryIO, Protocol

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.conversion import Mono, check_channel, chosen_channels, resampled, to_mono
from workbench.engine.audio.decoders import check_duration, chosen_track, stated_duration_s, with_decoder
from workbench.engine.audio.formats.decoder import Decoder, NoAudio, is_too_long
from workbench.engine.audio.formats.headers import HEADERLESS, is_cut_short
from workbench.engine.audio.formats.parts import Part, split_into_parts
from workbench.engine.audio.opening import NotAudio, opened
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal, blocks_of
from workbench.engine.errors import WorkbenchError
from workbench.engine.support.notices import tell
from workbench.engine.support.progress import Progress, ignore_progress

AUDIO_SUFFIXES = (
    *(".wav", ".bwf", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".caf", ".au", ".snd", ".sph", ".nist"),
    *(".wv1", ".wv2", ".flac", ".ape", ".wv", ".tta", ".shn", ".mp3", ".mp2", ".m4a", ".m4b", ".aac"),
    *(".ogg", ".oga", ".opus", ".spx", ".mka", ".wma", ".ac3", ".eac3", ".dts", ".ra", ".amr", ".awb"),
    *(".3ga", ".qcp", ".dss", ".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv"),
    *(".asf", ".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".vob", ".flv", ".mxf", ".dv", ".ogv", ".rm"),
    *HEADERLESS,
)
"""The usual names, for a file dialog to show. A file of any other name opens too."""

SHORTEST_MS = 25
_MOST_FAULTS = 5  # told of one file


class Readable(Protocol):
    """Part of a file that knows how to read itself, such as a corpus's `Excerpt`."""

    def read_samples(self, channel: int | None, track: int | None, progress: Progress) -> Floats:
        """(samples,) at 16 kHz. The arguments are as in `read_audio`."""


def read_audio(
    path: str | PathLike[str] | Readable,
    *,
    channel: int | None = None,
    track: int | None = None,
    progress: Progress = ignore_progress,
) -> Floats:
    """The samples, at 16 kHz, of one `channel` of one audio `track`. Both are counted from 1.

    Without `channel` it is the downmix. Without `track` it is the default one if that has sound, and
    else the first that has. `path` may be a pipe.

    Raises `WorkbenchError`, naming the file, if there is nothing to analyse. Issues an `AudioWarning`
    if the file is damaged or cut short, or if a track or a channel with sound may have been passed over.
    """
    if not isinstance(path, str | PathLike):
        return path.read_samples(channel, track, progress)
    with opened(Path(path), once=True) as file:
        return decode_audio(file, str(path), channel, track, progress)


def decode_audio(
    file: BinaryIO,
    name: str,
    channel: int | None = None,
    track: int | None = None,
    progress: Progress = ignore_progress,
) -> Floats:
    """As `read_audio`, from an open file that messages call `name`."""
    parts = split_into_parts(file, Path(name).suffix)
    chosen = chosen_track(parts, name, track, progress)
    check_channel(name, channel, chosen.channels)
    if is_too_long(chosen.header_s):
        stated_duration_s(parts, name, chosen.track)  # refuses it, unless the header is wrong
    reading = _Reading(name, channel, chosen.track, parts[-1].start + parts[-1].size_bytes, progress)
    samples = reading.joined(parts)
    choice = ", ".join(choice_words(channel, track if chosen.tracks > 1 else None)).capitalize()
    reading.check(f"{choice} of {name}" if choice else name)
    if track is None:
        tell_of_other_tracks(name, chosen.track, chosen.tracks)
    for fault in list(dict.fromkeys(reading.faults))[:_MOST_FAULTS]:
        tell(f"{name} {fault}")
    return samples


def tell_of_other_tracks(name: str, track: int, tracks: int) -> None:
    """For when we chose the `track`, not the user. A call may have each party on a track of their own."""
    if tracks > 1:
        tell(f"{name} has {tracks} audio tracks, and only track {track} is read. You can choose another.")


def choice_words(channel: int | None, track: int | None) -> list[str]:
    """Such as `["track 2", "channel 1"]`, for the names of things. What was not chosen is left out."""
    return [f"{kind} {number}" for kind, number in (("track", track), ("channel", channel)) if number]


def at_analysis_rate(samples: Signal, rate_hz: int) -> Floats:
    """Mono `samples` at `rate_hz`, as an array at 16 kHz."""
    if rate_hz == SAMPLE_RATE_HZ:
        return samples[:]
    blocks = (np.asarray(block, np.float32)[:, None] for block in blocks_of(samples))
    return to_mono(resampled(blocks, rate_hz)).samples


def require_sound(subject: str, duration_s: float, varies: bool) -> None:
    """Refuse audio that is too short to analyse, or whose samples are all alike. `subject` is its name."""
    if (duration_ms := 1000 * duration_s) < SHORTEST_MS:
        raise WorkbenchError(f"{subject} is too short: {duration_ms:.1f} ms of the {SHORTEST_MS} ms needed.")
    if not varies:
        raise WorkbenchError(f"{subject} is silent.")


class _Reading:
    """One pass over the parts of a file. It judges the samples as stored, since resampling hides silence."""

    def __init__(
        self, name: str, channel: int | None, track: int, size_bytes: int, progress: Progress
    ) -> None:
        self.faults: list[str] = []
        self._name, self._channel, self._track = name, channel, track
        self._size_bytes, self._progress = size_bytes, progress
        self._done_s, self._part_s, self._varies = 0.0, 0.0, False

    def joined(self, parts: list[Part]) -> Floats:
        """Each part has a rate, channels and a downmix of its own."""
        if len(parts) == 1:
            return self._part(parts[0])
        joined = bytearray()  # it grows without a second copy of itself
        for part in parts:
            try:
                joined += self._part(part).data.cast("B")
            except NotAudio:
                self.faults.append(
                    f"has a part at {self._done_s:,.1f} s that could not be read, and was left out."
                )
        return np.frombuffer(joined, np.float32)

    def check(self, subject: str) -> None:
        """Refuse what was read, if there is nothing in it to analyse."""
        require_sound(subject, self._done_s, self._varies)

    def _part(self, part: Part) -> Floats:
        mono, faults = self._decoded(part, None)
        if (gains := mono.better_gains) is not None:
            del mono  # an hour takes 230 MB
            mono, faults = self._decoded(part, gains)
        self._done_s += self._part_s
        if not faults and is_cut_short(part):
            faults = [f"is cut short: what follows {self._done_s:,.1f} s is missing."]
        self.faults += [*faults, *mono.faults]
        return mono.samples

    def _decoded(self, part: Part, gains: Floats | None) -> tuple[Mono, list[str]]:
        def report() -> None:
            self._progress(min((part.start + part.tell()) / self._size_bytes, 1.0))

        def decode(decoder: Decoder) -> tuple[Mono, list[str]]:
            # A mono part of a stereo chain belongs to both channels.
            channel = self._channel if decoder.channels > 1 else None
            blocks = self._measured(chosen_channels(decoder, 0, self._name, channel), decoder.rate_hz)
            return to_mono(resampled(blocks, decoder.rate_hz), gains, report), decoder.faults

        return with_decoder(part, self._name, decode, self._track)

    def _measured(self, blocks: Iterable[Floats], rate_hz: int) -> Iterator[Floats]:
        count = 0
        for block in blocks:
            if not count:
                first_samples = block[0].copy()
            self._varies = self._varies or bool((block != first_samples).any())
            count += len(block)
            self._part_s = count / rate_hz
            check_duration(self._name, self._done_s + self._part_s)
            yield block
        if not count:
            raise NoAudio
