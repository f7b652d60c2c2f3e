import tracemalloc

import numpy as np
import pytest

from workbench.engine.analysis.blocks import split_into_blocks
from workbench.engine.speakers.scorers import score_table
from workbench.engine.speakers.scorers.score_table import ScoreTable

FRAMES = range(301, 1700)


def filled(scores):
    table = ScoreTable(FRAMES, scores.shape[1])
    for block in reversed(split_into_blocks(FRAMES)):
        table.put(block, scores[block.start - FRAMES.start :][: len(block)])
    return table


def in_pairs(speakers):
    rows = np.random.default_rng(0).standard_normal((len(FRAMES), speakers), np.float32)
    return rows.repeat(2, axis=0)[: len(FRAMES)]


@pytest.mark.parametrize("rows", [slice(None), slice(210, 212), slice(700, 701), slice(1000, 9999)])
@pytest.mark.parametrize("speakers", [slice(None), 3, np.array([4, 0])])
def test_it_reads_as_the_array_that_was_put_in(rows, speakers):
    scores = in_pairs(5)
    scores[333, 2] += 1
    np.testing.assert_array_equal(filled(scores)[rows, speakers], scores[rows, speakers], strict=True)


def test_a_very_large_one_keeps_three_digits_in_a_quarter_of_the_memory(monkeypatch):
    monkeypatch.setattr(score_table, "_MOST_EXACT_SCORES", 1000)
    scores = in_pairs(300)
    scores[0, 0] = -1e9
    tracemalloc.start()
    table = filled(scores)
    kept_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept_bytes < 0.3 * scores.nbytes
    np.testing.assert_allclose(table, scores.clip(-65504), rtol=1e-3, atol=1e-7)
