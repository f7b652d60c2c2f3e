"""Peak memory of an hour from the microphone, fed to the window as fast as it will take it (Linux).

Each step has a process of its own, and ends when the whole hour has its tracks, its verdict and its turns.
Recovery is measured without the encoder, to save time.
"""

import itertools
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from benchmarks.window import (  # isort: skip
    METHODS,
    peak_memory_mb,
    print_table,
    settle,
    use_method,
    wait_until,
    window_on,
)

import numpy as np
import soxr

from benchmarks.corpus import clips
from benchmarks.speed.inputs import scratch_folder
from workbench.devices.inputs import Arrival, Input
from workbench.engine.storage.locations import FIRST_SAMPLE
from workbench.engine.storage.recorder import LONGEST_TAKE_S
from workbench.gui.sound import capture

RATE_HZ = 48_000
HISS_RMS = 0.01  # a noisy room, since noise is what FLAC cannot compress


def hour_of_speech(at_the_end):
    """Stands in for `microphone`. `at_the_end` is called just before the take reaches its limit."""
    speech = np.concatenate([each for _, each in clips("other_session")[:10]])
    speech = soxr.resample(speech, 16_000, RATE_HZ)
    blocks = speech[: len(speech) // 4800 * 4800].reshape(-1, 4800)
    hiss = np.random.default_rng(0)

    def arrivals():
        for count, block in enumerate(itertools.cycle(blocks), 1):
            if count * len(block) == LONGEST_TAKE_S * RATE_HZ:
                at_the_end()
            yield Arrival(block + HISS_RMS * hiss.standard_normal(len(block), np.float32))

    @contextmanager
    def microphone(_name):
        yield Input(RATE_HZ, arrivals())

    return microphone


def measure(step, session):
    """Prints a title and a figure, with a tab between them, for each row of the table."""

    def report(title):
        print(f"{title}\t{peak_memory_mb():.0f} MB", flush=True)

    def at_the_end():
        os._exit(0) if step == "crash" else report("Recording")

    with window_on(session) as window:
        if step != "recover":
            capture.microphone = hour_of_speech(at_the_end)
            window.views.transport.record.trigger()
            wait_until(lambda: window.services.capture.run is None)
            settle(window)
        window.document.shown.show_recording(window.document.contents.recordings[-1].id)
        settle(window)
        minutes = len(window.services.results.analysed.tracks.cm) / 6000
        done = "Recovered after a crash" if step == "recover" else "Stored"
        report(f"{done}, and all {minutes:.0f} minutes analysed")


def main():
    rows = []
    for name, steps in ((METHODS[0], ["record"]), ("adaptive", ["crash", "recover"])):
        method = use_method(name)
        with scratch_folder() as folder:
            session = shutil.copyfile(FIRST_SAMPLE, folder / "hour.workbench")
            for step in steps:
                command = [sys.executable, "-m", "benchmarks.speed.take", step, session]
                lines = subprocess.check_output(command, text=True).splitlines()
                rows += [[title, method, figure] for title, figure in (each.split("\t") for each in lines)]
    print_table(["An hour from the microphone", "Method", "Peak memory"], rows)


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2]))
