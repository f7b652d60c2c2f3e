"""Damaged and foreign sessions. They are spoiled by what they hold, so that no test knows the schema."""

import io
import pickle
import sqlite3
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.engine.storage.children import files_in, in_child, limit, posix_only
from tests.engine.storage.test_session import RAMP, execute, fill
from workbench.cli import main
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.setup import SHIPPED_MODELS, load_setup
from workbench.engine.storage.attempts import export_log
from workbench.engine.storage.history import redo
from workbench.engine.storage.notes import change_tier
from workbench.engine.storage.own_models import embed_models, session_setup
from workbench.engine.storage.recorder import recover_takes
from workbench.engine.storage.rosters import load_roster
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Mix, NewSound, Tuning
from workbench.engine.storage.take_export import export_takes

FOREVER = "WITH RECURSIVE forever (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM forever)"


@pytest.fixture
def path(session):
    fill(session)
    return session.path


def tables(path):
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    return [name for (name,) in execute(path, query)]


def columns_holding(path, condition):
    """Each table and column in which a cell `{0}` meets the condition."""
    found = [
        (table, column)
        for table in tables(path)
        for _, column, *_ in execute(path, f"PRAGMA table_info({table})")
        if execute(path, f"SELECT 1 FROM {table} WHERE {condition.format(column)}")
    ]
    assert found
    return found


def replace_cells(path, condition, change):
    with closing(sqlite3.connect(path)) as database:
        database.create_function("changed", 1, change)
        for table, column in columns_holding(path, condition):
            with database:
                where = condition.format(column)
                database.execute(f"UPDATE {table} SET {column} = changed({column}) WHERE {where}")


def audio_in(path):
    session = Session(path)
    contents = session.contents()
    takes = [take for speaker in contents.speakers for take in speaker.takes]
    sounds = (*takes, *contents.recordings, *contents.noises, *contents.attempts)
    return {session.stored(sound).samples[:].tobytes() for sound in sounds}


def use(path):
    """Read all of it and then change it."""
    session = Session(path)
    audio_in(path)
    session_setup(session, session.contents().tuning)
    for step in (recover_takes, lambda _: redo(session, 1), lambda _: session.contents()):
        step(session)
    change_tier(session, 1, "words", lambda labels: labels)


def refusal(work, path):
    """The one line that it is refused with, or None. Any other exception fails the test."""
    before = files_in(path.parent)
    try:
        work(path)
    except WorkbenchError as error:
        assert len(str(error).splitlines()) == 1
        assert path.name in str(error)
        assert work is use or files_in(path.parent) == before
        return str(error)
    return None


def test_a_file_cut_short_anywhere_is_refused(path):
    whole = path.read_bytes()
    for length in (1, 16, 99, 100, *range(4096, len(whole), 4096), *range(5000, len(whole), 9001)):
        path.write_bytes(whole[:length])
        message = refusal(lambda path: Session(path, create=True).contents(), path) or "It opened."
        assert "damaged" in message or "not a workbench session" in message, (length, message)


def test_flipped_bytes_are_refused_or_change_no_audio(path):
    whole, audio, chance = path.read_bytes(), audio_in(path), np.random.default_rng(0)
    places = chance.choice(np.flatnonzero(np.frombuffer(whole, np.uint8)), 300, replace=False)
    page_heads = [page + chance.integers(12) for page in range(0, len(whole), 4096)]
    messages = []
    for place in (*range(16, 100, 3), *page_heads, *places):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << chance.integers(8)
        path.write_bytes(flipped)
        if message := refusal(audio_in, path):
            messages.append(message)
        else:
            assert audio_in(path) <= audio, place
            messages += filter(None, [refusal(use, path)] if place % 4 == 0 else [])
    causes = ("damaged", "not a workbench session", "newer", "read-only")
    assert [message for message in messages if not any(cause in message for cause in causes)] == []
    assert len(messages) > 100


@pytest.mark.parametrize("text", ["{", "7", "[[1]]", "[" * 5000], ids=["cut", "number", "shape", "deep"])
def test_bad_json_anywhere_is_called_damage(path, text):
    whole = path.read_bytes()
    for table, column in columns_holding(path, "typeof({0}) = 'text' AND substr({0}, 1, 1) IN ('[', '{{')"):
        path.write_bytes(whole)
        execute(path, f"UPDATE {table} SET {column} = '{text}'")
        before = path.read_bytes()
        assert "damaged" in (refusal(use, path) or ""), (table, column)
        assert path.read_bytes() == before


def test_a_missing_table_is_called_damage(path):
    whole = path.read_bytes()
    for table in tables(path):
        path.write_bytes(whole)
        execute(path, f"DROP TABLE {table}")
        assert "damaged" in (refusal(audio_in, path) or ""), table


def test_a_file_that_becomes_newer_while_open_is_neither_changed_nor_exported(path, tmp_path):
    session = Session(path)
    execute(path, "PRAGMA user_version = 99")
    for work in (
        lambda _: session.save(Mix()),
        lambda _: session.copy_to(tmp_path / "copy"),
        lambda _: export_log(session, tmp_path / "log.csv"),
        lambda _: export_takes(session, tmp_path / "takes"),
    ):
        assert "newer" in refusal(work, path)


