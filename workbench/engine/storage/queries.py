"""Reading a session's contents, all but the audio itself."""

import sqlite3
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, NamedTuple

from pydantic import Field, FiniteFloat, PositiveInt, TypeAdapter

from workbench.engine.analysis.edits import Edit
from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.analysis.reference_f0 import ReferenceF0
from workbench.engine.speakers.turns.corrections import Corrections
from workbench.engine.storage.state import (
    About,
    Attempt,
    AttemptSettings,
    Contents,
    Display,
    Dropout,
    Mix,
    Notes,
    Scene,
    Sound,
    Source,
    Speaker,
    Stretch,
    Take,
    Tuning,
    View,
    key_of,
)
from workbench.engine.storage.stored_turns import CORRECTIONS, REFERENCE, StoredTurns, names_by_id

VOICE_COUNT, REFERENCE_F0 = "voice count", "reference f0"
"""Names in the table `notes`."""

_F0Points = Annotated[
    tuple[tuple[FiniteFloat, Annotated[FiniteFloat, Field(gt=0)]], ...], Field(min_length=1)
]


class NextStep(NamedTuple):
    """A change to a recording, as a row of `edits` or of `steps`."""

    time_ns: int
    action: str
    table: str
    id: int


def read_contents(database: sqlite3.Connection) -> Contents:
    """All that a session holds, but for its audio and its models."""
    database.row_factory = sqlite3.Row
    person_of = {row["id"]: row["person"] for row in database.execute("SELECT id, person FROM people")}
    names = names_by_id(database)
    name_of: dict[int | None, str | None] = {None: None}
    name_of.update(names.items())
    takes: dict[int, dict[str, Take]] = {}
    for row in _with_audio(database, "takes"):
        take = Take(**_sound_fields(row), origin=_origin(row))
        takes.setdefault(person_of[row["speaker"]], {}).setdefault(take.digest, take)
    settings = {name: text for name, text in database.execute("SELECT name, json FROM settings")}  # noqa: C416
    sources = read_sources(database)
    undo = database.execute("SELECT time_ns, kind FROM undo ORDER BY id DESC LIMIT 1").fetchone()
    return Contents(
        speakers=tuple(Speaker(id, str(name_of[id]), tuple(takes[id].values())) for id in sorted(takes)),
        recordings=tuple(
            Sound(
                **_sound_fields(row),
                source=sources.get(row["id"]),
                linked=not row["encoded_bytes"] and row["id"] in sources,
            )
            for row in _with_audio(database, "recordings")
        ),
        noises=_sounds(database, "noises"),
        talkers=_sounds(database, "talkers"),
        responses=_sounds(database, "responses"),
        attempts=tuple(_attempt(database, row, name_of) for row in _with_audio(database, "attempts")),
        notes={
            id: _notes(database, id, name_of[speaker], names)
            for id, speaker in database.execute("SELECT id, speaker FROM recordings")
        },
        scenes=tuple(read_scenes(database)),
        people_change=(undo[0], undo[1]) if undo else None,
        display=Display.model_validate_json(settings.get("display", "{}")),
        mix=Mix.model_validate_json(settings.get("mix", "{}")),
        tuning=Tuning.model_validate_json(settings.get("tuning", "{}")),
        view=View.model_validate_json(settings.get("view", "{}")),
        about=About.model_validate_json(settings.get("about", "{}")),
    )


def _attempt(
    database: sqlite3.Connection, row: sqlite3.Row, name_of: dict[int | None, str | None]
) -> Attempt:
    return Attempt(
        **_sound_fields(row),
        **{key: row[key] for key in ("time", "method", "decision", "confidence", "speech_s")},
        settings=_attempt_settings(database, row, name_of),
        origin=_origin(row),
        speaker=name_of[row["speaker"]],
        truth=name_of[row["truth"]],
        truth_is_stranger=bool(row["truth_is_stranger"]),
    )


def _attempt_settings(
    database: sqlite3.Connection, attempt: sqlite3.Row, name_of: dict[int | None, str | None]
) -> AttemptSettings:
    noise_name = attempt["noise"]
    row = database.execute("SELECT * FROM attempt_settings WHERE attempt = ?", (attempt["id"],)).fetchone()
    if row is None:  # before format 4 there was only a noise, and only its name was kept
        own = database.execute("SELECT max(id) FROM noises WHERE name = ?", (noise_name,)).fetchone()[0]
        mix = Mix(noise=own or noise_name or None, snr_db=attempt["snr_db"], seed=attempt["seed"])
        return AttemptSettings(mix, noise_name)
    mix, talker_name = Mix.model_validate_json(row["mix"]), row["talker_name"]
    if mix.talker is not None and not talker_name:
        enrolled = (name for id, name in name_of.items() if id and mix.talker == key_of("speakers", id))
        talker_name = next(enrolled, "a deleted person")
    return AttemptSettings(mix, noise_name, row["room_name"] or "", talker_name or "", row["strictness"])


