"""The usable labels on real sound: `python -m benchmarks.usable [lanes] [excerpts] [overlap]`."""

import sys

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.identification.conditions import noisy
from benchmarks.identification.trials import clips, header, noises, percent, rosters, row
from workbench.engine.analysis.spectrum import levels_db
from workbench.engine.analysis.usable import usable_truth, vote_usable
from workbench.engine.audio.noise import BUILT_IN_NOISES, generated_noise
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.enrolment import enrol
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


def on_speech(setup, roster, snr_db, first_excerpt=0):
    """The error on all frames, and for each classifier its error, area, usable share and share in pauses."""
    wrong, truths, pauses, shares = [], [], [], []
    for number, (speaker, clean) in enumerate(clips("same_session"), first_excerpt):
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


def lanes():
    """Under `default`, on the same-session clips and on noise alone."""
    setup = load_setup()
    roster = rosters(setup, ["vq"])["vq"]
    header("Speech", "Frames", "Error of `vq` %", "Area under ROC", "Usable %", "Usable in pauses %")
    for condition, snr_db in SNRS_DB.items():
        on_all_frames, by_classifier = on_speech(setup, roster, snr_db)
        row(condition, "all", on_all_frames, "", "", "")
        for name, cells in zip(CLASSIFIERS, by_classifier, strict=True):
            row(condition, name, *cells)

    alone = noises("eval") | {name: generated_noise(name) for name in BUILT_IN_NOISES}
    analyses = (setup.analyse(noise[: 60 * SAMPLE_RATE_HZ]) for noise in alone.values())
    usable = np.array([[percent(each.usable) for each in votes(analysis, roster)] for analysis in analyses])
    header("Usable in noise alone, %", *alone)
    for name, cells in zip(CLASSIFIERS, usable.T, strict=True):
        row(name, *cells)


def excerpts():
    """The errors again, with each clip in other noises and excerpts than the settings were chosen on."""
    setup = load_setup()
    roster = rosters(setup, ["vq"])["vq"]
    header("Error of `vq` %", "all frames", *CLASSIFIERS)
    for snr_db in (10, 0):
        for first_excerpt in (1001, 2001):
            on_all_frames, by_classifier = on_speech(setup, roster, snr_db, first_excerpt)
            row(
                f"{snr_db} dB, from seed {first_excerpt}", on_all_frames, *(each[0] for each in by_classifier)
            )


def overlap():
    """Iyer's Table 1 for the k-NN, if the frames of the same utterances are dealt out to both sets."""
    setup, utterances = load_setup("paper"), {}
    for speaker, samples in clips("enrol") + clips("strangers"):
        utterances.setdefault(speaker, []).append(samples)
    people = dict(list(utterances.items())[:48])
    roster = enrol({name: own[:4] for name, own in people.items()}, setup, method="vq")
    cepstra, labels = [], []
    for name, own in people.items():
        for analysis in map(setup.analyse, own[4:]):
            distances = -VQ.score_block(analysis, analysis.frames, roster.models_for(VQ))
            cepstra.append(analysis.lpcc(analysis.frames))
            labels.append(usable_truth(distances, roster.names.index(name)))
    cepstra, labels = np.concatenate(cepstra), np.concatenate(labels)
    order = np.random.default_rng(0).permutation(len(labels))
    tested, kept = order[:5000], order[len(order) // 4 :]
    templates = {"points": cepstra[kept], "own_labels": labels[kept]}
    header(f"{len(kept)} templates, {len(tested)} test frames", "Usable hits %", "Unusable hits %")
    for with_prior in (True, False):
        settings = setup.parameters.usable.model_copy(update={"weigh_by_prior": with_prior})
        shares = [vote_usable(part, templates, settings) for part in np.array_split(cepstra[tested], 20)]
        right = (np.concatenate(shares) > settings.threshold) == labels[tested]
        hits = percent(right[labels[tested]]), percent(right[~labels[tested]])
        row("Eq. 3 as printed" if with_prior else "Without its prior", *hits)


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or ("lanes", "excerpts", "overlap"):
            {"lanes": lanes, "excerpts": excerpts, "overlap": overlap}[part]()
