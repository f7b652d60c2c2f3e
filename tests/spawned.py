"""Work for spawned processes, which must be able to import it."""

import os
import time

from workbench.engine.errors import WorkbenchError


def own_id(progress):
    progress("under way")
    return os.getpid()


def refuse(progress):
    raise WorkbenchError("No such corpus.")


def crash(progress):
    os._exit(1)


def hold(scratch, progress):
    scratch.touch()
    try:
        progress("holding")
        time.sleep(60)
    finally:
        scratch.unlink()
