"""Simulated sittings: people enrol, speak again in random conditions, and are scored against everyone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.arrays import Flags, Floats
from workbench.engine.audio.conditions import Condition
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.backend.features import TrialFeatures, counted_speech_s, gather_features
from workbench.engine.speakers.enrolment import (
    LEAST_ENROLLED_SPEECH_S,
    spoken_part,
)
from workbench.engine.speakers.evidence import score_segment, weighted_segment
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.roster import Roster, speaker_model
from workbench.engine.speakers.scorers.protocol import Scores, Segment
from workbench.engine.speakers.setup import Setup
from workbench.engine.study.training.background import Background
from workbench.engine.study.training.made_up_sounds import log_uniform
from workbench.engine.study.training.rooms import random_microphone, random_room
from workbench.engine.study.training.simulation import random_babble, random_noise, through_random_line
from workbench.engine.study.training.variation import at_speed

Recording = Callable[[Floats], Floats]
"""What a room, a microphone or a line does to speech."""

_TESTED_SHARE = 0.4
_LONGEST_TESTED_S = 20
_SHORTEST_ENROLMENT_S = 3.0
_TWIN_SHARE = 0.06
_UNUSUAL_SHARE = 0.08


@dataclass(frozen=True)
class Sitting:
    """Who takes part. No voice of `background`, from which babbles are made, is among them."""

    voices: Sequence[Floats]
    background: Background
    clips_each: int
    seed: int


@dataclass(frozen=True)
class ScoredTrials:
    """One method's trials of a sitting, against all who enrolled in it."""

    own: Flags
    """(trials, people): the enrolments of the one who spoke. A few people enrol twice."""
    totals: Floats
    """(trials, scorers, people)."""
    features: TrialFeatures


def hold_sitting(sitting: Sitting, methods: Sequence[Method], setup: Setup) -> dict[str, ScoredTrials]:
    """By the method's name. A method that finds enough speech in no clip is left out."""
    random = np.random.default_rng(sitting.seed)
    scorers = list({scorer.name: scorer for method in methods for scorer in method.scorers}.values())
    people = list(_seat_people(sitting, random))
    owners, models = [], []
    for number, person in enumerate(people):
        for takes in person.enrolments:
            segments = [spoken_part(setup.analyse(take)) for take in takes]
            if sum(int(each.speech.sum()) for each in segments) >= LEAST_ENROLLED_SPEECH_S * FRAME_RATE_HZ:
                owners.append(number)
                models.append({scorer.name: speaker_model(scorer, segments) for scorer in scorers})
    roster = Roster(methods[0], tuple(map(str, range(len(owners)))), tuple(models))
    trials: dict[str, list[ScoredTrials]] = {}
    for number in dict.fromkeys(owners):
        for _ in range(sitting.clips_each):
            analysis = setup.analyse(_test_clip(people[number], sitting.background, random))
            own = np.array([owners]) == number
            for name, trial in _score_clip(Segment(analysis, analysis.frames), own, roster, methods):
                trials.setdefault(name, []).append(trial)
    return {name: _joined(own_trials) for name, own_trials in trials.items()}


def _score_clip(
    whole: Segment, own: Flags, roster: Roster, methods: Sequence[Method]
) -> Iterator[tuple[str, ScoredTrials]]:
    everyone = np.arange(len(roster.names))
    known: dict[object, Scores] = {}  # methods that share a scorer and its weights share the work
    for method in methods:
        segment = weighted_segment(whole, roster, method)
        if not counted_speech_s(segment, method):
            continue
        for scorer in method.scorers:
            if (scorer.name, method.weigh) not in known:
                (scores,) = score_segment(segment, roster, replace(method, scorers=(scorer,)))
                known[scorer.name, method.weigh] = _described_once(scores)
        scored = [known[scorer.name, method.weigh] for scorer in method.scorers]
        totals = np.array([[each.totals for each in scored]])
        yield (
            method.name,
            ScoredTrials(own, totals, gather_features(segment, method, scored, everyone)),
        )


def _described_once(scores: Scores) -> Scores:
    features = scores.features_of(np.arange(len(scores.totals)))
    return replace(scores, describe=lambda everyone: features)


def _joined(trials: Sequence[ScoredTrials]) -> ScoredTrials:
    return ScoredTrials(
        np.concatenate([each.own for each in trials]),
        np.concatenate([each.totals for each in trials]),
        TrialFeatures.joined([each.features for each in trials]),
    )


@dataclass(frozen=True)
class _Person:
    enrolments: list[list[Floats]]
    """The takes of each name that they enrol under."""
    to_test: Floats
    """Other speech, before any room or microphone."""
    seat: Recording
    """The room and microphone that they enrolled in."""
    line: Recording | None
    """A line that everyone in the sitting is heard through."""


