"""What a take from the microphone is for: a recording, an enrolment or an identification attempt."""

from collections.abc import Callable
from datetime import datetime

from workbench.engine.speakers.decision import identify
from workbench.engine.storage import attempts
from workbench.engine.storage.people import delete_take
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import NewSound, Take
from workbench.engine.storage.takes import check_takes
from workbench.engine.support.progress import Progress, ignore_progress
from workbench.gui.compute.judging import ShownVerdict
from workbench.gui.compute.rosters import RosterReader
from workbench.gui.model.document import Document
from workbench.gui.sound.capture import Purpose


def for_recording(document: Document) -> Purpose:
    """The take becomes a recording, and is put on show."""

    def store(session: Session, take: NewSound) -> int:
        return session.add_sound("recordings", take)

    return Purpose("Recording", _timed("Recording"), store, document.shown.show_recording)


def for_enrolment(document: Document, name: str, replacing: Take | None, then: Callable[[], None]) -> Purpose:
    """The take is enrolled as `name`, in place of `replacing` if given. `then` is called afterwards."""
    setup = document.settings.setup

    def store(session: Session, take: NewSound) -> None:
        check_takes({name: [take]}, setup, None)
        session.add_takes({name: [take]})
        if replacing:  # only now, so that a failed redo costs nothing
            delete_take(session, replacing)

    return Purpose("Enrolling", _timed("Take"), store, lambda _: then(), mixed=False, judged_live=False)


def for_attempt(
    document: Document, roster_for: RosterReader, spoken_part: Callable[[NewSound], NewSound | None]
) -> Purpose:
    """The take's `spoken_part` is identified under the present mix and method, logged, and put on show."""
    setup, chosen = document.settings.setup, document.settings.condition
    method = document.settings.blind_method
    read_sounds, logged = document.settings.sounds_reader(), document.settings.for_the_log

    def store(session: Session, take: NewSound) -> int:
        heard = chosen.apply(take.signal, read_sounds())
        found = identify(setup.analyse(heard), roster_for(method, ignore_progress), method=method)
        return attempts.log_attempt(session, take, found, logged)

    show = document.shown.show_attempt
    return Purpose("Identifying", _timed("Attempt"), store, show, judged_live=False, wanted_part=spoken_part)


def is_logged(document: Document, verdict: ShownVerdict) -> bool:
    """Whether the log has the result on show. An attempt is in it once, whatever it is shown under."""
    settings, heard = document.settings, document.view.chosen_stretch
    if document.shown.attempt or heard is None:
        return heard is not None
    logged = document.contents.attempts
    return attempts.is_logged(logged, heard, verdict.identification, settings.for_the_log)


def log_verdict(document: Document, verdict: ShownVerdict) -> None:
    """Log the result on show, with the audio that it is about, unless the log has it."""
    cut, heard = document.view.cutter(), document.view.chosen_stretch
    result = verdict.identification, document.settings.for_the_log

    def log(session: Session, progress: Progress) -> None:
        # A double click asks twice before the first is saved.
        if cut and heard and not attempts.is_logged(session.contents().attempts, heard, *result):
            attempts.log_attempt(session, cut(progress), *result)

    document.change("Logging", log)


def _timed(kind: str) -> str:
    return f"{kind} {datetime.now():%H:%M:%S}"
