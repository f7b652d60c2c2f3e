"""Audio from a file or an array."""

from collections.abc import Sized
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from workbench.api.arguments import (
    FilePath,
    a_number,
    a_path,
    a_whole_number,
    counted_from_one,
    is_path,
    public,
    wrong,
)
from workbench.api.display import Columns, Shown, brief_table
from workbench.engine.analysis.blocks import split_into_blocks
from workbench.engine.analysis.grid import all_frames
from workbench.engine.analysis.interference import frame_tir_db
from workbench.engine.arrays import Floats
from workbench.engine.audio.in_memory import read_array
from workbench.engine.audio.mixing import Stages, power
from workbench.engine.audio.noise import BUILT_IN_NOISES, load_noise, names_built_in_noise
from workbench.engine.audio.reading import SHORTEST_MS
from workbench.engine.audio.signal import (
    SAMPLE_RATE_HZ,
    Signal,
    as_array,
    duration_s,
    read_only,
    sample_count,
)
from workbench.engine.audio.utterances import Excerpt, file_of
from workbench.engine.audio.writing import write_wav
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import refuse_overwriting, require_suffix
from workbench.engine.storage.state import NewSound, Stretch
from workbench.engine.storage.takes import read_utterance

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from workbench.engine.study.experiments.tables import Table

ANY_NOISE = f"audio, or one of {', '.join(BUILT_IN_NOISES)}"
_ANY_AUDIO = "a path, the result of `load`, or an array of samples with its rate"


@dataclass(frozen=True, repr=False, eq=False)
class Audio(Shown):
    """Mono sound at 16 kHz, from `load` or `mix`. It never changes, so no result on it can go stale."""

    name: str
    """Its file's stem, and what has been done to it since."""
    signal: Signal
    unmixed: NewSound  # as it was before `mix`, and where in a file that was cut from
    files: tuple[Path, ...] = ()  # those that it was made from
    stages: Stages | None = None  # of the last `mix`

    @property
    def samples(self) -> Floats:
        """(samples,), float32 and read-only. Full scale is 1."""
        return read_only(as_array(self.signal))

    @property
    def rate(self) -> int:
        """Always 16,000 Hz."""
        return SAMPLE_RATE_HZ

    @property
    def duration_s(self) -> float:
        """Its length in seconds."""
        return duration_s(self.signal)

    @property
    def is_mixed(self) -> bool:
        """Whether `mix` has changed it."""
        return self.signal is not self.unmixed.signal

    @property
    def tir_db(self) -> Floats | None:
        """(frames,): the true target-to-interferer ratio every 10 ms. None unless `mix` added a talker."""
        if self.stages is None or self.stages.interferer is None:
            return None
        blocks = split_into_blocks(all_frames(self.signal))
        return np.concatenate(
            [frame_tir_db(self.stages.target, self.stages.interferer, each) for each in blocks]
        )

    @public
    def between(self, start_s: float, end_s: float | None = None) -> "Audio":
        """The part from `start_s` to `end_s`, or to the end."""
        first_s = a_number("start_s", start_s)
        last_s = self.duration_s if end_s is None else min(a_number("end_s", end_s), self.duration_s)
        if not 0 <= first_s <= last_s - SHORTEST_MS / 1000:
            wanted = f"{SHORTEST_MS} ms or more of the {self.duration_s:g} s that '{self.name}' lasts"
            raise WorkbenchError(
                f"`start_s` and `end_s` must enclose {wanted}, unlike {start_s} and {end_s}."
            )
        start, stop = sample_count(1000 * first_s), sample_count(1000 * last_s)
        name, whole = f"{self.name} {first_s:g}–{last_s:g} s", self.unmixed.whole_origin
        origin = Stretch(whole.digest, whole.start + start, whole.start + stop)
        unmixed = NewSound(name, self.unmixed.signal[start:stop], origin)
        signal = self.signal[start:stop] if self.is_mixed else unmixed.signal
        stages = self.stages.between(start, stop) if self.stages else None
        return Audio(name, read_only(signal), unmixed, self.files, stages)

    @public
    def save(self, path: FilePath) -> None:
        """Write it as 16 kHz float WAV, in which nothing clips. No file that it came from is replaced."""
        target = a_path("path", path)
        require_suffix(target, ".wav")
        refuse_overwriting(target, self.files)
        write_wav(target, self.signal)

    @public
    def plot(self, path: FilePath | None = None) -> "Figure":
        """Its waveform and spectrogram. A `path` of .pdf, .svg or .png saves the figure."""
        from workbench.api import plots

        return plots.figure_of(plots.waveform_plot(self.name, self.signal), path)

    def __len__(self) -> int:
        return len(self.signal)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Any:
        return np.array(self.samples, dtype, copy=copy)

    def _columns(self) -> Columns:
        return {"time_s": np.arange(len(self)) / SAMPLE_RATE_HZ, "sample": self.samples}

    def _table(self) -> "Table":
        level_db = 10 * np.log10(max(power(self.signal), 1e-30))
        facts: Columns = {"duration_s": [self.duration_s], "rate": [self.rate], "level_db": [level_db]}
        return brief_table(f"Audio: {self.name}", facts)


