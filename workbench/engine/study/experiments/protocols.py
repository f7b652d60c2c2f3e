"""The papers' own experiments, on any corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, get_args

from workbench.engine.errors import WorkbenchError
from workbench.engine.study.experiments.description import CellPlan, Clip, Labelling
from workbench.engine.study.experiments.splits import Person, Shape, shuffled
from workbench.engine.study.experiments.surroundings import NamedSound

_FIGURE_4_CLIP_S = 2.0


class Hearing(NamedTuple):
    """A noise at an SNR. Both are None for clean speech."""

    noise: NamedSound | None
    snr_db: float | None


CLEAN_HEARING = Hearing(None, None)


class Design(NamedTuple):
    """What a protocol makes of a split corpus: the clips to test, the cells, and any clips to train on."""

    tests: list[Clip]
    conditions: list[CellPlan]
    classifier_training: Sequence[Clip] = ()


@dataclass(frozen=True)
class Protocol:
    """One of the papers' experiments, to be repeated on any corpus."""

    name: str
    title: str
    published_on: str
    shape: Shape
    design: Callable[[Sequence[Person], Sequence[Hearing], int], Design]
    """From the people, what they are heard in, and the seed."""
    columns: tuple[str, ...]
    """Those of a `Cell` that the paper's table corresponds to."""
    fallback_noise: str | None = None
    baseline: str | None = None
    """The method that the others are compared with, if it is not the first."""

    @property
    def summary(self) -> str:
        """What it needs and does, in two sentences for the window's form."""
        shape = self.shape
        split = f"{shape.speakers} speakers, {shape.takes} utterances each to enrol and {shape.tests} to test"
        heard = "The paper has party noise at 0 dB." if self.fallback_noise else "The paper has clean speech."
        return f"Splits a corpus as the paper does, as far as it reaches: {split}. {heard}"


def _table_3(people: Sequence[Person], hearings: Sequence[Hearing], seed: int) -> Design:
    in_noise = {
        "(i)": ("harmonic-weighted", 10.7),
        "(ii)": ("harmonic", 26.5),
        "(iii)": ("gmm", 18.9),
        "(iv)": ("harmonic-clean-f0", 5.1),
    }
    plans = [
        CellPlan(
            label=label,
            method=method,
            noise=noise,
            snr_db=snr_db,
            published={"error_percent": error_percent} if snr_db == 0 else {},
        )
        for noise, snr_db in hearings
        if noise
        for label, (method, error_percent) in in_noise.items()
    ]
    plans.append(CellPlan(label="(v)", method="gmm", published={"error_percent": 1.5}))
    return Design([clip for person in people for clip in person.tests], plans)


def _figure_4(people: Sequence[Person], hearings: Sequence[Hearing], seed: int) -> Design:
    """The paper's 384 trials, read as 24 speakers × 8 utterances × a woman and a man as the rival."""
    tests = []
    for person in people:
        sexes = {other.name: other.sex for other in people if other is not person}
        others = shuffled(sexes, seed, person.name)
        second = next((name for name in others if sexes[name] != sexes[others[0]]), others[-1])
        heard = {"rivals": tuple(dict.fromkeys((others[0], second))), "first_s": _FIGURE_4_CLIP_S}
        tests += [clip.model_copy(update=heard) for clip in person.tests]
    published = {
        "vq": {"correct_percent": 94.0, "used_s": 2.0},
        "vq-oracle": {"correct_percent": 100.0, "used_s": 1.4},
    }
    plans = [
        CellPlan(method=method, noise=noise, snr_db=snr_db, paired=True, published={} if noise else values)
        for noise, snr_db in hearings
        for method, values in published.items()
    ]
    return Design(tests, plans)


def _with_classifiers(
    published: dict[str, dict[str, float]], people: Sequence[Person], hearings: Sequence[Hearing], seed: int
) -> Design:
    """Three quarters of the speakers train the classifiers, and the rest test them."""
    held_out = _held_out(people)
    return _classifier_design(published, people[:-held_out], people[-held_out:], hearings)


