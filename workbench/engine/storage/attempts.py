"""The log of identification attempts."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from workbench.engine.speakers.decision import Identification
from workbench.engine.storage.database import PERSON_NAMED, drop_unused_audio, transaction
from workbench.engine.storage.session import Session, person_id, store_audio
from workbench.engine.storage.state import Attempt, AttemptSettings, NewSound, Speaker, Stretch
from workbench.engine.support.names import clean_name, printable
from workbench.engine.support.spreadsheet import write_csv

Outcome = Literal["named", "missed", "wrongly named", "turned away"]

_LOG_COLUMNS = (
    *("attempt", "time", "audio", "duration_s", "noise", "snr_db", "seed", "method", "decision"),
    *("speaker", "confidence", "speech_s", "truth", "stranger", "right", "outcome"),
    *("strictness", "condition", "room", "distance_m", "talker", "tir_db", "codec"),
)


def log_attempt(session: Session, sound: NewSound, found: Identification, settings: AttemptSettings) -> int:
    """`sound` is unmixed, so that it can be enrolled later. Returns the attempt's id."""
    origin, time = sound.whole_origin, datetime.now().astimezone().isoformat(timespec="seconds")
    mix = settings.mix
    # An enrolled talker's name is looked up when the log is read, so that deleting them leaves none behind.
    talker_name = None if str(mix.talker).startswith("speakers:") else settings.talker_name
    with session.changing(sound) as database:
        store_audio(database, sound)
        attempt = database.execute(
            f"INSERT INTO attempts VALUES (NULL, {'?, ' * 11} ({PERSON_NAMED}), ?, ?, NULL, 0)",
            (
                *(printable(sound.name), sound.digest, origin.digest, origin.start, origin.stop, time),
                *(settings.noise_name, mix.snr_db, mix.seed, found.method, found.decision, found.speaker),
                *(found.confidence, found.speech_s),
            ),
        ).lastrowid
        database.execute(
            "INSERT INTO attempt_settings VALUES (?, ?, ?, ?, ?)",
            (attempt, mix.model_dump_json(), settings.room_name, talker_name, settings.strictness),
        )
        database.executemany(
            f"INSERT INTO scores SELECT ?, id, ?, ? FROM ({PERSON_NAMED})",
            [(attempt, place, score, name) for place, (name, score) in enumerate(found.ranking, 1)],
        )
    return attempt or 0


def set_truth(session: Session, attempt: Attempt, speaker: Speaker | None, *, stranger: bool = False) -> None:
    """Say who it really was: `speaker`, a stranger, or with neither, that it is not known."""
    with session.changing() as database:
        row = speaker.id if speaker else None, stranger, attempt.id
        database.execute("UPDATE attempts SET truth = ?, truth_is_stranger = ? WHERE id = ?", row)


def enrol_attempt(session: Session, attempt: Attempt, name: str) -> None:
    """Its audio becomes a take. Someone new was a stranger when the attempt was made, and is scored so."""
    name = clean_name(name)
    was_stranger = name not in {speaker.name for speaker in session.contents().speakers}
    with session.changing() as database:
        update = "UPDATE attempts SET truth = ?, truth_is_stranger = ? WHERE id = ?"
        database.execute(update, (person_id(database, name), was_stranger, attempt.id))
        database.execute(
            "INSERT OR IGNORE INTO takes SELECT NULL, name, digest, truth, origin_digest, origin_start,"
            " origin_stop FROM attempts WHERE id = ?",
            (attempt.id,),
        )


def delete_attempt(session: Session, attempt: Attempt) -> None:
    """Take it out of the log, with its audio unless something else uses that."""
    with session.changing() as database:
        database.execute("DELETE FROM attempts WHERE id = ?", (attempt.id,))
        drop_unused_audio(database)


def outcome_of(attempt: Attempt) -> Outcome | None:
    """None until the user has said who it really was. A stranger who got a name was wrongly named."""
    if attempt.right is None:
        return None
    if attempt.speaker is None:
        return "turned away" if attempt.truth_is_stranger else "missed"
    return "named" if attempt.right else "wrongly named"


def tally(attempts: Sequence[Attempt]) -> dict[Outcome, int]:
    """How many had each outcome, of those whose truth is known."""
    outcomes = [outcome_of(attempt) for attempt in attempts]
    return {outcome: outcomes.count(outcome) for outcome in get_args(Outcome)}


def is_logged(
    attempts: Sequence[Attempt], heard: Stretch, found: Identification, settings: AttemptSettings
) -> bool:
    """Whether one of them is this very result, on this audio in this condition."""
    result = heard, found.method, found.decision, found.confidence, found.speech_s
    return any(
        _condition_cells(each.settings) == _condition_cells(settings)
        for each in attempts
        if (each.origin, each.method, each.decision, each.confidence, each.speech_s) == result
    )


def export_log(session: Session, path: Path) -> None:
    """Write `log_rows` as CSV."""
    session.refuse_overwriting(path)
    write_csv(path, log_rows(session))


def log_rows(session: Session) -> list[list[object]]:
    """A header and a row for each attempt, with a score column for each speaker."""
    contents = session.contents()
    with transaction(session.path) as database:
        query = "SELECT attempt, person, max(score) FROM scores JOIN people ON id = speaker GROUP BY 1, 2"
        scores = {(attempt, person): score for attempt, person, score in database.execute(query)}
    rows: list[list[object]] = [[*_LOG_COLUMNS, *(f"score {speaker.name}" for speaker in contents.speakers)]]
    for attempt in contents.attempts:
        cells = _result_cells(attempt) | _condition_cells(attempt.settings)
        own_scores = [scores.get((attempt.id, speaker.id)) for speaker in contents.speakers]
        rows.append([*map(cells.get, _LOG_COLUMNS), *own_scores])
    return rows


def _result_cells(attempt: Attempt) -> dict[str, object]:
    cells: dict[str, object] = {
        "attempt": attempt.id,
        "time": attempt.time,
        "audio": attempt.name,
        "duration_s": round(attempt.duration_s, 3),
        "method": attempt.method,
        "strictness": attempt.settings.strictness,
        "decision": attempt.decision,
        "speaker": attempt.speaker,
        "confidence": attempt.confidence,
        "speech_s": attempt.speech_s,
        "truth": attempt.truth,
        "outcome": outcome_of(attempt),
    }
    if attempt.right is not None:
        cells |= {"stranger": int(attempt.truth_is_stranger), "right": int(attempt.right)}
    return cells


def _condition_cells(settings: AttemptSettings) -> dict[str, object]:
    """By the log's column. A setting that had no effect is left out."""
    mix = settings.mix
    cells: dict[str, object] = {"condition": settings.described or "clean", "codec": mix.codec}
    if settings.noise_name:
        cells |= {"noise": settings.noise_name, "snr_db": mix.snr_db}
    if mix.uses_seed:
        cells["seed"] = mix.seed
    if settings.room_name:
        cells["room"] = settings.room_name
    elif mix.room_s:
        cells |= {"room": mix.room_s, "distance_m": mix.distance_m}
    if settings.talker_name:
        cells |= {"talker": settings.talker_name, "tir_db": mix.tir_db}
    return cells
