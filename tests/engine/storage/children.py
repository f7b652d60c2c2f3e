"""Running work in a child process, whose limits and rights can be lowered for good."""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and resource limits")

_NOBODY = 65534


def children(count=1):
    """Forked from a process that has the slow imports behind it, and none of the test run's threads."""
    if os.name != "posix":
        return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.engine.storage.test_failing_disks"])
    return ProcessPoolExecutor(count, context)


def in_child(work, *arguments):
    with children() as child:
        return child.submit(work, *arguments).result()


def limit(name, value):
    import resource

    sys.dont_write_bytecode = True  # a limit on file size would cut it short
    resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))


def drop_root():
    """Root may write anywhere."""
    if os.getuid() == 0:
        os.setuid(_NOBODY)


def files_in(folder):
    """Every file's bytes, and None for a folder."""
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}
