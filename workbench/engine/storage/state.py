"""What a session holds, as plain frozen values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field

from workbench.engine.analysis.edits import Edit
from workbench.engine.analysis.formants import DEFAULT_CEILING_HZ
from workbench.engine.analysis.labels import Tier
from workbench.engine.analysis.reference_f0 import ReferenceF0
from workbench.engine.arrays import Floats
from workbench.engine.audio.conditions import Condition
from workbench.engine.audio.reading import at_analysis_rate
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal
from workbench.engine.audio.writing import audio_digest, encode_losslessly
from workbench.engine.speakers.turns.corrections import Corrections
from workbench.engine.speakers.turns.turn import Turn

Made = TypeVar("Made")


class Setting(BaseModel):
    """Stored as JSON under its class's name in lower case."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Mix(Setting, Condition):
    """The session's condition. It names the session's sounds by the keys of `mixes.on_offer`."""


def key_of(table: str, id: int) -> str:
    """How a `Mix` names a row of "speakers", "recordings", "talkers" or "responses"."""
    return f"{table}:{id}"


class Tuning(Setting):
    """The session's preset, and its changes to that by the parameters' names."""

    preset: str = "default"
    changes: dict[str, bool | int | float | str] = {}
    own_models: str | None = None
    """The name of the folder that the session's own trained models came from."""


class View(Setting):
    """What the window showed: a recording by its id, the method, and times in seconds."""

    recording: int | None = None
    method: str | None = None
    visible_s: tuple[float, float] | None = None
    selection_s: tuple[float, float] | None = None
    cursor_s: float = 0.0
    rival: int | None = None
    """The id of the speaker that the evidence and the usable truth are drawn against."""


