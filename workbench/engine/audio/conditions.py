"""The condition that speech is heard in. The window, the commands, experiments and training all apply it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from workbench.engine.arrays import Floats
from workbench.engine.audio.codecs import CODECS, coded
from workbench.engine.audio.mixing import SNR_LIMIT_DB, Stages, check_ratio, check_seed, mix, power
from workbench.engine.audio.noise import load_noise
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.rooms import (
    DISTANCE_RANGE_M,
    REVERBERATION_RANGE_S,
    in_room,
    measured_response,
    simulated_response,
)
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal
from workbench.engine.audio.stream import StreamCondition, stream_noise
from workbench.engine.errors import WorkbenchError

SoundKey = str | int
Sounds = Mapping[SoundKey, Floats]
"""The samples of sounds that a condition names, where they are not to be generated or read from a file."""

SOUND_FIELDS = ("impulse_response", "talker", "noise")
DEFAULT_DISTANCE_M = 1.0
LONGEST_TALK_SAMPLES = 300 * SAMPLE_RATE_HZ
"""No more of a second talker than this is gathered or kept. It is looped."""


class Condition(BaseModel):
    """What happens to speech before the analysis: a room, then a second talker and noise, then a codec.

    It is frozen, and its JSON form is stored. A sound is named by a file's path, or by a key of the
    `Sounds` that come with the condition.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    noise: SoundKey | None = None
    """It may also be a built-in noise's name."""
    snr_db: float = Field(default=10.0, ge=-SNR_LIMIT_DB, le=SNR_LIMIT_DB)
    seed: int = Field(default=0, ge=0)
    """Picks where the noise and the second talker start, and the simulated room's reflections."""
    room_s: float | None = Field(default=None, ge=REVERBERATION_RANGE_S[0], le=REVERBERATION_RANGE_S[1])
    """A simulated room's reverberation time."""
    distance_m: float = Field(default=DEFAULT_DISTANCE_M, ge=DISTANCE_RANGE_M[0], le=DISTANCE_RANGE_M[1])
    """From the speaker to the microphone, in the simulated room."""
    impulse_response: SoundKey | None = None
    """A measured room, which takes the simulated one's place."""
    talker: SoundKey | None = None
    tir_db: float = Field(default=0.0, ge=-SNR_LIMIT_DB, le=SNR_LIMIT_DB)
    """The target-to-interferer ratio: the speech's power over the second talker's."""
    codec: Literal["telephone", "gsm", "opus", "mp3"] | None = None

    @classmethod
    def checked(cls, **given: Any) -> Self:
        """From the fields that a user gave, or else a `WorkbenchError`. A field of None was not given."""
        fields = {name: value for name, value in given.items() if value is not None}
        check_ratio("SNR", fields.get("snr_db", 0))
        check_ratio("target-to-interferer ratio", fields.get("tir_db", 0))
        check_seed(fields.get("seed", 0))
        if fields.get("room_s") == 0:
            del fields["room_s"]
        _check_range("reverberation time", fields.get("room_s"), REVERBERATION_RANGE_S, "s")
        _check_range("distance", fields.get("distance_m"), DISTANCE_RANGE_M, "m")
        if "codec" in fields:
            fields["codec"] = _codec_named(fields["codec"])
        return cls(**fields)

    @property
    def has_room(self) -> bool:
        """Whether there is one, simulated or measured."""
        return self.room_s is not None or self.impulse_response is not None

    @property
    def is_clean(self) -> bool:
        """Whether it leaves speech as it is."""
        return not self.has_room and (self.talker, self.noise, self.codec) == (None, None, None)

    @property
    def uses_seed(self) -> bool:
        """Whether another seed would sound different: with noise, a second talker or a simulated room."""
        has_simulated_room = self.room_s is not None and self.impulse_response is None
        return has_simulated_room or self.talker is not None or self.noise is not None

    @property
    def is_costly(self) -> bool:
        """Whether a sample cannot be had without computing a whole block around it."""
        return self.has_room or self.codec is not None

    @property
    def power_gain(self) -> float:
        """The mixture's power over the speech's, before any codec."""
        added = ((self.noise, self.snr_db), (self.talker, self.tir_db))
        return 1 + sum(10 ** (-ratio_db / 10) for sound, ratio_db in added if sound is not None)

    def described(self, names: Mapping[SoundKey, str] | None = None, leaving_out: str = "") -> str:
        """Such as "room of 0.4 s at 1 m, Ada talking at 5 dB, pink at 10 dB, telephone", or "" if clean.

        Args:
            names: What to call its sounds, where their keys will not do.
            leaving_out: A field whose number is not to be given, because a plot has it as its axis.
        """

        def name_of(sound: SoundKey) -> str:
            return (names or {}).get(sound, str(sound))

        def number(field: str, wording: str) -> str:
            return "" if field == leaving_out else wording.format(getattr(self, field) + 0)  # + 0: no −0

        parts = []
        if self.impulse_response is not None:
            parts.append(f"room {name_of(self.impulse_response)}")
        elif self.room_s is not None:
            parts.append("room" + number("room_s", " of {:g} s") + number("distance_m", " at {:g} m"))
        if self.talker is not None:
            parts.append(f"{name_of(self.talker)} talking" + number("tir_db", " at {:g} dB"))
        if self.noise is not None:
            parts.append(name_of(self.noise) + number("snr_db", " at {:g} dB"))
        return ", ".join([*parts, self.codec] if self.codec else parts)

    def apply(
        self, speech: Signal, sounds: Sounds | None = None, speech_power: float | None = None
    ) -> Signal:
        """`speech` as it is heard, at its own length and computed as it is read. See `stages`."""
        return self.stages(speech, sounds, speech_power).heard

    def stages(
        self, speech: Signal, sounds: Sounds | None = None, speech_power: float | None = None
    ) -> Stages:
        """What is heard, and its parts. Both ratios are against the speech, whose power the room keeps.

        Args:
            speech: Mono at 16 kHz.
            sounds: See `Sounds`.
            speech_power: Its mean square, where that is known. It spares a pass over a long recording.
        """
        response = self._response(sounds)
        heard = target = speech if response is None else in_room(speech, response)
        interferer = noise = None
        if speech_power is None and self.power_gain > 1:
            speech_power = power(speech)
        if self.talker is not None:
            voice = _samples_of(self.talker, sounds)
            heard = mix(
                heard,
                voice,
                snr_db=self.tir_db,
                seed=self.seed,
                speech_power=speech_power,
                name="second talker",
            )
            interferer = heard.added
        if self.noise is not None:
            loop = _noise_of(self.noise, sounds)
            heard = mix(heard, loop, snr_db=self.snr_db, seed=self.seed, speech_power=speech_power)
            noise = heard.added
        return Stages(target, interferer, noise, coded(heard, self.codec) if self.codec else heard)

    def for_stream(self, sounds: Sounds | None = None) -> StreamCondition:
        """The same for sound that is still arriving: what a `Stream` takes as its `condition`."""
        talker = noise = None
        if self.talker is not None:
            talker = stream_noise(_samples_of(self.talker, sounds), snr_db=self.tir_db, seed=self.seed)
        if self.noise is not None:
            noise = stream_noise(_noise_of(self.noise, sounds), snr_db=self.snr_db, seed=self.seed)
        return StreamCondition(self._response(sounds), talker, noise, self.codec, self.power_gain)

    def _response(self, sounds: Sounds | None) -> Floats | None:
        if self.impulse_response is not None:
            return measured_response(_samples_of(self.impulse_response, sounds))
        return None if self.room_s is None else simulated_response(self.room_s, self.distance_m, self.seed)