def read_sources(database: sqlite3.Connection) -> dict[int, Source]:
    """By the recording's id. Before format 3, the first audio track was always the one read."""
    query = """SELECT recording, path, relative_path, fingerprint, channels, channel,
        ifnull(tracks, 1), ifnull(track, 1) FROM sources LEFT JOIN source_tracks USING (recording)"""
    return {row[0]: Source(*row[1:]) for row in database.execute(query)}


def read_scenes(database: sqlite3.Connection) -> list[Scene]:
    """In the order in which they are shown."""
    rows = database.execute("SELECT json FROM scenes ORDER BY id")
    return [Scene.model_validate_json(text) for (text,) in rows]


def next_step(database: sqlite3.Connection, recording: int, *, undone: bool) -> NextStep | None:
    """The change to this recording that undo would take back, or with `undone` that redo would bring back."""
    candidates = []
    for table, action in (("edits", "'edit'"), ("steps", "action")):
        query = (
            f"SELECT CAST(time_ns AS INTEGER), {action}, '{table}', id FROM {table}"
            f" WHERE recording = ? AND (undone != 0) = ? ORDER BY id {'ASC' if undone else 'DESC'} LIMIT 1"
        )
        candidates += [NextStep(*row) for row in database.execute(query, (recording, undone))]
    return max(candidates, default=None)


def corrections_in(text: str | None, names: Mapping[int, str]) -> Corrections:
    """From their stored JSON, if there is any, and `names_by_id`."""
    stored = StoredTurns.model_validate_json(text or "{}")
    return Corrections(stored.named(names), stored.held)


def _notes(
    database: sqlite3.Connection, recording: int, speaker: str | None, names: Mapping[int, str]
) -> Notes:
    own = (recording,)
    edits = database.execute("SELECT json FROM edits WHERE recording = ? AND NOT undone ORDER BY id", own)
    tiers = database.execute("SELECT name, labels FROM tiers WHERE recording = ? ORDER BY id", own)
    texts = dict(map(tuple, database.execute("SELECT name, json FROM notes WHERE recording = ?", own)))
    done, undone = (next_step(database, recording, undone=each) for each in (False, True))
    points = validator_of(_F0Points | None).validate_json(texts.get(REFERENCE_F0, "null"))
    return Notes(
        speaker=speaker,
        edits=tuple(validator_of(Edit).validate_json(text) for (text,) in edits),
        tiers=tuple(
            Tier(name, validator_of(tuple[Label, ...]).validate_json(labels)) for name, labels in tiers
        ),
        reference_f0=ReferenceF0(points) if points else None,
        corrections=corrections_in(texts.get(CORRECTIONS), names),
        reference=StoredTurns.model_validate_json(texts.get(REFERENCE, "{}")).named(names),
        voice_count=validator_of(PositiveInt | None).validate_json(texts.get(VOICE_COUNT, "null")),
        last_change=(done.time_ns, done.action) if done else None,
        redoable=undone.action if undone else None,
    )


@cache
def validator_of(kind: Any) -> TypeAdapter[Any]:
    """pydantic's for a type, made only once because that is slow."""
    return TypeAdapter(kind)


def _sounds(database: sqlite3.Connection, table: str) -> tuple[Sound, ...]:
    return tuple(Sound(**_sound_fields(row)) for row in _with_audio(database, table))


def _with_audio(database: sqlite3.Connection, table: str) -> sqlite3.Cursor:
    return database.execute(
        f"SELECT {table}.*, sample_count, dropouts, length(encoded) AS encoded_bytes"
        f" FROM {table} JOIN audio USING (digest) ORDER BY id"
    )


def _sound_fields(row: sqlite3.Row) -> dict[str, Any]:
    dropouts = validator_of(tuple[Dropout, ...]).validate_json(row["dropouts"])
    return {**{key: row[key] for key in ("id", "name", "digest", "sample_count")}, "dropouts": dropouts}


def _origin(row: sqlite3.Row) -> Stretch:
    return Stretch(row["origin_digest"], row["origin_start"], row["origin_stop"])
