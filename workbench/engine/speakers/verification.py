"""Are two recordings of the same person?

One is enrolled, and the other identified against that roster of one. The back end takes members and
strangers to speak equally often, so its log odds are a log likelihood ratio.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.mel import passage_around
from workbench.engine.analysis.speech_detection import clarity
from workbench.engine.arrays import Floats
from workbench.engine.audio.writing import audio_digest
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.backend.store import find_backend
from workbench.engine.speakers.decision import identify, log_odds
from workbench.engine.speakers.enrolment import LEAST_ENROLLED_SPEECH_S, spoken_part
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.registry import method_named
from workbench.engine.speakers.roster import Roster, speaker_model
from workbench.engine.speakers.scorers.adaptive.features import find_band_limits
from workbench.engine.speakers.scorers.blockwise import spoken_blocks
from workbench.engine.speakers.scorers.protocol import Segment
from workbench.engine.speakers.setup import Setup, VoiceAnalysis
from workbench.engine.support.parallel import one_blas_thread
from workbench.engine.support.progress import Progress, ignore_progress, part_of, steps

Name = TypeVar("Name", bound=Hashable)

DECIDING_LOG_RATIO = 2.0  # about 7 to 1, either way
_LARGEST_RATIO_SAID = 1000  # the back end was fitted on too few trials to vouch for more


@dataclass(frozen=True)
class Verification:
    """Whether two recordings are of one person."""

    method: str
    decision: Literal["same", "different", "undecided"]
    log_likelihood_ratio: float
    """Natural log of how much likelier the pair is from one person than from two. 0 says nothing."""
    reason: Literal["too_little_speech", "too_close"] | None = None
    """Why it is undecided."""

    @property
    def sentence(self) -> str:
        """The answer in plain words."""
        if self.reason == "too_little_speech":
            return "Undecided: one of the recordings holds too little speech."
        ratio = math.exp(abs(self.log_likelihood_ratio))
        times = (
            f"over {_LARGEST_RATIO_SAID:,}"
            if ratio > _LARGEST_RATIO_SAID
            else f"about {float(f'{ratio:.2g}'):g}"
        )
        sources = "one person as from two" if self.log_likelihood_ratio > 0 else "two people as from one"
        opening = {"same": "Probably the same person", "different": "Probably two different people"}
        weight = f"these recordings are {times} times as likely to come from {sources}"
        return f"{opening.get(self.decision, 'Undecided')}: {weight}."


def verify(
    first: Floats,
    second: Floats,
    setup: Setup,
    *,
    method: str | Method | None = None,
    progress: Progress = ignore_progress,
) -> Verification:
    """For two mono float32 signals at 16 kHz. Their order does not matter."""
    return verify_pairs([(0, 1)], (first, second).__getitem__, setup, method=method, progress=progress)[0]


@one_blas_thread()
def verify_pairs(
    pairs: Sequence[tuple[Name, Name]],
    read: Callable[[Name], Floats],
    setup: Setup,
    *,
    method: str | Method | None = None,
    progress: Progress = ignore_progress,
) -> list[Verification]:
    """The answer for each pair, as `verify` would give it. Each recording is enrolled and embedded once.

    Args:
        pairs: Two names each, of any kind that `read` takes.
        read: Gives mono float32 samples at 16 kHz. It is called twice for each name, to bound the memory.
        setup: The parameters and trained models.
        method: Its name, or None for the default.
        progress: Hears the share that is done.
    """
    chosen = _checked(method_named(method), setup)
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    fitness = {name: _fitness(read(name), setup) for name, _ in steps(names, part_of(progress, 0, 0.1))}
    place = {name: number for number, name in enumerate(sorted(names, key=fitness.__getitem__, reverse=True))}
    in_order = [
        (first, second) if place[first] <= place[second] else (second, first) for first, second in pairs
    ]
    answers = dict(_answers(in_order, list(place), read, setup, chosen, part_of(progress, 0.1, 1)))
    return [answers[pair] for pair in in_order]


def _answers(
    pairs: Sequence[tuple[Name, Name]],
    names: Sequence[Name],
    read: Callable[[Name], Floats],
    setup: Setup,
    method: Method,
    progress: Progress,
) -> Iterator[tuple[tuple[Name, Name], Verification]]:
    """Each pair's first is enrolled, and comes no later among `names`. A model goes after its last trial."""
    tried_against: dict[Name, list[Name]] = {name: [] for name in names}
    trials_left = dict.fromkeys(names, 0)
    for enrolled, tested in dict.fromkeys(pairs):
        tried_against[tested].append(enrolled)
        trials_left[enrolled] += 1
    rosters: dict[Name, Roster | None] = {}
    for name, step in steps(names, progress):
        analysis = setup.analyse(read(name))
        if trials_left[name]:
            rosters[name] = _roster_of_one(spoken_part(analysis).reporting_to(part_of(step, 0, 0)), method)
        for enrolled, own_step in steps(tried_against[name], step):
            yield (enrolled, name), _judge(analysis, rosters[enrolled], method, own_step)
            trials_left[enrolled] -= 1
            if not trials_left[enrolled]:
                del rosters[enrolled]


def _fitness(samples: Floats, setup: Setup) -> tuple[float, str]:
    """How well a recording serves as the enrolment: clear, wide-band and long. Its digest settles a tie."""
    analysis = setup.analyse(samples)
    whole = Segment(analysis, analysis.frames)
    speech_s, blocks = _speech_s(whole), spoken_blocks(whole)
    if speech_s < LEAST_ENROLLED_SPEECH_S:
        return -math.inf, ""
    clearness = float(np.mean([clarity(analysis, block) for block in blocks]))
    is_narrow = bool(find_band_limits(passage_around(analysis, blocks[0]).log_powers))
    return clearness + 0.25 * math.log(speech_s) - 0.6 * is_narrow, audio_digest(samples)


def _roster_of_one(take: Segment, method: Method) -> Roster | None:
    if _speech_s(take) < LEAST_ENROLLED_SPEECH_S:
        return None
    return Roster(method, ("",), ({each.name: speaker_model(each, [take]) for each in method.scorers},))


def _speech_s(segment: Segment) -> float:
    return int(segment.speech.sum()) / FRAME_RATE_HZ


def _judge(
    analysis: VoiceAnalysis, roster: Roster | None, method: Method, progress: Progress
) -> Verification:
    probability = identify(analysis, roster, one_voice=True, progress=progress).confidence if roster else None
    if probability is None:
        return Verification(method.name, "undecided", 0.0, "too_little_speech")
    ratio = log_odds(probability)
    if abs(ratio) <= max(DECIDING_LOG_RATIO + analysis.parameters.decision.strictness, 0):
        return Verification(method.name, "undecided", ratio, "too_close")
    return Verification(method.name, "same" if ratio > 0 else "different", ratio)


def _checked(method: Method, setup: Setup) -> Method:
    if method.needs:
        raise WorkbenchError(
            f"The method '{method.name}' is an upper bound, and cannot compare two recordings."
        )
    if find_backend(method, setup.models) is None:
        raise WorkbenchError(
            f"The method '{method.name}' must be calibrated before it can compare recordings."
        )
    return method
