"""Audio of three lengths and rosters of three sizes, made from the corpus."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.corpus import clips

LENGTHS_S = {"4 s": 4, "60 s": 60, "1 h": 3600}
ROSTER_SIZES = (3, 30, 300)
_SPEEDS = (1.0, 0.88, 1.12, 0.91, 1.09, 0.94, 1.06, 0.97, 1.03, 1.15)


@contextmanager
def scratch_folder():
    """Also the app's data folder, so that no benchmark touches the user's own."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_DATA"] = folder
        yield Path(folder)


def best_s(work, *, runs=5, within_s=5.0):
    """The best of several runs, or of as many as fit."""
    times_s = []
    while len(times_s) < runs and sum(times_s) < within_s:
        began_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - began_s)
    return min(times_s)


def command(*arguments):
    subprocess.run([sys.executable, "-m", "workbench", *map(str, arguments)], check=True, capture_output=True)


@cache
def _all_speech():
    return np.concatenate([samples for _, samples in clips("other_session")])


def speech(length_s):
    return np.resize(_all_speech(), length_s * 16_000)


def speech_file(folder, length_s):
    path = folder / f"{length_s} s.flac"
    if not path.exists():
        soundfile.write(path, speech(length_s), 16_000)
    return path


def people(count):
    """40 s of each. Past the corpus's 30, the same voices come again at other speeds."""
    takes = {}
    for name, samples in clips("enrol"):
        takes.setdefault(name, []).append(samples)
    voices = [(name, speed) for speed in _SPEEDS for name in takes][:count]
    return {
        f"{name} at {speed}": [0.9 * soxr.resample(take, 16_000 * speed, 16_000) for take in takes[name]]
        for name, speed in voices
    }


def people_folder(folder, count):
    root = folder / f"{count} people"
    for name, takes in people(count).items():
        (root / name).mkdir(parents=True)
        for number, take in enumerate(takes):
            soundfile.write(root / name / f"{number}.flac", take, 16_000)
    return root
