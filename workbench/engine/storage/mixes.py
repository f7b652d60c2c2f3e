"""A session's condition, and the sounds of the session that it names."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.conditions import (
    LONGEST_TALK_SAMPLES,
    SOUND_FIELDS,
    SoundKey,
    Sounds,
    read_impulse_response,
)
from workbench.engine.audio.noise import BUILT_IN_NOISES
from workbench.engine.storage.recordings import add_from_file
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import AttemptSettings, Contents, Mix, Sound, key_of


class Offered(NamedTuple):
    """A sound that a mix can name. Its `parts` are heard end to end, and a built-in noise has none."""

    name: str
    parts: tuple[Sound, ...] = ()


def on_offer(contents: Contents, field: str) -> dict[SoundKey, Offered]:
    """All that one of `SOUND_FIELDS` can be, by the value that it would have."""
    if field == "noise":
        own: dict[SoundKey, Offered] = {each.id: Offered(each.name, (each,)) for each in contents.noises}
        taken = {each.name for each in contents.noises}
        names = {name: f"built-in {name}" if name in taken else name for name in BUILT_IN_NOISES}
        return {**own, **{key: Offered(name) for key, name in names.items()}}
    offered: dict[SoundKey, Offered] = {}
    if field == "talker":
        offered = {key_of("speakers", each.id): Offered(each.name, each.takes) for each in contents.speakers}
    for table in ("recordings", "talkers") if field == "talker" else ("responses",):
        offered |= {key_of(table, each.id): Offered(each.name, (each,)) for each in getattr(contents, table)}
    return offered


@dataclass(frozen=True)
class ResolvedMix:
    """A mix that can be applied. Two that are equal sound the same."""

    condition: Mix
    sounds: tuple[tuple[SoundKey, Offered], ...]

    @classmethod
    def of(cls, mix: Mix, contents: Contents) -> "ResolvedMix":
        """`mix` without any sound that the session no longer has."""
        sounds, gone = [], []
        for field in SOUND_FIELDS:
            if (key := getattr(mix, field)) is None:
                continue
            if offered := on_offer(contents, field).get(key):
                sounds.append((key, offered))
            else:
                gone.append(field)
        return cls(mix.model_copy(update=dict.fromkeys(gone)), tuple(sounds))

    @property
    def names(self) -> dict[SoundKey, str]:
        """What the user calls each sound."""
        return {key: offered.name for key, offered in self.sounds}

    @property
    def described(self) -> str:
        """Such as "Ada talking at 5 dB, street at 10 dB". It is empty if the speech stays clean."""
        return self.condition.described(self.names)

    def sound_in(self, field: str) -> Offered | None:
        """The one that one of `SOUND_FIELDS` names."""
        return dict(self.sounds).get(getattr(self.condition, field))

    def for_the_log(self, strictness: float) -> AttemptSettings:
        """What an attempt that was made in it keeps."""
        noise, room, talker = (
            self.names.get(getattr(self.condition, field), "")
            for field in ("noise", "impulse_response", "talker")
        )
        return AttemptSettings(self.condition, noise, room, talker, strictness)

    def read_sounds(self, read: Callable[[Sound], Floats]) -> Sounds:
        """For `Condition.apply`. `read` gives the samples of one of the session's sounds."""
        sounds: dict[SoundKey, Floats] = {}
        for key, offered in self.sounds:
            parts = [read(part) for part in offered.parts]
            if key == self.condition.talker:
                sounds[key] = np.concatenate([part[:LONGEST_TALK_SAMPLES] for part in parts])
            elif parts:
                sounds[key] = parts[0]
        return sounds


def add_response(session: Session, path: Path) -> str:
    """Copy in an impulse response, and give its key. One that cannot serve is refused."""
    return key_of("responses", add_from_file(session, "responses", path, read_impulse_response(str(path))))
