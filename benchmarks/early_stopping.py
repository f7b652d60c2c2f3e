"""`python -m benchmarks.early_stopping`: what it costs to end an attempt at the microphone once it is sure.

30 training speakers enrol from one of their recordings. They and the other 70 then speak from their
second recording, clean and in training noises. Each attempt is judged among all 30, and among 5 of them.
"""

import os
from collections import defaultdict

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.corpus import ENCODER_COPY, clips, noises
from workbench.engine.audio.conditions import Condition
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.registry import default_method
from workbench.engine.speakers.setup import load_setup
from workbench.engine.speakers.stopping import EARLY_LOOKS_S, EARLY_MARGIN, StoppingRule, is_sure_early

SNRS_DB = (None, 15, 5, None)
"""One attempt of each person at each, from successive stretches of their speech."""
ROSTER_SIZES = (30, 5)
MARGINS = sorted({0.0, 1.0, 1.5, 2.0, 3.0, EARLY_MARGIN})
_STRETCH_SAMPLES = 8 * SAMPLE_RATE_HZ


def looks_at(speech, setup):
    """The seconds spoken and the samples, at each early look and at the rule's end. None without a voice."""
    rule = StoppingRule(setup)
    for stop in range(SAMPLE_RATE_HZ, len(speech) + 1, SAMPLE_RATE_HZ):
        rule.update(speech[:stop], None)
    if rule.stretch_s is None:
        return None
    start, spoken_s = round(rule.stretch_s[0] * SAMPLE_RATE_HZ), rule.stop_s - rule.onset_s
    times_s = [*(each for each in EARLY_LOOKS_S if each < spoken_s), spoken_s]
    return [(each, speech[start : round((rule.onset_s + each) * SAMPLE_RATE_HZ)]) for each in times_s]


def attempts(setup):
    """By method: for each attempt, the speaker if enrolled, and each look's seconds and result."""
    recordings = defaultdict(list)
    for speaker, samples in clips("development"):
        recordings[speaker].append(samples)
    random, sounds = np.random.default_rng(0), noises("train")
    members = random.permutation(sorted(recordings))[: ROSTER_SIZES[0]].tolist()
    everyone = enrol({name: recordings[name][:1] for name in members}, setup)
    rosters = [everyone.only(members[:size]) for size in ROSTER_SIZES]
    made = {method: [] for method in (default_method(), "adaptive")}
    for speaker, (_, tested) in recordings.items():
        for number, snr_db in enumerate(SNRS_DB):
            looks = looks_at(tested[number * _STRETCH_SAMPLES :][:_STRETCH_SAMPLES], setup)
            noise = str(random.choice(sorted(sounds)))
            condition = Condition() if snr_db is None else Condition(noise=noise, snr_db=snr_db, seed=number)
            analyses = [
                (time_s, setup.analyse(condition.apply(part, sounds))) for time_s, part in looks or ()
            ]
            for roster in rosters if looks else ():
                for method, own in made.items():
                    results = [(time_s, identify(each, roster, method=method)) for time_s, each in analyses]
                    own.append((speaker if speaker in roster.names else None, results))
    return made


def ending(results, margin):
    """The look that ends the attempt. With no margin, there is only the last."""
    sure = (look for look in results if margin is not None and is_sure_early(look[1], 0, margin))
    return next(sure, results[-1])


def report(method, made):
    members = [(speaker, results) for speaker, results in made if speaker]
    strangers = [results for speaker, results in made if not speaker]
    print(f"\n{method}: {len(strangers)} trials of strangers, and {len(members)} of members\n")
    print("| Early looks | Strangers named | Members named rightly | wrongly | Members speak for |")
    print("|---|--:|--:|--:|--:|")
    for margin in (None, *MARGINS):
        let_in = sum(ending(results, margin)[1].speaker is not None for results in strangers)
        ended = [(speaker, *ending(results, margin)) for speaker, results in members]
        right = sum(found.speaker == speaker for speaker, _, found in ended)
        wrong = sum(found.speaker not in (speaker, None) for speaker, _, found in ended)
        title = "none" if margin is None else f"stricter by {margin:g}{' (used)' * (margin == EARLY_MARGIN)}"
        print(f"| {title} | {let_in} | {right} | {wrong} | {np.mean([each[1] for each in ended]):.1f} s |")


if __name__ == "__main__":
    if ENCODER_COPY.exists():
        os.environ.setdefault("WORKBENCH_ENCODER", str(ENCODER_COPY))
    with threadpool_limits(1):
        for method, made in attempts(load_setup()).items():
            report(method, made)
