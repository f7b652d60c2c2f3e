"""Where bundled files are, and how files are written."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.engine.errors import WorkbenchError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries these inside the package; a checkout has them beside it.
_BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
RESOURCES = _BUNDLE / "resources"
SAMPLE_SESSIONS = _BUNDLE / "sample_sessions"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` once the block succeeds, so that no half file is ever left."""
    scratch = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror or error}.") from error


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise WorkbenchError(f"{output} is also an input. Choose another name for the output.")
