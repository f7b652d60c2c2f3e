"""All that session format 4 added. `formats/version-4.workbench` is `test_session.fill`, and then this."""

from functools import partial

import numpy as np

from tests.engine.storage.conftest import outcome
from workbench.engine.analysis.edits import UNVOICED, Edit
from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.analysis.reference_f0 import ReferenceF0
from workbench.engine.speakers.turns import editing
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.storage import turns
from workbench.engine.storage.attempts import log_attempt
from workbench.engine.storage.history import redo, undo
from workbench.engine.storage.mixes import ResolvedMix
from workbench.engine.storage.notes import (
    add_edit,
    add_tiers,
    change_scenes,
    change_tier,
    import_reference_f0,
)
from workbench.engine.storage.rttm import write_rttm
from workbench.engine.storage.state import AttemptSettings, Display, Mix, NewSound, Notes, Scene, View

MEETING = np.zeros(64_000, np.float32)
MEETING[::160] = 0.25
TALKER = np.arange(-300, 300, dtype=np.float32) / 1024
RESPONSE = np.array([0.5, 0, 0, -0.25, 0, 0.125] + [0] * 500, np.float32)

FOUND = (Turn(0, 1.5, "007", True), Turn(2.5, 4, "Voice 1"))
CORRECTED = (Turn(0, 1.5, "007", True), Turn(2.5, 3, "Voice 1"), Turn(3, 4, "Voice 1"))
REFERENCE = (Turn(0, 2, "007", True), Turn(1.5, 4, "guest"))
F0_POINTS = ((0.5, 100.0), (0.51, 102.5))
UNVOICING = Edit(5, 7, (UNVOICED, 120.0))
WORDS = (Label(0, 1, "one"), Label(2, 3, "two"))
ADDED_WORD = Label(1, 2, "and")

MIX = Mix(
    noise=1, snr_db=-2.5, seed=7, impulse_response="responses:1", talker="talkers:1", tir_db=6, codec="gsm"
)
SCENE = Scene(
    name="two",
    caption="Hear?",
    mix=Mix(room_s=0.4, distance_m=2, talker="recordings:1", tir_db=-3, codec="opus"),
    view=View(recording=2),
    display=Display(formants=True, intensity=True, formant_ceiling_hz=6000),
)
ATTEMPT = AttemptSettings(MIX.model_copy(update={"talker": "speakers:1"}), "fan", "hall", "007", 1.5)


def fill(session, folder):
    """Adds to a session that `test_session.fill` has filled. The files that it imports go into `folder`."""
    session.add_sound("talkers", NewSound("radio", TALKER))
    session.add_sound("responses", NewSound("hall", RESPONSE))
    session.save(MIX)
    change_scenes(session, lambda scenes: scenes.append(SCENE))
    log_attempt(session, NewSound("far", TALKER * 2), outcome(None, **{"007": 0.5}), ATTEMPT)

    session.add_sound("recordings", NewSound("meeting", MEETING))
    meeting = session.contents().recordings[1]
    rttm, pitch_tier = folder / "meeting.rttm", folder / "meeting.PitchTier"
    write_rttm(rttm, REFERENCE, meeting.name)
    points = "".join(f"{time_s}\n{f0_hz}\n" for time_s, f0_hz in F0_POINTS)
    pitch_tier.write_text(f'File type = "ooTextFile"\nObject class = "PitchTier"\n\n0\n4\n2\n{points}')
    turns.keep_found_turns(session, meeting.id, "key", FOUND)
    turns.correct_turns(session, meeting.id, FOUND, "split turn", partial(editing.split, FOUND[1], 3))
    turns.import_reference(session, meeting, rttm)
    turns.set_voice_count(session, meeting.id, 2)
    import_reference_f0(session, meeting, pitch_tier)
    add_edit(session, meeting.id, UNVOICING)
    add_tiers(session, meeting.id, Tier("words", WORDS))
    change_tier(session, meeting.id, "words", lambda labels: [*labels, ADDED_WORD], "add label")
    undo(session, meeting.id)


def assert_whole(session):
    contents = session.contents()
    mix = ResolvedMix.of(contents.mix, contents)
    assert mix.described == "room hall, radio talking at 6 dB, fan at -2.5 dB, gsm"
    sounds = mix.read_sounds(session.samples)
    assert np.array_equal(sounds[MIX.talker], TALKER)
    assert np.array_equal(sounds[MIX.impulse_response], RESPONSE)
    assert (contents.mix, contents.scenes[1], contents.attempts[1].settings) == (MIX, SCENE, ATTEMPT)

    meeting = contents.recordings[1]
    notes = contents.notes[meeting.id]
    assert np.array_equal(session.samples(meeting), MEETING)
    assert turns.found_turns(session, meeting.id, "key") == FOUND
    assert notes.corrections.applied_to(FOUND) == CORRECTED
    assert (notes.reference, notes.voice_count, notes.reference_f0) == (REFERENCE, 2, ReferenceF0(F0_POINTS))
    assert (notes.edits, notes.tiers) == ((UNVOICING,), (Tier("words", WORDS),))

    redo(session, meeting.id)
    assert session.contents().notes[meeting.id].tiers == (Tier("words", (WORDS[0], ADDED_WORD, WORDS[1])),)
    for action in (
        *("add label", "add labels", "edit", "import F0"),
        *("number of voices", "import reference", "split turn"),
    ):
        assert session.contents().undoable(meeting.id) == action
        undo(session, meeting.id)
    assert session.contents().notes[meeting.id] == Notes(redoable="split turn")
