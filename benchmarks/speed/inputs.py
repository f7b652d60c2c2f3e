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

from benchmarks.corpus import ENCODER_COPY, clips

ROSTER_SIZES = (3, 30, 300)
_ENCODER = Path(os.environ.get("WORKBENCH_ENCODER", ENCODER_COPY))
DEFAULT_METHODS = {"adaptive": False, "fused": True} if _ENCODER.exists() else {"adaptive": False}
"""Whether each needs the encoder."""
_MEETING_VOICES, _CLIPS_PER_TURN = 4, 2
_SPEEDS = (1.0, 0.88, 1.12, 0.91, 1.09, 0.94, 1.06, 0.97, 1.03, 1.15)


@contextmanager
def scratch_folder():
    """Also the app's data folder, so that no benchmark touches the user's own."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_DATA"] = folder
        yield Path(folder)


def use_encoder(wanted):
    """Inside `scratch_folder`, where none is installed. The default method follows."""
    if wanted:
        os.environ["WORKBENCH_ENCODER"] = str(_ENCODER)
    else:
        os.environ.pop("WORKBENCH_ENCODER", None)


def best_s(work, *, runs=5, within_s=5.0, clock=time.perf_counter):
    """The best of several runs, or of as many as fit."""
    times_s = []
    while len(times_s) < runs and sum(times_s) < within_s:
        began_s = clock()
        work()
        times_s.append(clock() - began_s)
    return min(times_s)


def seconds(time_s):
    """For a table."""
    return f"{time_s:.0f} s" if time_s >= 10 else f"{time_s:.2f} s" if time_s >= 0.1 else f"{time_s:.3f} s"


def command(*arguments):
    subprocess.run([sys.executable, "-m", "workbench", *map(str, arguments)], check=True, capture_output=True)


@cache
def _clips_by_speaker(manifest):
    by_speaker = {}
    for name, samples in clips(manifest):
        by_speaker.setdefault(name, []).append(samples)
    return by_speaker


def speech(length_s):
    """One enrolled person on another day. Past a minute, it repeats."""
    own, *_ = _clips_by_speaker("other_session").values()
    return np.resize(np.concatenate(own), length_s * 16_000)


def meeting(length_s):
    """Four people in turns of 8 s. The last is a stranger to the smallest roster."""
    voices = list(_clips_by_speaker("other_session").values())[:_MEETING_VOICES]
    starts = range(0, len(voices[0]), _CLIPS_PER_TURN)
    turns = [clip for start in starts for own in voices for clip in own[start : start + _CLIPS_PER_TURN]]
    return np.resize(np.concatenate(turns), length_s * 16_000)


def speech_file(folder, length_s, source=speech):
    path = folder / (f"{length_s} s.flac" if source is speech else f"{length_s} s {source.__name__}.flac")
    if not path.exists():
        soundfile.write(path, source(length_s), 16_000)
    return path


def people(count, most_takes=None):
    """Ten takes of 4 s each. Past the corpus's 30, the same voices come again at other speeds."""
    takes = _clips_by_speaker("enrol")
    voices = [(name, speed) for speed in _SPEEDS for name in takes][:count]
    return {
        f"{name} at {speed}": [
            0.9 * soxr.resample(take, 16_000 * speed, 16_000) for take in takes[name][:most_takes]
        ]
        for name, speed in voices
    }


def people_folder(folder, count, most_takes=None):
    root = folder / f"{count} people"
    for name, takes in people(count, most_takes).items():
        (root / name).mkdir(parents=True, exist_ok=True)
        for number, take in enumerate(takes):
            soundfile.write(root / name / f"{number}.flac", take, 16_000)
    return root
