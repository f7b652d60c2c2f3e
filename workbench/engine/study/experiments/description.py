"""All that an experiment's numbers depend on, as plain frozen values."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from workbench import __version__
from workbench.engine.analysis.pipeline import ANALYSIS_VERSION
from workbench.engine.audio.conditions import Condition
from workbench.engine.audio.utterances import Excerpt, Utterance, file_of
from workbench.engine.speakers.backend.store import method_digest
from workbench.engine.speakers.registry import all_methods, method_named
from workbench.engine.speakers.setup import Setup, all_declarations, load_setup
from workbench.engine.study.experiments.surroundings import Frozen, NamedSound, Surroundings, Value
from workbench.engine.support.digests import digest_of
from workbench.engine.support.skipping import Skipped

CLEAN = "clean"
AXIS_HEADINGS = {
    "noise": "Noise",
    "snr_db": "SNR (dB)",
    "room": "Room (s)",
    "distance_m": "Distance (m)",
    "talker": "Second talker",
    "tir_db": "TIR (dB)",
    "codec": "Codec",
}
"""By the column's name. A parameter's heading is its name."""
_TRIALS_VERSION = 2  # raise it whenever the same scores would give other trials: a new decision rule, say

Labelling = Literal["two-speaker", "whole-roster"]
"""Whom Iyer et al.'s Eq. 1 sets a frame against: one rival, or everyone enrolled."""


class Clip(Frozen):
    """An utterance that has been read, and its part in an experiment."""

    path: Path
    speaker: str
    digest: str
    """Of the utterance's samples at the analysis rate."""
    start_s: float | None = None
    """With `end_s` and `channel`, as in an `Excerpt`. None stands for the whole file."""
    end_s: float | None = None
    channel: int | None = None
    first_s: float | None = None
    """Only this much of it is heard."""
    rivals: tuple[str, ...] = ()
    """In a paired condition, it is tried once against each of these."""

    @classmethod
    def of(cls, utterance: Utterance, speaker: str, digest: str) -> Self:
        """With an absolute path, so that the experiment can be run from anywhere."""
        place: dict[str, Any] = asdict(utterance) if isinstance(utterance, Excerpt) else {}
        return cls(**{**place, "path": file_of(utterance).absolute()}, speaker=speaker, digest=digest)

    @property
    def utterance(self) -> Utterance:
        """What to read."""
        if self.start_s is None:
            return self.path
        return Excerpt(self.path, self.start_s, self.end_s, self.channel)


class CellPlan(Frozen):
    """One cell of the table: a method, and the condition that it is tried in."""

    method: str
    noise: NamedSound | None = None
    snr_db: float | None = None
    surroundings: Surroundings = Surroundings()
    changes: Mapping[str, Value] = {}
    """The values of the parameters that the experiment sweeps."""
    label: str = ""
    """What a paper calls it."""
    paired: bool = False
    """Each trial enrols just the speaker and one rival."""
    labelling: Labelling | None = None
    """The usable-speech classifiers are the experiment's own, trained on labels of this kind."""
    published: Mapping[str, float] = {}
    """A paper's values, from its own data, by the name of our column."""

    @property
    def published_error_percent(self) -> float | None:
        """The paper's error for this cell, whether it gave that or the share that was correct."""
        correct = self.published.get("correct_percent")
        return self.published.get("error_percent") if correct is None else 100 - correct

    @property
    def noise_name(self) -> str:
        """As the table has it: "clean" where there is no noise."""
        return self.noise.name if self.noise else CLEAN

    @property
    def axes(self) -> dict[str, Value]:
        """Its place on each axis of the grid that applies to it, by the column's name."""
        axes: dict[str, Value] = (
            {"noise": self.noise.name, "snr_db": self.snr_db or 0.0} if self.noise else {}
        )
        return {**axes, **self.surroundings.columns, **self.changes}

    @property
    def hearing(self) -> tuple[NamedSound | None, float | None, Surroundings]:
        """Cells with the same one hear the same sound."""
        return self.noise, self.snr_db, self.surroundings

    @property
    def system(self) -> str:
        """What a plot's legend lists: the paper's name for the cell, the method and the swept parameters."""
        return self.system_text()

    @property
    def title(self) -> str:
        """Such as "gmm, pink at 0 dB"."""
        return f"{self.system}, {self.heard_text()}"

    def condition_fields(self, sounds_by: Literal["name", "digest"]) -> dict[str, Any]:
        """Those of its `Condition`, all but the seed."""
        noise = {"noise": getattr(self.noise, sounds_by), "snr_db": self.snr_db} if self.noise else {}
        return {**noise, **self.surroundings.as_fields(sounds_by)}

    def system_text(self, leaving_out: str = "") -> str:
        """As `system`, without one parameter."""
        changes = [
            f"{name}={value_text(value)}" for name, value in self.changes.items() if name != leaving_out
        ]
        return ", ".join([f"{self.label} {self.method}".strip(), *changes])

    def heard_text(self, leaving_out: str = "") -> str:
        """Such as "room of 0.4 s at 1 m, pink at 0 dB", or "clean". `leaving_out` names an axis."""
        condition = Condition(**self.condition_fields("name"))
        return condition.described(leaving_out="room_s" if leaving_out == "room" else leaving_out) or CLEAN