class Display(Setting):
    """How the spectrogram and the track under it are drawn."""

    window_ms: float = Field(default=32.0, ge=2, le=128)
    scale: Literal["linear", "log", "mel"] = "linear"
    top_hz: int = Field(default=5000, ge=500, le=SAMPLE_RATE_HZ // 2)
    range_db: int = Field(default=60, ge=10, le=140)
    colour_map: Literal["grey", "magma", "viridis", "cividis"] = "grey"
    source: Literal["Clean", "Mixture", "Harmonics"] = "Mixture"
    lower: Literal["harmonics", "salience", "mask"] = "harmonics"
    """What the track under the spectrogram shows."""
    formants: bool = False
    intensity: bool = False
    """Whether each is laid over the spectrogram."""
    formant_ceiling_hz: int = Field(default=DEFAULT_CEILING_HZ, ge=3000, le=8000, multiple_of=100)


class Scene(Setting):
    """One slide of a lesson: a caption, and the state of the window that goes with it."""

    name: str
    caption: str
    mix: Mix
    view: View
    display: Display = Display()
    tracks: tuple[str, ...] = ()
    """Those on show. With none, the user's own layout stays."""
    hear: str = "Mixture"


class About(Setting):
    """What the window says of the session itself."""

    notice: str = ""
    """Shown beside the session's name: that its voices are synthetic, for example."""


@dataclass(frozen=True)
class Stretch:
    """Samples `start` to `stop` of the audio with this digest."""

    digest: str
    start: int
    stop: int

    def overlaps(self, other: "Stretch") -> bool:
        """Whether the two share any sample of the same audio."""
        return self.digest == other.digest and max(self.start, other.start) < min(self.stop, other.stop)


class Dropout(NamedTuple):
    """Samples that the sound system lost while recording, at the device's rate."""

    time_s: float
    samples: int


@dataclass(frozen=True)
class Source:
    """The file behind a recording that is linked, or that has other channels or audio tracks to offer."""

    path: str
    relative_path: str
    """From the session's folder. Both paths are percent-encoded."""
    fingerprint: str
    channels: int
    channel: int | None
    """Counted from 1. None is the downmix."""
    tracks: int
    track: int
    """Which of the file's audio tracks, counted from 1."""


@dataclass(frozen=True)
class Sound:
    """A recording or a noise in the session."""

    id: int
    name: str
    digest: str
    sample_count: int
    """At the analysis rate, whatever rate it is stored at."""
    dropouts: tuple[Dropout, ...]
    source: Source | None = field(default=None, kw_only=True)
    linked: bool = field(default=False, kw_only=True)
    """The session holds no copy of it."""

    @property
    def duration_s(self) -> float:
        """Its length in seconds."""
        return self.sample_count / SAMPLE_RATE_HZ


@dataclass(frozen=True)
class Take(Sound):
    """A sound that someone is enrolled from. `origin` is where in other audio it was cut from."""

    origin: Stretch


@dataclass(frozen=True)
class AttemptSettings:
    """The condition of an attempt, with what its sounds were called, and the strictness of its decision."""

    mix: Mix = field(default_factory=Mix)
    noise_name: str = ""
    room_name: str = ""
    talker_name: str = ""
    strictness: float | None = None
    """Sessions before format 4 did not keep it."""

    @property
    def described(self) -> str:
        """The condition in words. It is empty for clean speech."""
        names = {"noise": self.noise_name, "impulse_response": self.room_name, "talker": self.talker_name}
        return self.mix.model_copy(update={part: name or None for part, name in names.items()}).described()


@dataclass(frozen=True)
class Attempt(Take):
    """A logged identification. Its audio is as it was before the condition of its `settings`."""

    time: str
    settings: AttemptSettings
    method: str
    decision: str
    speaker: str | None
    confidence: float | None
    speech_s: float
    truth: str | None
    truth_is_stranger: bool
    """They were not enrolled at the time. `truth` names them if they have been since."""

    @property
    def right(self) -> bool | None:
        """A stranger is handled rightly by naming no one."""
        if self.truth_is_stranger:
            return self.speaker is None
        return None if self.truth is None else self.speaker == self.truth


@dataclass(frozen=True)
class Speaker:
    """An enrolled person, with the takes of anyone who was merged into them."""

    id: int
    name: str
    takes: tuple[Take, ...]

    @property
    def duration_s(self) -> float:
        """The length of all their takes, in seconds."""
        return sum(take.duration_s for take in self.takes)


@dataclass(frozen=True)
class Notes:
    """What the user has said of one recording."""

    speaker: str | None = None
    edits: tuple[Edit, ...] = ()
    tiers: tuple[Tier, ...] = ()
    reference_f0: ReferenceF0 | None = None
    corrections: Corrections = field(default_factory=Corrections)
    """Of who spoke when."""
    reference: tuple[Turn, ...] = ()
    """Who really spoke when, as imported."""
    voice_count: int | None = None
    """How many voices there are, if the user has said."""
    last_change: tuple[int, str] | None = None
    """The time in nanoseconds of what undo would take back here, and what it was, such as "edit"."""
    redoable: str | None = None
    """What redo would bring back."""


@dataclass(frozen=True)
class Contents:
    """A session at one moment, without its audio and its models."""

    speakers: tuple[Speaker, ...] = ()
    recordings: tuple[Sound, ...] = ()
    noises: tuple[Sound, ...] = ()
    talkers: tuple[Sound, ...] = ()
    """Speech that was brought in only to be a second talker."""
    responses: tuple[Sound, ...] = ()
    """The impulse responses of measured rooms."""
    attempts: tuple[Attempt, ...] = ()
    notes: Mapping[int, Notes] = field(default_factory=dict)
    """By the recording's id."""
    scenes: tuple[Scene, ...] = ()
    people_change: tuple[int, str] | None = None
    """The time in nanoseconds of the latest "rename" or "merge", and which it was."""
    display: Display = field(default_factory=Display)
    mix: Mix = field(default_factory=Mix)
    tuning: Tuning = field(default_factory=Tuning)
    view: View = field(default_factory=View)
    about: About = field(default_factory=About)

    def undoable(self, recording: int | None = None) -> str | None:
        """What undo would take back: "rename", "merge", or a change to this recording such as "edit"."""
        notes = self.notes.get(recording or 0, Notes())
        changes = [each for each in (self.people_change, notes.last_change) if each]
        return max(changes)[1] if changes else None

    def enrolled_from(self, *heard: Stretch) -> tuple[str, ...]:
        """Who was enrolled from any of this audio. A result on it flatters them."""
        return tuple(
            speaker.name
            for speaker in self.speakers
            if any(
                take.digest == each.digest or take.origin.overlaps(each)
                for take in speaker.takes
                for each in heard
            )
        )

    def sounds_holding(self, speaker: Speaker) -> tuple[Sound, ...]:
        """The recordings, noises and second talkers that hold audio of this person's takes."""
        digests = {digest for take in speaker.takes for digest in (take.digest, take.origin.digest)}
        return tuple(
            sound for sound in (*self.recordings, *self.noises, *self.talkers) if sound.digest in digests
        )


@dataclass(frozen=True, eq=False)
class NewSound:
    """Audio on its way into a session."""

    name: str
    samples: Signal
    """At `rate_hz`. A take from the microphone is not an array, and is best read a stretch at a time."""
    origin: Stretch | None = None
    """Where it was cut from, if it was."""
    rate_hz: int = SAMPLE_RATE_HZ
    dropouts: tuple[Dropout, ...] = ()
    capture: str | None = None
    """The recorder's chunks, which storing this sound makes redundant."""

    # Not `cached_property`: before Python 3.12, all its instances share one lock.
    _made: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def digest(self) -> str:
        """Of its samples, which is how a session knows audio."""
        return self._once("digest", lambda: audio_digest(self.samples))

    @property
    def encoded(self) -> bytes:
        """The bytes that a session stores, from which every sample comes back exactly."""
        return self._once("encoded", lambda: encode_losslessly(self.samples, self.rate_hz))

    @property
    def signal(self) -> Floats:
        """(samples,) at the analysis rate."""
        return self._once("signal", lambda: at_analysis_rate(self.samples, self.rate_hz))

    def between(self, start_s: float, stop_s: float) -> "NewSound":
        """That stretch of it, as a sound of its own."""
        samples = self.samples[round(start_s * self.rate_hz) : round(stop_s * self.rate_hz)]
        within = (each for each in self.dropouts if start_s <= each.time_s < stop_s)
        dropouts = tuple(Dropout(each.time_s - start_s, each.samples) for each in within)
        return replace(self, samples=samples, dropouts=dropouts, origin=None)

    def _once(self, name: str, make: Callable[[], Made]) -> Made:
        if name not in self._made:
            self._made[name] = make()
        return cast(Made, self._made[name])

    @property
    def whole_origin(self) -> Stretch:
        """`origin`, or else all of this sound itself."""
        return self.origin or Stretch(self.digest, 0, len(self.signal))