def _table_1_on_same_speakers(people: Sequence[Person], hearings: Sequence[Hearing], seed: int) -> Design:
    """The speakers who test the classifiers also train them, with the first half of their utterances."""
    testers = [each for each in people[-_held_out(people) :] if len(each.tests) > 1]
    if len(testers) < 2:
        raise WorkbenchError("This protocol needs speakers with two utterances besides those that enrol.")
    first_halves = [replace(each, tests=each.tests[: len(each.tests) // 2]) for each in testers]
    second_halves = [replace(each, tests=each.tests[len(each.tests) // 2 :]) for each in testers]
    return _classifier_design(_TABLE_1, first_halves, second_halves, hearings)


def _held_out(people: Sequence[Person]) -> int:
    return max(len(people) // 4, 2)


def _classifier_design(
    published: dict[str, dict[str, float]],
    trainers: Sequence[Person],
    testers: Sequence[Person],
    hearings: Sequence[Hearing],
) -> Design:
    tests = [
        clip.model_copy(update={"rivals": tuple(other.name for other in testers if other is not person)})
        for person in testers
        for clip in person.tests
    ]
    plans = [
        CellPlan(
            label=labelling,
            method=method,
            noise=noise,
            snr_db=snr_db,
            paired=labelling == "two-speaker",
            labelling=labelling,
            published={} if noise else values,
        )
        for noise, snr_db in hearings
        for labelling in get_args(Labelling)
        for method, values in published.items()
    ]
    return Design(tests, plans, [clip for person in trainers for clip in person.tests])


_TABLE_1 = {
    "vq-knn": {"usable_hit_percent": 77.64, "unusable_hit_percent": 67.99},
    "vq-tree": {"usable_hit_percent": 67.99, "unusable_hit_percent": 56.59},
}
_TABLE_1_COLUMNS = ("usable_percent", "usable_hit_percent", "unusable_hit_percent")
_SECTION_5_1 = {
    "vq": {"correct_percent": 94.0},
    "vq-knn": {"correct_percent": 97.0},
    "vq-tree": {"correct_percent": 95.0},
}
_SECTION_5_SHAPE = Shape(speakers=48, takes=4, tests=6, fewest_speakers=4)

PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol(
            "fujihara-table3",
            "Fujihara et al. 2006, Table 3",
            "ASJ-JNAS speech in the authors' party noise",
            Shape(speakers=30, takes=10, tests=40),
            _table_3,
            ("error_percent", "difference_percent"),
            fallback_noise="pink",
            baseline="gmm",
        ),
        Protocol(
            "iyer-table1",
            "Iyer et al. 2004, Table 1",
            "TIMIT",
            _SECTION_5_SHAPE,
            partial(_with_classifiers, _TABLE_1),
            _TABLE_1_COLUMNS,
        ),
        Protocol(
            "iyer-table1-same-speakers",
            "Iyer et al. 2004, Table 1, same speakers",
            "TIMIT",
            _SECTION_5_SHAPE,
            _table_1_on_same_speakers,
            _TABLE_1_COLUMNS,
        ),
        Protocol(
            "iyer-figure4",
            "Iyer et al. 2004, Figure 4",
            "TIMIT",
            Shape(speakers=24, takes=2, tests=8),
            _figure_4,
            ("correct_percent", "used_s", "p1", "p1_sd", "p2_s"),
        ),
        Protocol(
            "iyer-section5.1",
            "Iyer et al. 2004, section 5.1",
            "TIMIT",
            _SECTION_5_SHAPE,
            partial(_with_classifiers, _SECTION_5_1),
            ("correct_percent", "difference_percent", "used_s", "p1", "p2_s"),
        ),
    )
}


def protocol_named(name: str) -> Protocol:
    """One of `PROTOCOLS`, or a `WorkbenchError` that lists them."""
    if name not in PROTOCOLS:
        raise WorkbenchError(f"There is no protocol '{name}'. Choose from {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[name]
