from types import SimpleNamespace

import numpy as np
import pytest

from workbench.engine.analysis.reference_f0 import ReferenceF0, f0_disagreement

TIMES_S = np.arange(300) / 100
TRACKS = SimpleNamespace(time_s=TIMES_S, f0_hz=np.full(300, 100.0), voiced=(TIMES_S < 1.5) | (TIMES_S >= 1.8))


@pytest.mark.parametrize(("step_s", "offset_s"), [(0.01, 0), (0.01, 0.005), (0.0025, 0.001), (0.02, 0.003)])
def test_the_gaps_of_a_measured_curve_are_unvoiced(step_s, offset_s):
    points_s = offset_s + np.concatenate([np.arange(0.5, 1, step_s), np.arange(2, 2.5, step_s)])
    voiced = ~np.isnan(ReferenceF0(tuple((at_s, 100.0) for at_s in points_s)).beside(TRACKS))
    assert voiced[52:98].all() and voiced[202:248].all()
    assert voiced.sum() == pytest.approx(100, abs=2)


def test_a_drawn_curve_runs_straight_between_its_points_wherever_the_analysis_is_voiced():
    drawn = ReferenceF0(((1.0, 100.0), (2.0, 200.0)))
    edit = drawn.as_edit(TRACKS, (40, 1500))
    assert (edit.start, edit.stop) == (100, 201)
    assert edit.f0_hz == pytest.approx([*range(100, 150), *[0] * 30, *range(180, 201)])
    # 100 Hz is within a fifth of the reference for as long as that is at most 125 Hz.
    assert f0_disagreement(drawn, TRACKS) == (pytest.approx(45 / 71), pytest.approx(519.6, abs=0.1), None)
