import pytest

from workbench.engine.speakers.decision import Candidate, Identification
from workbench.gui.sound.steady_name import SteadyName


def result(decision, leader, *probabilities):
    return Identification("fused", decision, None, (Candidate(leader, 1),), None, probabilities)


@pytest.mark.parametrize(
    ("later", "names"),
    [
        (result("too_little_speech", "Bo"), ["Ada", "Ada", None]),
        (result("unknown", "Ada", 0.6), ["Ada", "Ada", None]),
        (result("unknown", "Ada", 0.1), [None] * 3),
        (result("unknown", "Bo", 0.6), [None] * 3),
        (result("identified", "Bo", 0.99), ["Bo"] * 3),
    ],
)
def test_a_name_outlasts_a_breath_but_not_a_pause_or_another_voice(later, names):
    steady = SteadyName()
    assert steady.to_show(result("identified", "Ada", 0.99), 5).speaker == "Ada"
    assert [steady.to_show(later, now_s).speaker for now_s in (5.2, 5.9, 6.1)] == names
