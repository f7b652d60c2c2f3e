"""The usable labels of the `default` preset on real speech and noise: `python -m benchmarks.usable`."""

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.identification.conditions import noisy
from benchmarks.identification.trials import clips, header, noises, percent, rosters, row
from workbench.engine.analysis.spectrum import levels_db
from workbench.engine.audio.noise import GENERATED_NOISES, generated_noise
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.scorers.vq import VQ
from workbench.engine.speakers.setup import load_setup
from workbench.engine.speakers.usable_frames import usable_on_roster

CLASSIFIERS = ("k-NN", "tree", "roster (ours)")
SNRS_DB = {"clean": None, "10 dB": 10, "0 dB": 0}
PAUSE_DB = -35
"""A pause is a frame whose clean speech is this far under the clip's 95th percentile."""


def votes(analysis, roster):
    frames = analysis.frames
    return (
        analysis.usable_knn(frames),
        analysis.usable_tree(frames),
        usable_on_roster(analysis, roster, frames),
    )


def on_speech(setup, roster, snr_db):
    """The error on all frames, and for each classifier its error, area, usable share and share in pauses."""
    wrong, truths, pauses, shares = [], [], [], []
    for number, (speaker, clean) in enumerate(clips("same_session")):
        analysis = setup.analyse(clean if snr_db is None else noisy(clean, number, snr_db))
        scores = VQ.score_block(analysis, analysis.frames, roster.models_for(VQ))
        own, found = roster.names.index(speaker), votes(analysis, roster)
        kept = [analysis.audible(analysis.frames), *(each.usable for each in found)]
        wrong.append([not each.any() or scores[each].mean(axis=0).argmax() != own for each in kept])
        clean_db = levels_db(clean, analysis.frames)
        pauses.append(clean_db < np.percentile(clean_db, 95) + PAUSE_DB)
        truths.append(scores.argmax(axis=1) == own)
        shares.append(np.column_stack([each.share for each in found]))
    truth, in_pause, share = map(np.concatenate, (truths, pauses, shares))
    usable, errors = share > setup.parameters.usable.threshold, percent(wrong)
    areas = [f"{roc_auc_score(truth, each):.2f}" for each in share.T]
    return errors[0], list(zip(errors[1:], areas, percent(usable), percent(usable[in_pause]), strict=True))


def main():
    setup = load_setup()
    roster = rosters(setup, ["vq"])["vq"]
    header("Speech", "Frames", "Error of `vq` %", "Area under ROC", "Usable %", "Usable in pauses %")
    for condition, snr_db in SNRS_DB.items():
        on_all_frames, by_classifier = on_speech(setup, roster, snr_db)
        row(condition, "all", on_all_frames, "", "", "")
        for name, cells in zip(CLASSIFIERS, by_classifier, strict=True):
            row(condition, name, *cells)

    alone = noises("eval") | {name: generated_noise(name) for name in GENERATED_NOISES}
    analyses = (setup.analyse(noise[: 60 * SAMPLE_RATE_HZ]) for noise in alone.values())
    usable = np.array([[percent(each.usable) for each in votes(analysis, roster)] for analysis in analyses])
    header("Usable in noise alone, %", *alone)
    for name, cells in zip(CLASSIFIERS, usable.T, strict=True):
        row(name, *cells)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
