"""Bringing a measured room or a second talker into the session, and choosing it."""

from pathlib import Path

from workbench.engine.audio.conditions import LONGEST_TALK_SAMPLES
from workbench.engine.storage import mixes
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import NewSound, key_of
from workbench.engine.study.talkers import list_talkers, talker_over
from workbench.engine.support.progress import Progress
from workbench.gui.model.document import Document


def add_response(document: Document, path: Path) -> None:
    """It takes the place of any simulated room."""
    document.change(
        "Reading audio",
        lambda session, _: mixes.add_response(session, path),
        lambda added: document.settings.set_mix(impulse_response=added, room_s=None),
    )


def add_talker(document: Document, source: Path) -> None:
    """From a recording, or from a corpus, out of which the seed draws someone other than the true speaker."""
    seed, speaker = document.settings.mix.seed, document.shown.true_speaker

    def add(session: Session, _: Progress) -> str:
        listing = list_talkers(source)
        name, samples = talker_over(listing, LONGEST_TALK_SAMPLES, seed, speaker=speaker)
        sound = NewSound(name, samples[:LONGEST_TALK_SAMPLES])
        return key_of("talkers", session.add_sound("talkers", sound, inputs=listing.inputs()))

    document.change("Reading audio", add, lambda added: document.settings.set_mix(talker=added))