def _seat_people(sitting: Sitting, random: np.random.Generator) -> Iterator[_Person]:
    """Half of the sittings share a microphone or a room, which makes everyone sound more alike."""
    shared = _random_seat(random, room_share=0.55, microphone_share=0.45) if random.random() < 0.45 else None
    line = _fixed_line(random) if random.random() < 0.08 else None
    speed_spread_octaves = 0.0 if random.random() < 0.6 else 0.07  # makes a uniform corpus more diverse
    # People unlike any that the UBM has heard, such as children, all sound alike to it.
    unusual_octaves = random.choice((-1, 1)) * random.uniform(0.12, 0.25) * (random.random() < _UNUSUAL_SHARE)
    enrolled_s = np.inf if random.random() < 0.65 else log_uniform(4, 30, random)
    take_s = log_uniform(4, 40, random)
    noise_share = 0.7 if random.random() < 0.15 else 0.03
    for voice in sitting.voices:
        voice = at_speed(voice, random.normal(unusual_octaves, speed_spread_octaves))
        seat = shared or _random_seat(random, room_share=0.08, microphone_share=0.2)
        to_enrol, to_test = _split(voice, enrolled_s * random.uniform(0.7, 1.4), random)
        heard = seat(to_enrol)
        if random.random() < noise_share:
            noise = random_noise(sitting.background, len(heard), random)
            heard = _mixed(heard, noise, random.uniform(12, 30))
        if own_line := line or (_fixed_line(random) if random.random() < 0.04 else None):
            heard = own_line(heard)
        twice = random.random() < _TWIN_SHARE and len(heard) > 2 * _SHORTEST_ENROLMENT_S * SAMPLE_RATE_HZ
        enrolments = [_as_takes(part, take_s) for part in np.array_split(heard, 2 if twice else 1)]
        yield _Person(enrolments, to_test, seat, line)


def _test_clip(person: _Person, background: Background, random: np.random.Generator) -> Floats:
    """The corpus has one session for each person, so many clips are made to sound like another day's."""
    kind = random.random()
    duration_s = (
        log_uniform(0.8, 3, random) if kind < 0.3 else 4 if kind < 0.86 else log_uniform(5, 18, random)
    )
    length = min(round(duration_s * SAMPLE_RATE_HZ), len(person.to_test))
    clip = person.to_test[random.integers(len(person.to_test) - length + 1) :][:length]
    if random.random() < 0.4:
        clip = at_speed(clip, random.normal(0, 0.015))
    if random.random() < 0.22:
        clip = random_room(random).record(clip)
    else:
        clip = person.seat(clip)
        if random.random() < 0.2:
            clip = random_microphone(random).record(clip)
    kind = random.random()
    if kind < 0.15:  # a loud crowd is where the encoder fails, and the scorers' shares matter most
        crowd = random_babble(background.voices, len(clip), random, fewest=6)
        clip = _mixed(clip, crowd, random.uniform(-4, 3))
    elif kind < 0.76:
        snr_db = random.uniform(-3, 5) if kind < 0.43 else random.uniform(5, 25)
        clip = _mixed(clip, random_noise(background, len(clip), random), snr_db)
    if person.line:
        return person.line(clip)
    return through_random_line(clip, random) if random.random() < 0.22 else clip


def _split(voice: Floats, enrolled_s: float, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Speech to enrol and speech to test, from opposite ends."""
    tested = min(round(_TESTED_SHARE * len(voice)), _LONGEST_TESTED_S * SAMPLE_RATE_HZ)
    enrolled = round(min(max(enrolled_s, _SHORTEST_ENROLMENT_S) * SAMPLE_RATE_HZ, len(voice) - tested))
    if random.random() < 0.5:
        return voice[:enrolled], voice[-tested:]
    return voice[-enrolled:], voice[:tested]


def _as_takes(samples: Floats, take_s: float) -> list[Floats]:
    return np.array_split(samples, max(round(len(samples) / SAMPLE_RATE_HZ / take_s), 1))


def _random_seat(random: np.random.Generator, *, room_share: float, microphone_share: float) -> Recording:
    kind = random.random()
    if kind < room_share:
        return random_room(random).record
    if kind < room_share + microphone_share:
        return random_microphone(random).record
    return lambda samples: samples


def _fixed_line(random: np.random.Generator) -> Recording:
    seed = int(random.integers(1 << 30))
    return lambda samples: through_random_line(samples, np.random.default_rng(seed))


def _mixed(speech: Floats, noise: Floats, snr_db: float) -> Floats:
    if not speech.std():
        return speech
    return Condition(noise="simulated", snr_db=snr_db).apply(speech, {"simulated": noise})[:]