AnyAudio = FilePath | Audio | ArrayLike | tuple[ArrayLike, float] | tuple[float, ArrayLike] | Excerpt


@public
def load(
    audio: AnyAudio, rate: float | None = None, *, channel: int | None = None, track: int | None = None
) -> Audio:
    """Read a file of any format, or take an array, as mono sound at 16 kHz.

    Args:
        audio: A path; an array, with `rate`; or a pair of an array and its rate in either order, as
            soundfile, librosa and SciPy return it. An array is (samples,), (samples, channels) or
            (channels, samples). Floats have a full scale of 1, and integers that of their type.
        rate: The array's sample rate in Hz. It is never guessed.
        channel: The one channel to use, counted from 1. Without it the channels are mixed down.
        track: The file's audio track, counted from 1. Without it, the default one that has sound.
    """
    refuse_idle_rate(rate, audio)
    return audio_of(
        "audio", audio, rate, counted_from_one("channel", channel), counted_from_one("track", track)
    )


def audio_of(
    name: str,
    given: Any,
    rate: object,
    channel: int | None = None,
    track: int | None = None,
    *,
    lent: bool = False,
) -> Audio:
    """The argument `name` as `Audio`. An array that is `lent`, for one call only, need not be copied."""
    if is_path(given) or isinstance(given, Excerpt):
        utterance = given if isinstance(given, Excerpt) else a_path(name, given, _ANY_AUDIO)
        return from_sound(read_utterance(utterance, channel, track), file_of(utterance).absolute())
    if track not in (None, 1) or (isinstance(given, Audio) and channel not in (None, 1)):
        raise WorkbenchError("Only a file has tracks, and audio that is loaded already has one channel.")
    if isinstance(given, Audio):
        return given
    if is_pair(given):
        rate, given = given if isinstance(given[0], Real) else given[::-1]
    samples = _as_numbers(name, given)
    if rate is None:
        advice = "Pass `rate=48000`, or whatever it is, or the pair `(samples, 48000)`."
        raise WorkbenchError(f"`{name}` is an array, so its sample rate is needed. {advice}")
    signal = read_array(samples, a_whole_number("rate", rate, 1), f"`{name}`", channel, copy=not lent)
    return from_sound(NewSound("array", signal))


def noise_of(given: object, rate: object) -> Audio:
    """The argument `noise` as `Audio`."""
    if isinstance(given, str) and (names_built_in_noise(given) or given.isalpha()):
        return from_sound(NewSound(given, load_noise(given)), Path(given).absolute())
    if given is None or isinstance(given, Real):
        raise wrong("noise", ANY_NOISE, given)
    return audio_of("noise", given, rate)


def from_sound(sound: NewSound, *files: Path) -> Audio:
    """`sound`, whose samples nobody else may change from now on."""
    return Audio(sound.name, read_only(sound.signal), sound, files)


def as_sound(audio: Audio) -> NewSound:
    """For a session or a roster. A mixture remembers the speech that is in it."""
    if not audio.is_mixed:
        return audio.unmixed
    return NewSound(audio.name, audio.samples, audio.unmixed.whole_origin)


def is_pair(given: object) -> bool:
    """Whether this is an array and its rate, in either order."""
    if not (isinstance(given, tuple | list) and len(given) == 2):
        return False
    has_array = any(isinstance(each, Sized) and not isinstance(each, str | Audio) for each in given)
    return has_array and any(isinstance(each, Real) for each in given)


def refuse_idle_rate(rate: object, *audio: object) -> None:
    """A `rate` with no bare array to describe would be taken for a request to resample."""
    has_own_rate = (is_path(each) or is_pair(each) or isinstance(each, Audio | Excerpt) for each in audio)
    if rate is not None and all(has_own_rate) and a_number("rate", rate) != SAMPLE_RATE_HZ:
        raise WorkbenchError("`rate` is only for a bare array. This audio has its own, and becomes 16 kHz.")


def _as_numbers(name: str, given: object) -> Any:
    first = given[0] if isinstance(given, list | tuple) and given else None
    if is_path(first) or isinstance(first, Audio):
        raise wrong(name, _ANY_AUDIO, given, "Make one call for each recording.")
    if isinstance(given, Shown):
        raise wrong(name, _ANY_AUDIO, given, "Are the arguments in the right order?")
    try:
        samples = np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:  # ragged lists, and tensors on a GPU
        raise wrong(name, _ANY_AUDIO, given, f"NumPy says: {error}") from error
    if samples.ndim == 0:
        raise wrong(name, _ANY_AUDIO, given)
    return samples