def test_one_damaged_take_stops_an_export_in_one_line(session, tmp_path, capsys):
    session.add_takes({"Ada": [NewSound("good", RAMP), NewSound("bad", RAMP / 3)]})
    replace_cells(session.path, "typeof({0}) = 'blob' AND length({0}) > 1000", lambda blob: blob[:-40])
    before = files_in(tmp_path)
    assert main(["export", str(session.path), "--out-dir", str(tmp_path / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "'bad'" in line and "damaged" in line
    assert files_in(tmp_path) == before


def confined(work, *arguments):
    """In a child that the system ends if it spins, and refuses if it asks for gigabytes."""
    limit("CORE", 0)
    limit("CPU", 5)
    if sys.platform == "linux":
        limit("DATA", 1 << 30)
    return work(*arguments)


def with_endless_triggers(path):
    for table in tables(path):
        for event in ("INSERT", "UPDATE", "DELETE"):
            body = f"SELECT count(*) FROM ({FOREVER} SELECT n FROM forever)"
            execute(path, f"CREATE TRIGGER {table}_{event} BEFORE {event} ON {table} BEGIN {body}; END")
    return [refusal(use, path)]


def with_endless_views(path):
    whole, messages = path.read_bytes(), []
    views = [name for (name,) in execute(path, "SELECT name FROM sqlite_master WHERE type = 'view'")]
    for name in (*views, *tables(path)):
        path.write_bytes(whole)
        columns = ", ".join(f"n AS {row[1]}" for row in execute(path, f"PRAGMA table_info({name})"))
        execute(path, f"DROP {'VIEW' if name in views else 'TABLE'} {name}")
        execute(path, f"CREATE VIEW {name} AS {FOREVER} SELECT {columns} FROM forever WHERE n < 0")
        messages.append(refusal(use, path))
    return messages


@posix_only
@pytest.mark.parametrize("spoil_and_use", [with_endless_triggers, with_endless_views])
def test_sql_in_a_session_is_never_run(path, spoil_and_use):
    assert all("damaged" in (message or "") for message in in_child(confined, spoil_and_use, path))


def with_huge_numbers(path):
    whole, messages = path.read_bytes(), []
    for table, column in columns_holding(path, "typeof({0}) = 'integer'"):
        for change in (f"{column} + (1 << 60)", f"-{column}"):
            path.write_bytes(whole)
            execute(path, f"UPDATE OR IGNORE {table} SET {column} = {change}")
            messages.append(refusal(use, path))
    return messages


@posix_only
def test_huge_and_negative_numbers_are_harmless_or_called_damage(path):
    messages = list(filter(None, in_child(confined, with_huge_numbers, path)))
    assert messages
    assert [message for message in messages if "damaged" not in message] == []


@posix_only
def test_audio_that_states_a_huge_length_is_called_damage(path):
    longest = b"\xff" * 4  # FLAC's count of samples ends at byte 26
    replace_cells(path, "substr({0}, 1, 4) = CAST('fLaC' AS BLOB)", lambda b: b[:22] + longest + b[26:])
    assert "damaged" in in_child(confined, refusal, audio_in, path)


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def foreign_arrays(kind, marker):
    """A function from a packed model to what takes its place."""
    member = io.BytesIO()
    if kind == "pickle":
        return lambda _: pickle.dumps(Touches(marker))
    if kind == "pickled array":
        np.save(member, np.array([Touches(marker)]))
    elif kind == "huge array":
        np.lib.format.write_array_header_1_0(
            member, {"descr": "<f8", "fortran_order": False, "shape": (10**14,)}
        )
    elif kind == "inflating array":
        np.save(member, np.zeros(20_000))
    else:
        member.write(b"not an array")

    def repack(packed):
        with zipfile.ZipFile(io.BytesIO(packed)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
            for name in old.namelist():
                new.writestr(
                    name, member.getvalue(), zipfile.ZIP_DEFLATED if kind == "inflating array" else None
                )
        return out.getvalue()

    return repack


@pytest.mark.parametrize("kind", ["pickle", "pickled array", "huge array", "inflating array", "no array"])
def test_foreign_arrays_run_no_code(session, spoken, tmp_path, kind):
    session.add_takes({"Alto": [NewSound("one", spoken("Alto")[0][:48_000])]})
    (model,) = load_roster(session, load_setup(), method="vq").people
    embed_models(session, SHIPPED_MODELS, Tuning())
    replace_cells(session.path, "substr({0}, 1, 2) = x'504b'", foreign_arrays(kind, tmp_path / "ran"))
    (retrained,) = load_roster(session, load_setup(), method="vq").people
    np.testing.assert_equal(retrained, model)
    with pytest.raises(WorkbenchError, match="damaged"):
        session_setup(session, Tuning()).analyse(RAMP).usable_tree(range(3))
    assert not (tmp_path / "ran").exists()
