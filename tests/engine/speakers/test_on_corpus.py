"""Real speech in real noise, on a part of the benchmark's trials."""

from functools import cache

import numpy as np
import pytest

from benchmarks.identification.closed_set import best_by, error_percent
from benchmarks.identification.open_set import outcomes
from benchmarks.identification.trials import in_shared_room, rosters, takes, trials
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.methods import BUILT_IN
from workbench.engine.speakers.registry import method_named
from workbench.engine.speakers.setup import load_setup

pytestmark = pytest.mark.usefixtures("corpus")


def named_percent(found):
    return 100 * np.mean([result.speaker is not None for _, result in found])


def test_adaptive_holds_in_noise_and_in_another_session(default_setup):
    names = best_by(default_setup, ["adaptive"])
    assert error_percent(names, trials("same_session", "0 dB", every=3)) <= 8
    assert error_percent(names, trials("other_session", every=3)) <= 8


def test_strangers_in_the_same_room_are_turned_away_and_the_enrolled_are_not(default_setup):
    enrolled = rosters(default_setup, ["adaptive"], in_shared_room)
    strangers, known = (
        outcomes(
            default_setup, enrolled, trials(manifest, every=every, through=in_shared_room), sizes=(1, 30)
        )
        for manifest, every in (("strangers", 1), ("same_session", 9))
    )
    assert max(map(named_percent, strangers.values())) <= 5
    assert named_percent(known["adaptive", 1]) >= 85
    assert named_percent(known["adaptive", 30]) >= 35


def errors_among_ten(setup, methods, noise):
    """Each method's error in % over all 150 clips of every third person. Fitting their models is slow."""
    enrolled = [ten_enrolled(setup, method_named(method).scorers) for method in methods]

    def names(samples):
        analysis = setup.analyse(samples)
        found = (
            identify(analysis, roster, method=each) for each, roster in zip(methods, enrolled, strict=True)
        )
        return [each.ranking[0].speaker for each in found]

    return error_percent(
        names, [each for each in trials("same_session", noise) if each[0] in enrolled[0].names]
    )


@cache
def ten_enrolled(setup, scorers):
    method = next(each for each in BUILT_IN if each.scorers == scorers)
    return enrol(dict(list(takes().items())[::3]), setup, method=method)


def test_the_papers_methods_work_clean_and_weighting_helps_in_a_party(default_setup):
    assert max(errors_among_ten(default_setup, ["gmm", "vq"], "clean")) <= 2
    gmm, harmonic, weighted = errors_among_ten(
        default_setup, ["gmm", "harmonic", "harmonic-weighted"], "party"
    )
    (papers_gmm,) = errors_among_ten(load_setup("paper"), ["gmm"], "party")
    assert weighted < min(harmonic, gmm, papers_gmm)