def axis_names(plans: Sequence[CellPlan]) -> list[str]:
    """The axes that apply to any of these cells: the condition's in the order of a table, then parameters."""
    used = dict.fromkeys(name for each in plans for name in each.axes)
    return [name for name in {**AXIS_HEADINGS, **used} if name in used]


def added_axes(plans: Sequence[CellPlan]) -> list[str]:
    """As `axis_names`, without the noise and the SNR, which every table has."""
    return [name for name in axis_names(plans) if name not in ("noise", "snr_db")]


def value_text(value: Value | None) -> str:
    """A place on an axis, as `--sweep` would take it. It is empty where the axis does not apply."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


class Provenance(Frozen):
    """What an installation makes of a preset and its changes."""

    version: str
    code_digest: str
    """Of the versions that the analysis and the trials declare."""
    models_digest: str
    parameters: Mapping[str, Value]

    @classmethod
    def of(cls, setup: Setup) -> Self:
        """This installation's versions, with the parameters and the models of `setup`."""
        groups: dict[str, Any] = setup.parameters.model_dump()
        return cls(
            version=__version__,
            code_digest=digest_of(ANALYSIS_VERSION, _TRIALS_VERSION),
            models_digest=setup.models.digest,
            parameters={name: groups[each.group][each.field] for name, each in all_declarations().items()},
        )


