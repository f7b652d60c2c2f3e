"""Getting audio out of a session."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import SessionFile
from workbench.cli.terminal import progress_bar


def export(
    session_path: SessionFile,
    out_dir: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write a session's takes, a folder for each speaker. `workbench enrol` reads them back."""
    from workbench.engine.storage.session import Session
    from workbench.engine.storage.take_export import export_takes

    with progress_bar("Exporting") as progress:
        count = export_takes(Session(session_path), out_dir, progress=progress)
    print(f"{out_dir}: takes exported: {count}")
