"""Real speech in real noise, on a part of the benchmark's trials."""

import numpy as np
import pytest

from benchmarks.identification.closed_set import best_by, error_percent
from benchmarks.identification.open_set import outcomes
from benchmarks.identification.trials import in_shared_room, rosters, trials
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


def test_the_papers_methods_work_clean_and_weighting_helps_in_a_party(default_setup):
    ours = best_by(default_setup, ["gmm", "vq", "harmonic", "harmonic-weighted"])
    gmm, vq, _, _ = error_percent(ours, trials("same_session", every=5))
    assert max(gmm, vq) <= 2
    party = list(trials("same_session", "party", every=3))
    gmm, _, harmonic, weighted = error_percent(ours, party)
    (papers_gmm,) = error_percent(best_by(load_setup("paper"), ["gmm"]), party)
    assert weighted < min(harmonic, gmm, papers_gmm)
