"""Where sessions live when the user has not said."""

import itertools
import os
import re
from pathlib import Path

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import SAMPLE_SESSIONS, data_folder, is_database

SESSION_SUFFIX = ".workbench"
UNTITLED = "Untitled"
FIRST_SAMPLE = SAMPLE_SESSIONS / f"Voices in babble{SESSION_SUFFIX}"
LESSON = SAMPLE_SESSIONS / f"Lesson{SESSION_SUFFIX}"


def sessions_folder() -> Path:
    """Where sessions are kept until the user saves them elsewhere."""
    return data_folder() / "sessions"


def sample_sessions() -> list[Path]:
    """The bundled samples, in the order of their names."""
    return sorted(SAMPLE_SESSIONS.glob(f"*{SESSION_SUFFIX}"))


def is_sample(path: Path) -> bool:
    """Whether this is a bundled sample, which is never written to."""
    return path.suffix == SESSION_SUFFIX and path.resolve().parent == SAMPLE_SESSIONS.resolve()


def is_session(path: Path) -> bool:
    """By name or by content, since the command line accepts any name for a session."""
    is_named_so = path.suffix.lower() == SESSION_SUFFIX
    return (is_named_so and os.path.isfile(path)) or is_database(path)  # noqa: PTH113 - never raises


def claim_session_path(stem: str) -> Path:
    """A new empty file in the data folder, numbered if the name is taken."""
    folder = sessions_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for number in itertools.count(1):
            path = folder / f"{stem}{f' {number}' if number > 1 else ''}{SESSION_SUFFIX}"
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                continue
            break
    except OSError as error:
        raise WorkbenchError(f"Cannot write to {folder}: {error.strerror}.") from error
    return path


def is_named_by_app(path: Path) -> bool:
    """An untitled session or a changed sample, which the user never chose to have as a file."""
    stem = re.sub(r" \d+$", "", path.stem)
    return path.parent == sessions_folder() and stem in {UNTITLED, *(each.stem for each in sample_sessions())}
