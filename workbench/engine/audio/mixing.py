"""Speech plus noise at a chosen SNR (Fujihara et al., Eqs. 13–16)."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import Signal, blocks_of
from workbench.engine.errors import WorkbenchError
from workbench.engine.support.progress import Progress, ignore_progress

SNR_LIMIT_DB = 80  # past it, float32 no longer holds the weaker part to 0.01 dB


@dataclass(frozen=True, eq=False)
class Mixture:
    """A `Signal` that adds the looped noise as it is read, so a long mixture takes no memory.

    Make one with `mix`. `dataclasses.replace(mixture, snr_db=...)` changes the SNR at no cost.
    """

    speech: Signal
    noise: Floats
    noise_start: int
    unmixed_snr_db: float
    snr_db: float

    def __post_init__(self) -> None:
        check_ratio("SNR", self.snr_db)

    def __len__(self) -> int:
        return len(self.speech)

    @property
    def gain(self) -> np.float32:
        """Of the noise. The paper's Eq. 14 divides by 10, which would double the decibels."""
        return np.float32(10 ** ((self.unmixed_snr_db - self.snr_db) / 20))

    @property
    def added(self) -> Signal:
        """The noise alone, at its level in the mixture."""
        return _Looped(self.noise, self.noise_start, self.gain, len(self))

    def __getitem__(self, stretch: slice, /) -> Floats:
        return self.speech[stretch] + self.added[stretch]


@dataclass(frozen=True, eq=False)
class _Looped:
    loop: Floats
    start: int
    gain: np.float32
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, stretch: slice, /) -> Floats:
        start, stop, _ = stretch.indices(self.length)
        return self.gain * looped(self.loop, self.start + start, stop - start)


@dataclass(frozen=True, eq=False)
class Stages:
    """Speech on its way through a condition. The signals are of one length, and aligned to the sample."""

    target: Signal
    """The speech as the room leaves it."""
    interferer: Signal | None
    """The second talker alone, at their level in the mixture."""
    noise: Signal | None
    heard: Signal
    """The sum of those three, through the codec."""

    def between(self, start: int, stop: int) -> "Stages":
        """These samples of each, as arrays."""
        interferer, noise = (
            None if each is None else each[start:stop] for each in (self.interferer, self.noise)
        )
        return Stages(self.target[start:stop], interferer, noise, self.heard[start:stop])

    def achieved_ratios_db(self, progress: Progress = ignore_progress) -> tuple[float | None, float | None]:
        """The SNR and the target-to-interferer ratio, measured before the codec. It reads all of them."""
        if self.noise is None and self.interferer is None:
            return None, None
        target_power = power(self.target, progress)
        snr_db, tir_db = (
            None if added is None else _ratio_db(target_power, power(added))
            for added in (self.noise, self.interferer)
        )
        return snr_db, tir_db


def check_ratio(name: str, ratio_db: float) -> None:
    """Refuse one past `SNR_LIMIT_DB`, or one that is not a number. `name` is such as "SNR"."""
    if not abs(ratio_db) <= SNR_LIMIT_DB:
        limits = f"-{SNR_LIMIT_DB} and {SNR_LIMIT_DB} dB"
        raise WorkbenchError(f"The {name} must lie between {limits}, not {ratio_db:g}.")


def check_seed(seed: int) -> None:
    """Refuse a negative one."""
    if seed < 0:
        raise WorkbenchError(f"The seed must not be negative, not {seed}.")


def _ratio_db(speech_power: float, added_power: float) -> float:
    if added_power <= 0:
        return math.inf
    return 10 * math.log10(speech_power / added_power) if speech_power > 0 else -math.inf


def mix(
    speech: Signal,
    noise: Floats,
    *,
    snr_db: float,
    seed: int = 0,
    speech_power: float | None = None,
    name: str = "noise",
) -> Mixture:
    """Add `noise`, from a start that `seed` picks, at `snr_db` by power over the whole of `speech`.

    Where its `power` is known, passing it spares a pass over a long recording.
    Messages call the noise `name`.
    """
    check_seed(seed)
    noise = np.asarray(noise, np.float32)
    start = noise_start(noise, seed)
    speech_power = power(speech) if speech_power is None else speech_power
    loops, rest = divmod(len(speech), len(noise))
    moments = _moments(blocks_of(looped(noise, start, rest)))
    noise_power = _variance(moments + loops * _moments(blocks_of(noise)) if loops else moments)
    for part, found in (("speech", speech_power), (name, noise_power)):
        if not 0 < found < math.inf:
            raise WorkbenchError(f"The {part} is silent or not finite, so no ratio of levels can be set.")
    return Mixture(speech, noise, start, 10 * math.log10(speech_power / noise_power), snr_db)


def noise_start(noise: Floats, seed: int) -> int:
    """A random position, moved past digital silence so that no stretch from it is all silent."""
    if not len(noise):
        raise WorkbenchError("The noise is empty.")
    start = int(np.random.default_rng(seed).integers(len(noise)))
    return start if noise[start] else start + int(np.roll(noise != 0, -start).argmax())


def looped(loop: Floats, start: int, count: int) -> Floats:
    """(count,) samples of `loop`, repeated without end, from sample `start`."""
    head = loop[start % len(loop) :][: max(count, 0)]
    return head if len(head) >= count else np.concatenate([head, np.resize(loop[:count], count - len(head))])


def power(signal: Signal, progress: Progress = ignore_progress) -> float:
    """Mean square about the mean: a DC offset is no sound, and must not move the SNR."""
    return _variance(_moments(blocks_of(signal, progress)))


def _moments(blocks: Iterable[Floats]) -> Floats:
    """The count of the samples, their sum, and the sum of their squares."""
    moments = np.zeros(3)
    for block in blocks:
        exact = block.astype(np.float64)
        moments += len(exact), exact.sum(), np.square(exact, out=exact).sum()
    return moments


def _variance(moments: Floats) -> float:
    count, total, squares = map(float, moments)
    return squares / count - (total / count) ** 2 if count else 0.0
