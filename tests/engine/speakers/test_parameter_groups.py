"""The window hides the parameters that a method does not declare, so they must not matter to it."""

from dataclasses import replace

import pytest

from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.methods import BUILT_IN
from workbench.engine.speakers.setup import all_declarations, load_setup

SMALL = {"gmm.components": 4, "vq.codewords": 8}
OTHER_VALUES = {
    "pitch.highest_f0_hz": 250,
    "harmonics.count": 5,
    "lpmcc.window_ms": 50,
    "reliability.speech_prior": 0.5,
    "lpcc.order": 8,
    "usable.threshold": 0.2,
    "decision.strictness": 1,
    "enrolment.screening": False,
    "adaptive.noise_steps": 0,
    "gmm.components": 2,
    "vq.codewords": 4,
}


def test_a_value_is_tried_in_every_group():
    declared = all_declarations()
    assert {declared[name].group for name in OTHER_VALUES} == {each.group for each in declared.values()}


@pytest.mark.parametrize(
    "method", [each for each in BUILT_IN if each.name not in ("fused", "neural")], ids=lambda each: each.name
)
def test_other_groups_leave_a_methods_ranking_as_it_is(method, spoken):
    unused = {
        name: value
        for name, value in OTHER_VALUES.items()
        if name.split(".")[0] not in method.parameter_groups
    }
    rankings, clip = [], spoken("Alto", new=True)[:24_000]
    for setup in (load_setup(changes=SMALL), load_setup(changes=SMALL | unused)):
        roster = enrol({name: [spoken(name)[0][:32_000]] for name in ("Alto", "Bass")}, setup, method=method)
        analysis = replace(setup.analyse(clip), clean=clip, true_speaker="Alto")
        rankings.append(identify(analysis, roster).ranking)
    assert rankings[0] == rankings[1]
