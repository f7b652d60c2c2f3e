"""Each command, and the window's start, as a whole process."""

import os
import subprocess
import sys
import time
from functools import partial

from benchmarks.speed.inputs import (
    LENGTHS_S,
    ROSTER_SIZES,
    best_s,
    command,
    people_folder,
    scratch_folder,
    speech_file,
)

# Prints the time of the window's first paint, of its first picture, and of its first verdict.
_START_SCRIPT = """
import sys, time, workbench.cli, workbench.gui.window as window
from PySide6.QtCore import QTimer

def watched_start(self, file, start=window.MainWindow.start):
    waiting = [lambda: self.windowHandle().isExposed(), lambda: self.results.picture, lambda: self.results.judge.verdict]
    def look():
        while waiting and waiting[0]():
            self.repaint()
            print(time.time(), flush=True)
            waiting.pop(0)
        if not waiting:
            timer.stop()
            self.close()
    timer = QTimer(self, interval=2)
    timer.timeout.connect(look)
    timer.start()
    start(self, file)

window.MainWindow.start = watched_start
workbench.cli.main(sys.argv[1:])
"""


def start(title, folder, *arguments, runs=5, **environment):
    times_s = []
    for run in range(runs):
        fresh = {**os.environ, "WORKBENCH_DATA": str(folder / f"{title} {run}"), **environment}
        began_s = time.time()
        marks = subprocess.check_output(
            [sys.executable, "-c", _START_SCRIPT, *arguments], env=fresh, text=True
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
        start("start on the sample", folder)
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
