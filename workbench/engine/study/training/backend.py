"""Each method's back end, from simulated sittings of people whom its UBM has not heard."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.backend.model import Backend
from workbench.engine.speakers.backend.store import backend_name, calibrations
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.registry import is_built_in
from workbench.engine.speakers.scorers.cepstral import CepstralScorer
from workbench.engine.speakers.setup import Setup
from workbench.engine.study.training.another_day import on_another_day
from workbench.engine.study.training.backend_fit import StrangersNamed, fit_backend
from workbench.engine.study.training.background import Background
from workbench.engine.study.training.material import Material
from workbench.engine.study.training.simulated_trials import ScoredTrials, Sitting, hold_sitting
from workbench.engine.study.training.ubm import train_ubms
from workbench.engine.support.parallel import in_processes
from workbench.engine.support.progress import Progress, ignore_progress, part_of, steps

FOLDS = (0, 1)

_LARGE_SITTING_PEOPLE, _LARGE_SITTING_CLIPS = 105, 1
_BABBLE_VOICES, _BABBLE_VOICE_S = 40, 8
_FEWEST_TRIALS = 12
# Their weights drop so many frames that most clips count as brief, and they are no one's default.
_NAMED_BY_PAPERS = StrangersNamed(usually=0.02, in_brief_clips=0.01)

Trials = Mapping[str, ScoredTrials]
"""One sitting's, by the method's name."""


@dataclass(frozen=True)
class Effort:
    """How much is simulated for each fold of the speakers."""

    most_sittings: int
    voices_per_sitting: int
    """A smaller corpus gets fewer sittings: one for so many of the fold's voices."""
    people: int
    clips_each: int
    large_every: int = 0
    """Every so many sittings, one seats about a hundred."""
    only: str | None = None
    """The one method that these sittings are for, if not all."""


FOR_DEFAULTS = (
    Effort(most_sittings=12, voices_per_sitting=5, people=32, clips_each=6, large_every=12),
    # A room sways the adaptive scorer far more than the encoder, so it needs many more of them.
    Effort(most_sittings=44, voices_per_sitting=3, people=14, clips_each=6, only="adaptive"),
)
FOR_PAPERS = (  # they are slow to enrol
    Effort(most_sittings=8, voices_per_sitting=5, people=14, clips_each=5),
    Effort(most_sittings=2, voices_per_sitting=40, people=32, clips_each=4),
)
_FOR_OUTSIDERS = (Effort(most_sittings=24, voices_per_sitting=1, people=32, clips_each=5),)


def train_backends(
    methods: Sequence[Method], efforts: Sequence[Effort], material: Material, setup: Setup, progress: Progress
) -> None:
    """Half of the voices train UBMs for the other half to sit under, and then they change places."""
    trials = []
    for fold, step in steps(FOLDS, part_of(progress, 0, 0.95)):
        with held_out_setup(methods, material, fold, setup, part_of(step, 0, 0.05)) as held_out:
            trials += simulate(methods, efforts, material.fold(fold), held_out, part_of(step, 0.05, 1))
    for method, _ in steps(methods, part_of(progress, 0.95, 1)):
        setup.models.save(backend_name(method), fitted(method, trials, material.seed).to_arrays())


def calibrate(
    method: Method, material: Material, setup: Setup, *, progress: Progress = ignore_progress
) -> None:
    """Fit an outside method's back end, and keep it in the data folder."""
    if is_built_in(method) or method.calibrated_as:
        raise WorkbenchError(f"'{method.name}' has a built-in back end, which `workbench train` rebuilds.")
    trials = simulate([method], _FOR_OUTSIDERS, material, setup, progress)
    calibrations().save(backend_name(method), fitted(method, trials, material.seed).to_arrays())


@contextmanager
def held_out_setup(
    methods: Sequence[Method], material: Material, fold: int, setup: Setup, progress: Progress
) -> Iterator[Setup]:
    """`setup`, with UBMs that have heard no one of `fold`."""
    with tempfile.TemporaryDirectory() as scratch:
        held_out = replace(setup, models=setup.models.copy_to(Path(scratch)))
        train_ubms(methods, material.fold(1 - fold).background, held_out, progress)
        yield held_out


def simulate(
    methods: Sequence[Method], efforts: Sequence[Effort], material: Material, setup: Setup, progress: Progress
) -> list[Trials]:
    """Hold sittings of `material`'s people, on its `jobs` processes."""
    tasks = [
        (sitting, [each for each in methods if effort.only in (None, each.name)], setup)
        for effort in efforts
        for sitting in _plan_sittings(material, effort)
    ]
    trials: list[Trials] = []
    for scored in in_processes(hold_sitting, tasks, material.jobs):
        trials.append(scored)
        progress(len(trials) / len(tasks))
    return trials


def fitted(method: Method, trials: Sequence[Trials], seed: int) -> Backend:
    """The method's back end, from its part of these sittings."""
    sittings = [each[method.name] for each in trials if method.name in each]
    if sum(len(each.own) for each in sittings) < _FEWEST_TRIALS:
        raise WorkbenchError(f"The corpus holds too little usable speech to calibrate '{method.name}'.")
    if is_from_papers(method):  # like the papers, they take enrolment and test to share a session
        return fit_backend(sittings, seed, _NAMED_BY_PAPERS)
    random = np.random.default_rng(seed)
    return fit_backend([on_another_day(each, random) for each in sittings], seed)


def is_from_papers(method: Method) -> bool:
    """Whether it scores with the papers' mixtures or codebooks."""
    return isinstance(method.scorers[0], CepstralScorer)


def _plan_sittings(material: Material, effort: Effort) -> Iterator[Sitting]:
    """A sitting's people come from one corpus, within which voices and recordings are most alike."""
    everyone = material.long_voices
    random = np.random.default_rng([material.seed, effort.people, *next(iter(everyone)).encode()])
    corpora = [list(each) for each in material.corpora if len(each) > 1]
    shares = np.sqrt([sum(len(everyone[name]) for name in each) for each in corpora])
    count = min(max(len(everyone) // effort.voices_per_sitting, 2), effort.most_sittings)
    turns = np.searchsorted(np.cumsum(shares) / shares.sum(), (np.arange(count) + 0.5) / count)
    for number, corpus in enumerate(turns.tolist(), 1):
        names, people, clips_each = corpora[corpus], effort.people, effort.clips_each
        if effort.large_every and number % effort.large_every == 0:
            names, people, clips_each = list(everyone), _LARGE_SITTING_PEOPLE, _LARGE_SITTING_CLIPS
        seated = random.permutation(names)[:people].tolist()
        others = [
            everyone[name] for name in random.permutation(list(everyone)).tolist() if name not in seated
        ]
        voices = [everyone[name] for name in seated]
        babblers = Background(_for_babble(others, voices), material.noises)
        yield Sitting(voices, babblers, clips_each, int(random.integers(1 << 30)))


def _for_babble(others: Sequence[Floats], seated: Sequence[Floats]) -> list[Floats]:
    """A small corpus has too few voices to spare, so there the seated babble too, backwards."""
    talkers = [*others, *(voice[::-1] for voice in seated)][:_BABBLE_VOICES]
    return [voice[: _BABBLE_VOICE_S * SAMPLE_RATE_HZ] for voice in talkers]
