"""A caller's corpora, noises and axes as an experiment takes them: as paths, numbers and texts."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from workbench.api.arguments import (
    a_path,
    is_path,
    several,
    wrong,
)
from workbench.api.audio import as_sound, audio_of, is_pair, noise_of
from workbench.api.people import (
    corpus_path,
    people_of,
    write_manifest,
    write_sound,
)
from workbench.engine.audio.noise import BUILT_IN_NOISES
from workbench.engine.storage.state import NewSound
from workbench.engine.study.experiments.axes import NONE
from workbench.engine.study.experiments.description import CLEAN
from workbench.engine.study.experiments.surroundings import Value
from workbench.engine.support.names import numbered
from workbench.engine.support.skipping import Skipped

_LONGEST_AXIS = 100  # an array of more numbers than this is a sound
_SOUND_AXES = ("room", "talker", "noise")


class ExperimentFiles:
    """An experiment reads its audio from files, so whatever is only in memory is written into `folder`."""

    def __init__(self, folder: Path, rate: object) -> None:
        self.skipped: list[Skipped] = []
        self._folder, self._rate, self._talker_count = folder, rate, 0
        self._noise_names = {CLEAN, *BUILT_IN_NOISES}

    def corpora(self, name: str, given: object) -> list[Path]:
        """The argument `name` as the paths of corpora. A dict becomes a manifest."""
        paths = []
        for number, each in enumerate(several(given), 1):
            if isinstance(each, Mapping):
                people = people_of(name, each, self._rate)
                self.skipped += people.skipped
                paths.append(self._folder / f"{name}-{number}.csv")
                write_manifest(people, paths[-1])
            else:
                paths.append(corpus_path(name, each))
        return paths

    def values(self, axis: str, given: Any) -> list[Value]:
        """Those of one axis of the grid, as the command would have them."""
        is_sound = is_pair(given) or (isinstance(given, np.ndarray) and given.size > _LONGEST_AXIS)
        return [self._value(axis, each) for each in ([given] if is_sound else several(given))]

    def _value(self, axis: str, given: Any) -> Value:
        if given is None:
            return NONE
        if isinstance(given, str) and given.startswith("~") and axis in _SOUND_AXES:
            return str(a_path(axis, given))
        if isinstance(given, np.generic | Real | str):
            plain: Value = np.asarray(given).item()
            return plain
        if is_path(given):
            return str(a_path(axis, given).absolute())
        if axis == "talker" and isinstance(given, Mapping):
            self._talker_count += 1
            return str(self.corpora(f"talkers{self._talker_count}", given)[0])
        if axis not in _SOUND_AXES:
            raise wrong(f"each value of {axis}", "a number or a text", given)
        return self._written(as_sound(audio_of(axis, given, self._rate)))

    def noise(self, given: Any) -> str:
        """One of the argument `noises`, as `--noise` would have it."""
        if given is None:
            return CLEAN
        if is_path(given):
            path = a_path("noises", given)
            return str(path if isinstance(given, str) else path.absolute())
        return self._written(as_sound(noise_of(given, self._rate)))

    def _written(self, sound: NewSound) -> str:
        name = next(each for each in numbered(sound.name) if each.lower() not in self._noise_names)
        self._noise_names.add(name.lower())  # the table calls a noise by its file's stem
        return str(write_sound(replace(sound, name=name), self._folder))
