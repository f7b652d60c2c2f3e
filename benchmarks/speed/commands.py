"""Each command, and the window's start, as a whole process."""

import compileall
import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import workbench
from benchmarks.speed.inputs import (
    LENGTHS_S,
    ROSTER_SIZES,
    best_s,
    command,
    people_folder,
    scratch_folder,
    speech_file,
)

PACKAGE = Path(workbench.__file__).parent

# Prints the time of the window's first paint, of its first picture, and of its first verdict.
_START_SCRIPT = """
import sys, time, workbench.cli, workbench.gui.shell.launch as launch

def watch(window):
    from PySide6.QtCore import QTimer
    results = window.services.results
    waiting = [window.windowHandle().isExposed, lambda: results.picture, lambda: results.judge.verdict]
    def look():
        while waiting and waiting[0]():
            window.repaint()
            print(time.time(), flush=True)
            waiting.pop(0)
        if not waiting:
            timer.stop()
            window.close()
    timer = QTimer(window, interval=2)
    timer.timeout.connect(look)
    timer.start()

def watch_and_freeze(freeze=launch.gc.freeze):
    watch(sys._getframe(1).f_locals["window"])
    freeze()

launch.gc.freeze = watch_and_freeze  # the last step before the event loop
workbench.cli.main(sys.argv[1:])
"""


def start(title, folder, *arguments, runs=5, source=PACKAGE.parent):
    times_s = []
    for run in range(runs):
        fresh = {
            **os.environ,
            "WORKBENCH_DATA": str(folder / f"{title} {run}"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        began_s = time.time()
        marks = subprocess.check_output(
            [sys.executable, "-c", _START_SCRIPT, *arguments], env=fresh, cwd=source, text=True
        )
        times_s.append([float(mark) - began_s for mark in marks.split()[:3]])
    print("{}: window {:.2f} s, tracks {:.2f} s, verdict {:.2f} s".format(title, *sorted(times_s)[runs // 2]))


def by_length(folder, arguments_for):
    files = {title: speech_file(folder, length_s) for title, length_s in LENGTHS_S.items()}
    return ", ".join(
        f"{title} {best_s(partial(command, *arguments_for(path))):.2f} s" for title, path in files.items()
    )


def main():
    with scratch_folder() as folder:
        compileall.compile_dir(PACKAGE, quiet=1)  # as installing does
        start("first start, on the sample", folder)
        for name in ("workbench", "resources", "sample_sessions"):
            shutil.copytree(
                PACKAGE.with_name(name), folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        start("the same from a checkout that was never compiled", folder, source=folder)
        print(f"--help: {best_s(partial(command, '--help')):.2f} s")
        mixing = ("--noise", "pink", "--snr", 0, "--out", folder / "mixed.wav")
        print("mix:", by_length(folder, lambda path: ("mix", path, *mixing)))
        print("analyse:", by_length(folder, lambda path: ("analyse", path, "--out-dir", folder)))
        for count in ROSTER_SIZES:
            session = folder / f"{count}.workbench"
            enrol_s = best_s(partial(command, "enrol", session, people_folder(folder, count)), runs=1)
            export_s = best_s(
                partial(command, "export", session, "--out-dir", folder / f"out {count}"), runs=1
            )
            identifying = by_length(folder, lambda path, session=session: ("identify", session, path))
            print(f"{count} speakers: enrol {enrol_s:.1f} s, export {export_s:.1f} s; identify {identifying}")
