"""What a session holds, as plain frozen values."""

from dataclasses import dataclass, field
from functools import cached_property

from pydantic import BaseModel, ConfigDict, Field

from workbench.engine.arrays import Floats
from workbench.engine.audio.mixing import SNR_LIMIT_DB
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.audio.writing import audio_digest


class Setting(BaseModel):
    """Stored as JSON under its class's name in lower case."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Mix(Setting):
    noise: str | int | None = None
    """A generated noise's name, the id of a noise in the session, or none."""
    snr_db: float = Field(default=10.0, ge=-SNR_LIMIT_DB, le=SNR_LIMIT_DB)
    seed: int = Field(default=0, ge=0)


class Tuning(Setting):
    preset: str = "default"
    changes: dict[str, bool | int | float | str] = {}


class View(Setting):
    recording: int | None = None
    method: str | None = None
    visible_s: tuple[float, float] | None = None
    selection_s: tuple[float, float] | None = None
    cursor_s: float = 0.0


class About(Setting):
    notice: str = ""
    """Shown beside the session's name: that its voices are synthetic, for example."""


@dataclass(frozen=True)
class Stretch:
    """Samples `start` to `stop` of the audio with this digest."""

    digest: str
    start: int
    stop: int

    def overlaps(self, other: "Stretch") -> bool:
        return self.digest == other.digest and max(self.start, other.start) < min(self.stop, other.stop)


@dataclass(frozen=True)
class Sound:
    """A recording or a noise in the session."""

    id: int
    name: str
    digest: str
    sample_count: int

    @property
    def duration_s(self) -> float:
        return self.sample_count / SAMPLE_RATE_HZ


@dataclass(frozen=True)
class Take(Sound):
    origin: Stretch


@dataclass(frozen=True)
class Speaker:
    id: int
    name: str
    takes: tuple[Take, ...]

    @property
    def duration_s(self) -> float:
        return sum(take.duration_s for take in self.takes)


@dataclass(frozen=True)
class Contents:
    speakers: tuple[Speaker, ...] = ()
    recordings: tuple[Sound, ...] = ()
    noises: tuple[Sound, ...] = ()
    mix: Mix = field(default_factory=Mix)
    tuning: Tuning = field(default_factory=Tuning)
    view: View = field(default_factory=View)
    about: About = field(default_factory=About)

    def enrolled_from(self, heard: Stretch) -> tuple[str, ...]:
        """Who was enrolled from any of this audio. A result on it flatters them."""
        return tuple(
            speaker.name
            for speaker in self.speakers
            if any(take.digest == heard.digest or take.origin.overlaps(heard) for take in speaker.takes)
        )


@dataclass(frozen=True, eq=False)
class NewSound:
    """Audio on its way into a session. `origin` says where it was cut from, if it was."""

    name: str
    samples: Floats
    origin: Stretch | None = None

    @cached_property
    def digest(self) -> str:
        return audio_digest(self.samples)
