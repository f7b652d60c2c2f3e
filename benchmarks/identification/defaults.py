"""Both default methods and CAM++ alone, in every condition: errors, names, strangers and confidence."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.identification.conditions import CONDITIONS, heard
from benchmarks.identification.encoder import Peer
from benchmarks.identification.trials import clips, header, percent, row, subset, takes
from workbench.engine.analysis.speech_detection import speech_heard_s
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import LEAST_ENROLLED_SPEECH_S, enrol
from workbench.engine.speakers.registry import all_methods, default_method
from workbench.engine.speakers.setup import load_setup

SIZES = (1, 3, 12, 30, 100)
CONFIDENCE_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
MEASURES = {
    "error": lambda speaker, result: not result.ranking or result.ranking[0].speaker != speaker,
    "named rightly": lambda speaker, result: result.speaker == speaker,
    "named wrongly": lambda speaker, result: result.speaker not in (None, speaker),
    "too little speech": lambda speaker, result: result.decision == "too_little_speech",
}


def methods():
    return [name for name in ("fused", "neural", "adaptive") if name in all_methods()]


def hundred_people(through):
    """The 30, and then 70 audiobook readers of the background, who enrol with their 10 s."""
    setup, people = load_setup(), takes(through)
    for name, samples in clips("background"):
        analysis = setup.analyse(through(samples))
        if not name.startswith("so") and speech_heard_s(analysis, analysis.frames) >= LEAST_ENROLLED_SPEECH_S:
            people[name] = [analysis.signal]
        if len(people) == max(SIZES):
            break
    return people


def judge(setup, everyone, clips, sizes, peer=None):
    """(speaker, result) lists by method and size. Rosters under 30 are drawn anew for each clip."""
    random, found = np.random.default_rng(0), defaultdict(list)
    for speaker, samples in clips:
        analysis = setup.analyse(samples)
        for size in sizes:
            roster = subset(everyone, random.permutation(30)[:size] if size < 30 else range(size))
            for method in methods():
                result = identify(analysis, roster, method=method)
                found[method, size].append((speaker, replace(result, evidence=None)))
        if peer:
            found["peer"].append(peer.best(analysis) == speaker)
    return found


def calibration_gaps(members, strangers):
    """Mean confidence less the share that is right, and the expected calibration error, in points.

    Members and strangers count for half each, as the confidence assumes.
    """
    judged = np.array(
        [
            (result.confidence, result.ranking[0].speaker == speaker, 1 / len(own))
            for own in (members, strangers)
            for speaker, result in own
            if result.confidence is not None
        ]
    )
    said, right, weights = judged.T
    gaps = 100 * weights * (said - right) / weights.sum()
    return gaps.sum(), np.abs(np.bincount(np.digitize(said, CONFIDENCE_EDGES), gaps)).sum()


def conditions(chosen=tuple(CONDITIONS)):
    setup, enrolled, members, strangers = load_setup(), {}, {}, {}
    for name in chosen:
        through = CONDITIONS[name].enrolment
        if through not in enrolled:
            peer = Peer(setup, takes(through)) if "neural" in methods() else None
            enrolled[through] = enrol(hundred_people(through), setup, method=default_method()), peer
        everyone, peer = enrolled[through]
        members[name] = judge(setup, everyone, heard("other_session", name), [30], peer)
        strangers[name] = judge(setup, everyone, heard("strangers", name), SIZES)
    _print_members(members)
    header("Strangers named", "Enrolled", *chosen)
    for method in methods():
        for size in SIZES:
            named = [
                [bool(result.speaker) for _, result in each[method, size]] for each in strangers.values()
            ]
            row(f"`{method}`", str(size), *map(percent, named))
    header("Confidence, 30 enrolled", "Measure", *chosen)
    for method in methods():
        gaps = [calibration_gaps(members[name][method, 30], strangers[name][method, 30]) for name in chosen]
        for measure, values in zip(("said less right", "calibration error"), np.transpose(gaps), strict=True):
            row(f"`{method}`", measure, *values)


def _print_members(members):
    header("30 enrolled", "Measure", *members)
    if "neural" in methods():
        row("CAM++ alone", "error", *(100 - percent(each["peer"]) for each in members.values()))
    for measure, counts in MEASURES.items():
        for method in methods():
            shares = [percent([counts(*trial) for trial in each[method, 30]]) for each in members.values()]
            row(f"`{method}`", measure, *shares)


def short_enrolment():
    setup = load_setup()
    header("Enrolled with", "Method", "named rightly, same session", "strangers named")
    five_seconds = {name: [np.concatenate(own[:2])[:80_000]] for name, own in takes().items()}
    everyone = enrol(five_seconds, setup, method=default_method())
    members = judge(setup, everyone, clips("same_session")[::3], [30])
    strangers = judge(setup, everyone, clips("strangers")[::2], [30])
    for method in methods():
        named = percent([result.speaker == speaker for speaker, result in members[method, 30]])
        row(
            "5 s",
            f"`{method}`",
            named,
            percent([bool(result.speaker) for _, result in strangers[method, 30]]),
        )