class Experiment(Frozen):
    """Who enrols, what is tested in which cells, and all else that the numbers depend on."""

    protocol: str | None
    enrolment: tuple[Clip, ...]
    tests: tuple[Clip, ...]
    strangers: tuple[Clip, ...] = ()
    classifier_training: tuple[Clip, ...] = ()
    talkers: Mapping[str, tuple[Clip, ...]] = {}
    """The speech that second talkers are drawn from, by its source."""
    conditions: tuple[CellPlan, ...]
    """The plan of each cell. Result files have it under this name, though a cell also has a method."""
    seed: int
    preset: str
    changes: Mapping[str, Value]
    models_folder: Path | None
    provenance: Provenance
    method_digests: Mapping[str, str] = {}
    """By the method's name: of its declared versions, and of its calibration if it is an outside one."""
    sources: tuple[Path, ...] = ()
    """The manifests and folders that it was read from."""
    corpora: Mapping[str, tuple[Path, ...]] = {}
    """Those that were asked for, by the field of `Request` that named them."""
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()

    def to_json(self) -> str:
        """The text that a result file keeps."""
        return json.dumps(self.model_dump(), default=str, indent=1)

    def load_setup(self) -> Setup:
        """Its preset, changes and models, as this installation has them."""
        return load_setup(self.preset, self.changes, models_folder=self.models_folder)

    def as_run_here(self) -> "Experiment":
        """With this installation's provenance, and the recorded values of any defaults that have moved."""
        present = Provenance.of(self.load_setup()).parameters
        moved = {
            name: value
            for name, value in self.provenance.parameters.items()
            if present.get(name, value) != value
        }
        changes = {**self.changes, **moved}
        provenance = Provenance.of(load_setup(self.preset, changes, models_folder=self.models_folder))
        here = {"changes": changes, "provenance": provenance, "method_digests": digests_of(self.conditions)}
        return Experiment(**{**dict(self), **here})

    def tuned(self, changes: Mapping[str, Value]) -> "Experiment":
        """The same experiment with these parameters in force: a cell's `changes`."""
        if all(self.provenance.parameters.get(name) == value for name, value in changes.items()):
            return self
        key = tuple(changes.items())
        if key not in self._tunings:
            provenance = self.provenance.model_copy(
                update={"parameters": {**self.provenance.parameters, **changes}}
            )
            tuned = {"changes": {**self.changes, **changes}, "provenance": provenance}
            self._tunings[key] = Experiment(**{**dict(self), **tuned})
        return self._tunings[key]

    @cached_property
    def _tunings(self) -> dict[object, "Experiment"]:
        return {}

    @cached_property
    def takes(self) -> dict[str, list[Clip]]:
        """The clips to enrol, by speaker."""
        takes: dict[str, list[Clip]] = {}
        for clip in self.enrolment:
            takes.setdefault(clip.speaker, []).append(clip)
        return takes

    @cached_property
    def probes(self) -> tuple[Clip, ...]:
        """The tests and then the strangers. A trial names its clip by its place here."""
        return self.tests + self.strangers

    def rivals_in(self, plan: CellPlan, probe: int) -> tuple[str, ...]:
        """One for each trial of this probe, where "" stands for the whole roster."""
        if probe >= len(self.tests) and plan.method in self._oracles:
            return ()  # a stranger has no model to be true to
        return self.probes[probe].rivals if plan.paired else ("",)

    @cached_property
    def _oracles(self) -> set[str]:
        """The methods that are told who speaks. A result opens without the package of its method."""
        return {name for name, method in all_methods().items() if method.needs == "true_speaker"}

    def trial_count(self, plan: CellPlan) -> int:
        """The trials that this cell has once it is finished."""
        return sum(len(self.rivals_in(plan, probe)) for probe in range(len(self.probes)))

    def roster_names(self, speaker: str, rival: str) -> tuple[str, ...]:
        """Who is enrolled in a trial: `speaker` and `rival`, or everyone where `rival` is ""."""
        return tuple(name for name in self.takes if not rival or name in (speaker, rival))

    def heard_in(self, plan: CellPlan, clip: Clip) -> Condition:
        """The condition of one clip's trials in a cell. It names each sound by its digest."""
        return Condition(**plan.condition_fields("digest"), seed=self.noise_seed(clip, plan.noise))

    def noise_seed(self, clip: Clip, noise: NamedSound | None) -> int:
        """From content alone, so that no order, worker or other cell can move it."""
        return int(digest_of(self.seed, clip.digest, noise and noise.digest), 16) % (1 << 31)

    @cached_property
    def enrolment_key(self) -> str:
        """Equal keys give equal speaker models."""
        return digest_of(self.provenance.model_dump(), _contents(self.enrolment))

    @cached_property
    def material_key(self) -> str:
        """Equal keys give equal speaker models, clips and excerpts of noise."""
        clips = map(_contents, (self.tests, self.strangers, self.classifier_training))
        return digest_of(self.enrolment_key, self.seed, *clips)

    def cell_key(self, plan: CellPlan) -> str:
        """Equal keys give equal trials, so a finished cell outlives a change to the rest of the grid."""
        heard: tuple[object, ...] = (plan.noise.digest if plan.noise else None, plan.snr_db)
        heard += tuple(plan.surroundings.as_fields("digest").items())
        method = self.method_digests.get(plan.method, plan.method)
        material_key = self.tuned(plan.changes).material_key
        digest = digest_of(material_key, method, heard, plan.paired, plan.labelling)
        return digest[:24]

    def classifiers_key(self, plan: CellPlan) -> str:
        """Cells with equal keys train equal usable-speech classifiers: they differ only in their method."""
        return self.cell_key(plan.model_copy(update={"method": ""}))

    def with_same_trials(self, plan: CellPlan) -> list[CellPlan]:
        """The cells that hear the same sound with the same rosters and labels, this one among them."""
        return self._by_trials[plan.hearing, plan.paired, plan.labelling]

    @cached_property
    def _by_trials(self) -> dict[object, list[CellPlan]]:
        cells: dict[object, list[CellPlan]] = {}
        for each in self.conditions:
            cells.setdefault((each.hearing, each.paired, each.labelling), []).append(each)
        return cells

    def inputs(self) -> Iterator[Path]:
        """Every file and folder that it reads, which no export may replace."""
        yield from self.sources
        yield from (clip.path for clip in (*self.enrolment, *self.probes, *self.classifier_training))
        yield from (clip.path for clips in self.talkers.values() for clip in clips)
        yield from (Path(sound.source) for each in self.conditions for sound in each.surroundings.sounds)
        yield from (Path(each.noise.source) for each in self.conditions if each.noise)


def digests_of(plans: Sequence[CellPlan]) -> dict[str, str]:
    """An experiment's `method_digests`, as this installation has them."""
    return {each.method: method_digest(method_named(each.method)) for each in plans}


def _contents(clips: tuple[Clip, ...]) -> list[object]:
    return [(clip.speaker, clip.digest, clip.first_s, clip.rivals) for clip in clips]
