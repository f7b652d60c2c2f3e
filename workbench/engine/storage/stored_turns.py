"""Turns as a session stores them. An enrolled person is stored by id, so their turns follow a new name."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence

from pydantic import BaseModel, ConfigDict

from workbench.engine.speakers.turns.timeline import Span, without_doubling
from workbench.engine.speakers.turns.turn import UNKNOWN, Turn, new_voice_names

CORRECTIONS, REFERENCE = "corrections", "reference"
"""The names in the table `notes` under which turns are stored."""

Voice = int | str
"""A person's id, or the name of someone who is not enrolled."""


class StoredTurns(BaseModel):
    """The JSON of found turns, of a reference, or of corrections."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    turns: tuple[tuple[float, float, Voice], ...] = ()
    held: tuple[Span, ...] = ()

    def named(self, names: Mapping[int, str]) -> tuple[Turn, ...]:
        """The turns, given `names_by_id`."""
        return without_doubling(  # two people may have been merged
            Turn(start_s, stop_s, voice)
            if isinstance(voice, str)
            else Turn(start_s, stop_s, names.get(voice, UNKNOWN), voice in names)
            for start_s, stop_s, voice in self.turns
        )


def names_by_id(database: sqlite3.Connection) -> dict[int, str]:
    """Someone who was merged into another person has that person's name."""
    rows = database.execute("SELECT people.id, name FROM people JOIN speakers ON speakers.id = person")
    return {row[0]: row[1] for row in rows}


def turns_json(database: sqlite3.Connection, turns: Iterable[Turn], held: Sequence[Span] = ()) -> str:
    """What is stored. Someone who has been deleted since their turns were found is not named in it."""
    ids = {
        name: id for id, name in database.execute("SELECT id, name FROM speakers WHERE merged_into IS NULL")
    }
    rows = [
        (turn.start_s, turn.stop_s, ids.get(turn.speaker, UNKNOWN if turn.enrolled else turn.speaker))
        for turn in turns
    ]
    return StoredTurns(turns=tuple(rows), held=tuple(held)).model_dump_json()


def link_turns(database: sqlite3.Connection, person: int, name: str) -> None:
    """Turns that got this name before the person was enrolled become theirs."""
    _replace_voices(database, {name}, lambda _: person)


def forget_in_turns(database: sqlite3.Connection, person: int) -> None:
    """Before a person is deleted: their turns stay, as those of a voice with a number."""
    own = database.execute("SELECT id, name FROM speakers JOIN people USING (id) WHERE person = ?", (person,))
    doomed: set[Voice] = {each for row in own for each in row}
    _replace_voices(database, doomed, lambda taken: next(new_voice_names(taken)))


def _replace_voices(
    database: sqlite3.Connection, old: set[Voice], new_among: Callable[[Iterable[str]], Voice]
) -> None:
    """Wherever turns are stored, undo's steps included. `new_among` gets the names that are in use there."""
    of_turns = f"name IN ('{CORRECTIONS}', '{REFERENCE}') AND json IS NOT NULL"
    for table, condition in (("found_turns", "1"), ("notes", of_turns), ("undo_notes", of_turns)):
        for row, text in database.execute(f"SELECT rowid, json FROM {table} WHERE {condition}").fetchall():
            stored = StoredTurns.model_validate_json(text)
            voices = {voice for *_, voice in stored.turns}
            if not old.isdisjoint(voices):
                new = new_among(map(str, voices | old))
                turns = tuple(
                    (start, stop, new if voice in old else voice) for start, stop, voice in stored.turns
                )
                text = StoredTurns(turns=turns, held=stored.held).model_dump_json()
                database.execute(f"UPDATE {table} SET json = ? WHERE rowid = ?", (text, row))
