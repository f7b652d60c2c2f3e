"""Closing a file drops a process's POSIX locks on it, so nothing but SQLite may open a session in use."""

import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress

import pytest

from tests.engine.storage.children import posix_only
from tests.engine.storage.test_session import RAMP, TIER
from tests.voices import voice
from workbench.engine.audio.audio_file import checksum, describe_audio, fingerprint, holds_audio
from workbench.engine.audio.reading import read_audio
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage import database as database_module
from workbench.engine.storage.annotations import read_tiers
from workbench.engine.storage.locations import is_session
from workbench.engine.storage.notes import add_tiers
from workbench.engine.storage.praat_files import read_pitch_tier
from workbench.engine.storage.recordings import add_noise, add_recording
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Mix, NewSound
from workbench.engine.study.corpus import list_corpus
from workbench.engine.study.experiments.result import Result

TRY_TO_WRITE = """
import sqlite3, sys
try:
    sqlite3.connect(sys.argv[1], timeout=0).execute("BEGIN IMMEDIATE")
except sqlite3.OperationalError as error:
    print(error)
"""
WRITE_UNTIL_TOLD = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("INSERT INTO inputs VALUES ('theirs')")
print("writing", flush=True)
input()
database.commit()
"""
USES = {
    "is_session": lambda path, _: is_session(path),
    "fingerprint": lambda path, _: fingerprint(path),
    "checksum": lambda path, _: checksum(path),
    "holds_audio": lambda path, _: holds_audio(path),
    "describe_audio": lambda path, _: describe_audio(path),
    "read_audio": lambda path, _: read_audio(path),
    "as labels": lambda path, _: read_tiers(path),
    "as a PitchTier": lambda path, _: read_pitch_tier(path),
    "as a manifest": lambda path, _: list_corpus(path),
    "in a corpus": lambda path, _: list_corpus(path.parent),
    "as an experiment": lambda path, _: Result.open(path),
    "as a recording": lambda path, other: add_recording(other, path),
    "as an input": lambda path, other: other.add_takes({}, inputs=[path]),
    "as an export": lambda path, other: other.refuse_overwriting(path),
    "save as": lambda path, other: Session(path).copy_to(other.path),
    "save as over it": lambda path, other: other.copy_to(path),
}


def is_locked(path):
    child = subprocess.run([sys.executable, "-IS", "-c", TRY_TO_WRITE, path], capture_output=True, check=True)
    return b"locked" in child.stdout


@posix_only
def test_a_second_process_notices_a_lock_that_was_dropped(session):
    with session.changing():
        assert is_locked(session.path)
        session.path.read_bytes()
        assert not is_locked(session.path)


@posix_only
@pytest.mark.parametrize("use", USES)
def test_a_session_in_use_keeps_its_lock_under_any_name(session, tmp_path, monkeypatch, use):
    monkeypatch.setattr(database_module, "_LOCK_WAIT_S", 0.01)
    other, alias = Session(tmp_path / "other.workbench", create=True), tmp_path / "alias.wav"
    alias.symlink_to(session.path)
    (table := tmp_path / "alias.csv").symlink_to(session.path)
    with session.changing():
        for path in (session.path, alias, table):
            with suppress(WorkbenchError):
                USES[use](path, other)
        assert is_locked(session.path)


def test_a_session_is_known_by_content_even_while_it_is_locked(tmp_path, wav):
    path = Session(tmp_path / "team.wav", create=True).path
    with closing(sqlite3.connect(path)) as database:
        database.execute("BEGIN EXCLUSIVE")
        assert is_session(path)
        with pytest.raises(WorkbenchError, match=r"team\.wav holds no audio: it is a session"):
            read_audio(path)
    assert not is_session(wav("sound.wav", RAMP))
    assert not is_session(tmp_path / "missing.workbench")


def test_save_as_waits_for_a_process_that_is_changing_the_session_it_replaces(session, tmp_path, monkeypatch):
    session.save(Mix(noise="hum"))
    target = Session(tmp_path / "target.workbench", create=True)
    command = [sys.executable, "-IS", "-c", WRITE_UNTIL_TOLD, target.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        with monkeypatch.context() as patch, pytest.raises(WorkbenchError, match="locked by another program"):
            patch.setattr(database_module, "_LOCK_WAIT_S", 0.01)
            session.copy_to(target.path)
        saving = threading.Thread(target=session.copy_to, args=[target.path])
        saving.start()
        writer.communicate(b"\n")
        saving.join()
    assert writer.returncode == 0
    assert target.contents() == session.contents()


def test_save_as_leaves_nothing_of_the_session_it_replaces_whole_or_damaged(session, tmp_path):
    for kept_bytes in (None, 5000):
        old = Session(tmp_path / "old.workbench", create=True)
        old.add_takes({"Old Secret": [NewSound("old", RAMP)]})
        old.path.write_bytes(old.path.read_bytes()[:kept_bytes])
        assert session.copy_to(old.path).contents() == session.contents()
        assert b"Old Secret" not in old.path.read_bytes()


IMPORTS = {
    "recording": add_recording,
    "noise": add_noise,
    "takes": lambda session, path: session.add_takes({"Ada": [NewSound("a", RAMP)]}, inputs=[path]),
    "labels": lambda session, path: add_tiers(session, 1, TIER, inputs=[path]),
}


@pytest.mark.parametrize("kind", IMPORTS)
def test_an_import_and_the_protection_of_its_file_are_one_commit(session, wav, kind):
    def commits():
        return int.from_bytes(session.path.read_bytes()[24:28])  # SQLite's change counter

    session.add_sound("recordings", NewSound("talk", RAMP))
    path, before = wav("a.wav", voice("low", 0.3)), commits()
    IMPORTS[kind](session, path)
    assert commits() == before + 1
    with pytest.raises(WorkbenchError, match="also an input"):
        session.refuse_overwriting(path)
