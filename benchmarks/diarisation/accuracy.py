"""Diarisation errors by pyannote.metrics, with overlap counted and 0.25 s forgiven around each boundary."""

import os
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate
from pyannote.metrics.identification import IdentificationErrorRate

from benchmarks.diarisation import meetings
from benchmarks.diarisation.peer import senko_on
from benchmarks.identification.conditions import noisy
from benchmarks.identification.trials import header, noises, percent, row, takes
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, duration_s
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.setup import load_setup
from workbench.engine.speakers.turns.diarisation import diarise
from workbench.engine.speakers.turns.turn import UNKNOWN, Turn, talking_times_s

MEETINGS = 30
COLLAR_S = 0.5  # pyannote counts both sides
COLUMNS = "Error, %", "Missed", "False alarm", "Confusion", "Worst meeting"


def without_encoder():
    return patch.dict(os.environ, WORKBENCH_ENCODER="", WORKBENCH_DATA=os.devnull)


def annotation(turns):
    made = Annotation()
    for track, turn in enumerate(turns):
        made[Segment(turn.start_s, turn.stop_s), track] = turn.speaker
    return made


def report(name, held, found, metric=DiarizationErrorRate, truths=None):
    measure = metric(collar=COLLAR_S, skip_overlap=False)
    rates = [
        measure(annotation(truth), annotation(turns), uem=Timeline([Segment(0, duration_s(each.samples))]))
        for each, truth, turns in zip(held, truths or [each.turns for each in held], found, strict=True)
    ]
    parts = [
        100 * measure[kind] / measure["total"] for kind in ("missed detection", "false alarm", "confusion")
    ]
    row(name, 100 * abs(measure), *parts, 100 * max(rates))


def simulated(manifest="same_session"):
    return list(meetings.series(meetings.voices_of(manifest), noises("eval"), MEETINGS, duration_s=90))


def beside_senko(title, held):
    header(title, *COLUMNS)
    found = [diarise(load_setup().analyse(each.samples), None).turns for each in held]
    report("ours", held, found)
    of_senko = senko_on(held)
    for kind in ("raw", "merged"):
        report(f"senko, {kind}", held, [[Turn(*turn) for turn in each["turns"][kind]] for each in of_senko])
    right = [
        len(talking_times_s(turns)) == len(talking_times_s(each.turns))
        for each, turns in zip(held, found, strict=True)
    ]
    print(f"\nThe number of voices is right in {sum(right)} of {len(held)}.")


def nobody_enrolled():
    beside_senko("Simulated meetings", simulated())


def real():
    beside_senko("Real meetings", list(meetings.real()))


def enrolled():
    """The first to speak is not enrolled. The one who is left out counts as any voice that has no name."""
    setup = load_setup()
    everyone = enrol(takes(), setup, method="fused")
    header("All but one enrolled", *COLUMNS)
    for manifest in ("same_session", "other_session"):
        held = simulated(manifest)
        rosters = [everyone.only(set(talking_times_s(each.turns)) - {each.turns[0].speaker}) for each in held]
        truths = [
            [
                turn if turn.speaker in roster.names else Turn(turn.start_s, turn.stop_s, UNKNOWN)
                for turn in each.turns
            ]
            for each, roster in zip(held, rosters, strict=True)
        ]
        for method, installed in (("fused", nullcontext()), ("adaptive", without_encoder())):
            with installed:
                found = [
                    _largest_other_as_unknown(
                        diarise(setup.analyse(each.samples), roster, method=method).turns
                    )
                    for each, roster in zip(held, rosters, strict=True)
                ]
            report(f"`{method}`, {manifest}", held, found, IdentificationErrorRate, truths)


def _largest_other_as_unknown(turns):
    largest = next(iter(talking_times_s(each for each in turns if not each.enrolled)), None)
    return [Turn(each.start_s, each.stop_s, UNKNOWN) if each.speaker == largest else each for each in turns]


def several_voices(count=42):
    """Half of the files are clean, and half in the evaluation noises at 0 to 15 dB. 30 are enrolled."""
    setup, random = load_setup(), np.random.default_rng(0)
    everyone = enrol(takes(), setup, method="fused")
    voices = {"member": meetings.voices_of("other_session"), "stranger": meetings.voices_of("strangers")}
    voices["member on the day"] = meetings.voices_of("same_session")
    kinds = {
        "two members, 4 s each": [("member", 4), ("member", 4)],
        "a stranger for 8 s, a member for 4 s": [("stranger", 8), ("member", 4)],
        "a member for 20 s, a stranger for 8 s": [("member", 20), ("stranger", 8)],
        "two strangers, 8 s each": [("stranger", 8), ("stranger", 8)],
        "one member, 8 s": [("member", 8)],
        "one member, 40 s": [("member", 40)],
        "one stranger, 30 s": [("stranger", 30)],
        "one member, 20 s, on the day of the enrolment": [("member on the day", 20)],
    }
    methods = "fused", "adaptive"
    header("File", *(f"`{method}`: {what}, %" for method in methods for what in ("several voices", "named")))
    for title, parts in kinds.items():
        outcomes = []
        for number in range(count):
            people = {group: random.permutation(list(own)).tolist() for group, own in voices.items()}
            samples = np.concatenate(
                [voices[group][people[group].pop()][: seconds * SAMPLE_RATE_HZ] for group, seconds in parts]
            )
            analysis = setup.analyse(
                noisy(samples, number // 2, random.uniform(0, 15)) if number % 2 else samples
            )
            found = [identify(analysis, everyone, method=method) for method in methods]
            outcomes.append([flag for each in found for flag in (bool(each.voices), bool(each.speaker))])
        row(title, *percent(outcomes))
