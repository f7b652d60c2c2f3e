import numpy as np
import pytest
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from workbench.engine.speakers.turns.error import diarisation_error
from workbench.engine.speakers.turns.timeline import overlaps, without_doubling
from workbench.engine.speakers.turns.turn import Turn


def random_turns(random, names):
    starts_s, lengths_s = random.uniform(0, 55, 25), random.uniform(0.1, 5, 25)
    return without_doubling(map(Turn, starts_s, starts_s + lengths_s, map(str, random.choice(names, 25))))


def annotation(turns):
    made = Annotation()
    for number, turn in enumerate(turns):
        made[Segment(turn.start_s, turn.stop_s), number] = turn.speaker
    return made


@pytest.mark.parametrize("seed", range(6))
def test_each_part_of_the_error_is_that_of_pyannote(seed):
    random = np.random.default_rng(seed)
    reference, found = random_turns(random, list("abcd")), random_turns(random, list("vwxyz"[seed % 3 * 2 :]))
    theirs = DiarizationErrorRate(collar=0.5, skip_overlap=False)(
        annotation(reference), annotation(found), uem=Timeline([Segment(0, 60)]), detailed=True
    )
    error = diarisation_error(found, reference)
    parts = "total", "missed detection", "false alarm", "confusion", "diarization error rate"
    ours = error.speech_s, error.missed_s, error.false_alarm_s, error.confusion_s, error.rate
    assert ours == pytest.approx([theirs[part] for part in parts], abs=1e-5)


def test_each_fault_is_placed_outside_the_forgiven_time():
    reference = [Turn(0, 6, "a"), Turn(4, 10, "b")]
    error = diarisation_error([Turn(0, 8, "x"), Turn(8, 12, "y")], reference)
    assert overlaps(reference) == ((4, 6),)
    assert error.matches == {"x": "a", "y": "b"}
    assert error.places == {
        "missed": ((4.25, 5.75),),
        "confusion": ((6.25, 8),),
        "false alarm": ((10.25, 12),),
    }


def test_a_wrong_name_is_an_error_once_the_reference_names_anyone_enrolled():
    swapped = [Turn(0, 5, "Bass", True), Turn(5, 10, "Alto", True)]
    assert diarisation_error(swapped, [Turn(0, 5, "s1"), Turn(5, 10, "s2")]).rate == 0
    assert diarisation_error(swapped, [Turn(0, 5, "Alto", True), Turn(5, 10, "guest")]).rate == 1
    right = [Turn(0, 5, "Alto", True), Turn(5, 10, "Voice 1")]
    assert diarisation_error(right, [Turn(0, 5, "Alto", True), Turn(5, 10, "guest")]).rate == 0


def test_nothing_on_either_side_is_scored():
    speech = [Turn(0, 5, "a")]
    assert [diarisation_error(*pair).rate for pair in (([], speech), (speech, []), ([], []))] == [1, 1, 0]
