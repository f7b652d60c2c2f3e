"""From starting the process to the window, to the sample's tracks, and to its verdict."""

import compileall
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.window import METHODS, print_table, use_method  # isort: skip

import numpy as np

import workbench
from benchmarks.speed.inputs import scratch_folder

RUNS = 5

# Prints the time of the window's first paint, of its first picture, and of its first verdict.
_SCRIPT = """
import sys, time, workbench.cli, workbench.gui.shell.launch as launch

def watch(window):
    from PySide6.QtCore import QTimer
    results = window.services.results
    waiting = [window.windowHandle().isExposed, lambda: results.picture, lambda: results.judge.verdict]
    def look():
        while waiting and waiting[0]():
            window.views.stack.setUpdatesEnabled(True)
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
workbench.cli.main([])
"""


def start_once():
    began_s = time.time()
    marks = subprocess.check_output([sys.executable, "-c", _SCRIPT], text=True)
    return [float(mark) - began_s for mark in marks.split()[:3]]


def main():
    compileall.compile_dir(Path(workbench.__file__).parent, quiet=1)  # as installing does
    rows = []
    for name in METHODS:
        method, times_s = use_method(name), []
        for _ in range(RUNS):
            with scratch_folder():
                times_s.append([start_once(), start_once()])
        for title, medians_s in zip(("The first", "A later one"), np.median(times_s, axis=0), strict=True):
            rows.append([title, method, *(f"{each:.2f} s" for each in medians_s)])
    print_table([f"Start, median of {RUNS}", "Method", "Window", "The sample drawn", "Its verdict"], rows)
