import numpy as np
import pytest
from scipy.spatial.distance import cdist

from workbench.engine.analysis.usable import UsableParameters, usable_truth, vote_usable


def test_a_frame_is_usable_where_its_own_codebook_is_nearest():
    distances = np.array([[1.0, 2, 3], [2, 1, 3], [2, 3, 1.9]])
    assert usable_truth(distances, 0).tolist() == [True, False, False]
    assert usable_truth(distances[:, :2], 0).tolist() == [True, False, True]


@pytest.mark.parametrize("weigh_by_prior", [False, True])
@pytest.mark.parametrize("unusable_count", [4, 100])
def test_votes_equal_equation_3_worked_frame_by_frame(weigh_by_prior, unusable_count):
    random = np.random.default_rng(0)
    is_usable = np.arange(300 + unusable_count) < 300
    points = random.normal(0, 1, (len(is_usable), 5)) + ~is_usable[:, None]
    templates = {"points": points, "pooled_labels": is_usable}
    features = random.normal(0.5, 1.5, (200, 5))
    expected = []
    for distances in cdist(features, points):
        nearest = distances.argsort()[:9]
        votes = []
        for label in (True, False):
            own = distances[nearest][is_usable[nearest] == label]
            prior = np.mean(is_usable == label) if weigh_by_prior else 1
            votes.append(len(own) / 9 / own.mean() * prior if len(own) else 0)
        expected.append(votes[0] / sum(votes))
    found = vote_usable(features, templates, UsableParameters(neighbours=9, weigh_by_prior=weigh_by_prior))
    assert found == pytest.approx(expected, abs=1e-5)