def read_impulse_response(path: str) -> Floats:
    """(samples,) at 16 kHz, as the file has them. One that cannot serve is refused by its name."""
    samples = read_audio(path)
    measured_response(samples, path)
    return samples


def room_fields(given: str) -> dict[str, Any]:
    """The fields of a `Condition` for the text of `--room`: seconds, a file's path, or "none"."""
    if given.lower() == "none":
        return {}
    try:
        return {"room_s": float(given)}
    except ValueError:
        if not Path(given).exists():
            wanted = "a reverberation time in seconds, such as 0.4, or an impulse response's file"
            raise WorkbenchError(f"There is no room '{given}'. Give {wanted}.") from None
        return {"impulse_response": given}


def refuse_idle_settings(*, distance: bool, simulated_room: bool, tir: bool, talker: bool) -> None:
    """A setting that would change nothing is a mistake. Each argument says whether that was given."""
    if distance and not simulated_room:
        raise WorkbenchError("A distance needs a room that is given by its reverberation time.")
    if tir and not talker:
        raise WorkbenchError("A target-to-interferer ratio needs a second talker.")


def _codec_named(given: str) -> str | None:
    """In any letter case, where "none" stands for no codec."""
    name = given.lower()
    if name != "none" and name not in CODECS:
        raise WorkbenchError(f"There is no codec '{given}'. Choose from {', '.join(CODECS)}.")
    return None if name == "none" else name


def _check_range(name: str, value: float | None, limits: tuple[float, float], unit: str) -> None:
    if value is not None and not limits[0] <= value <= limits[1]:
        wanted = f"between {limits[0]:g} and {limits[1]:g} {unit}"
        raise WorkbenchError(f"The {name} must lie {wanted}, not {value:g}.")


def _samples_of(name: SoundKey, sounds: Sounds | None) -> Floats:
    return sounds[name] if sounds and name in sounds else read_audio(str(name))


def _noise_of(name: SoundKey, sounds: Sounds | None) -> Floats:
    return sounds[name] if sounds and name in sounds else load_noise(str(name))
