"""Where bundled files are, and how files are written."""

import os
import shutil
import sqlite3
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

import platformdirs

from workbench.engine.errors import WorkbenchError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries these inside the package; a checkout has them beside it.
_BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
RESOURCES = _BUNDLE / "resources"
SAMPLE_SESSIONS = _BUNDLE / "sample_sessions"
DOCS = _BUNDLE / "docs"

_SMALLEST_DATABASE_BYTES = 512


def data_folder() -> Path:
    """Where unnamed sessions, preferences and installed models are kept."""
    return Path(os.environ.get("WORKBENCH_DATA") or platformdirs.user_data_dir("speaker-workbench", False))


@contextmanager
def replacing(path: Path, put_in_place: Callable[[Path, Path], object] = Path.replace) -> Iterator[Path]:
    """A scratch path that becomes `path` once the block succeeds, so that no half file is ever left.

    `put_in_place(scratch, path)` is the last step. SQLite must have closed the scratch file by then.
    """
    with _explaining(path):
        scratch = _scratch_beside(path)
        try:
            yield scratch
            _flush(scratch)
            put_in_place(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str, *, newline: str | None = None) -> None:
    """As UTF-8, whole or not at all. A byte of a file's name that is no character becomes `?`."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace", newline=newline)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """As `replacing`, for a folder. It takes the place of nothing but an empty one."""
    with _explaining(path):
        target = path.resolve()
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise WorkbenchError(f"{path} already exists and is not an empty folder. Choose a new name.")
        if target == Path.cwd() or os.path.ismount(target):
            raise WorkbenchError(f"{path} is the current folder or a whole disk. Name a new folder in it.")
        scratch = _scratch_beside(target)
        scratch.mkdir()
        try:
            if target.exists():
                shutil.copymode(target, scratch)  # a private folder stays private
            yield scratch
            for file in filter(Path.is_file, scratch.rglob("*")):
                _flush(file)
            if target.exists():
                target.rmdir()  # fails if anything has arrived since
            scratch.rename(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def require_suffix(output: Path, suffix: str) -> None:
    """Refuse the name of a file that is to be written in one format, such as ".csv", unless it says so."""
    if output.suffix.lower() != suffix:
        kind = suffix.removeprefix(".").upper()
        raise WorkbenchError(
            f"The output is written as {kind}, so its name must end in {suffix}, unlike {output}."
        )
    if output.is_dir():
        raise WorkbenchError(f"{output} is a folder. Choose another name for the output.")


def make_folder_for(path: Path) -> None:
    """Make the folder that is to hold `path`, and any that are missing above it."""
    with _explaining(path):
        if file := next((each for each in path.parents if each.is_file()), None):
            raise WorkbenchError(f"Cannot write {path}: {file} is a file, not a folder.")
        path.parent.mkdir(parents=True, exist_ok=True)


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Raise `WorkbenchError` if `output` is one of `inputs`, under any name or link."""
    if output.exists():
        guard_of(inputs)(output)


def guard_of(inputs: Iterable[Path]) -> Callable[[Path], None]:
    """`refuse_overwriting` for many outputs, which looks at each input only once."""
    identities = {_identity(path) for path in inputs if os.path.exists(path)}  # noqa: PTH110 - never raises

    def refuse(output: Path) -> None:
        if output.exists() and _identity(output) in identities:
            raise WorkbenchError(f"{output} is also an input. Choose another name for the output.")

    return refuse


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror or error}.") from error


def _scratch_beside(path: Path) -> Path:
    make_folder_for(path)
    return path.parent / f".{uuid.uuid4().hex}.part"


def _flush(path: Path) -> None:
    """Otherwise a power cut can keep the new name and lose the bytes."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def sqlite_address(path: PurePath, mode: str) -> str:
    """Of an absolute path. SQLite takes a Windows share's server as part of the path, not as a host."""
    address = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file:///{address.removeprefix('/')}?mode={mode}"


def is_database(path: Path) -> bool:
    """Whether this is an SQLite file, such as a session. Ask before opening any file that a user names.

    Closing a file drops all of the process's POSIX locks on it, whichever thread took them, and another
    process can then undo a committed change. Only SQLite knows to keep the file open until they end.
    """
    try:
        if not path.is_file() or path.stat().st_size < _SMALLEST_DATABASE_BYTES:
            return False
        address = f"{sqlite_address(path.absolute(), 'ro')}&immutable=1"  # waits for no lock
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.execute("PRAGMA schema_version")
    except OSError:
        return False
    except sqlite3.Error as error:  # in the middle of a change, a sound database may look damaged
        return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT
    return True


def refuse_database(path: Path, expected: str) -> None:
    """Call this before opening `path` as something else, `expected`, such as "a manifest"."""
    if is_database(path):
        raise WorkbenchError(f"{path} is a session or another database, not {expected}.")
