"""The `workbench` command. Imports wait until they are needed, so that it starts quickly."""

import io
import os
import sys
from collections.abc import Sequence
from functools import cache

from workbench.cli.terminal import report
from workbench.cli.wildcards import expanded
from workbench.engine.errors import WorkbenchError
from workbench.engine.support.notices import listening

_SHELL_EXPANDS = os.name != "nt"


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command or open the window, as `workbench` does, with any methods that have been registered.

    Args:
        arguments: Such as `["identify", "team.workbench", "new.wav"]`, or `[]` for the window. Without
            them, the script's own command line is used.

    Returns:
        The exit status.
    """
    if isinstance(arguments, str) or not isinstance(arguments, Sequence | None):
        raise WorkbenchError(f'`arguments` must be a list such as ["methods"], not {arguments!r}.')
    if "numpy" not in sys.modules:
        return _run(arguments)
    from workbench.engine.support.parallel import one_blas_thread

    with one_blas_thread():  # it is too late for the variables
        return _run(arguments)


def _run(arguments: Sequence[str] | None) -> int:
    # The engine's matrices are small: more threads only spin, and they starve the window.
    for threads in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(threads, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name in a script that the terminal lacks
    if arguments is None:
        arguments = sys.argv[1:] if _SHELL_EXPANDS else list(expanded(sys.argv[1:]))
    try:
        if not arguments:
            from workbench.gui.shell.launch import run_window

            return run_window(None)
        from workbench.cli.commands import run_command

        with listening(cache(report)):  # once, however often a file is read
            return run_command(list(map(str, arguments)))
    except WorkbenchError as error:
        report(str(error))
        return 1
