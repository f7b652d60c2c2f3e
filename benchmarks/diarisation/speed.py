"""The whole command on one core, beside senko once it has loaded. Peak memory is read on Linux."""

import os
import subprocess
import sys
import tempfile

import numpy as np

from benchmarks.diarisation import meetings
from benchmarks.diarisation.peer import senko_on_files, write_wav
from benchmarks.identification.trials import header, noises, row
from workbench.engine.audio.signal import SAMPLE_RATE_HZ


def long_meeting(minutes):
    """Six people, who meet again and again, in each evaluation noise."""
    voices = dict(list(meetings.voices_of("same_session").items())[:6])
    held = meetings.series(voices, noises("eval"), minutes // 2 + 1, sizes=(6,), duration_s=120)
    return np.concatenate([each.samples for each in held])[: minutes * 60 * SAMPLE_RATE_HZ]


def ours(path, folder):
    command = [sys.executable, "-m", "workbench", "diarise", path, "--out-dir", folder]
    one_core = {min(os.sched_getaffinity(0))}
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, one_core)
    )
    _, process.returncode, used = os.wait4(process.pid, 0)
    assert not process.returncode
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def speed(lengths_minutes=(6, 60)):
    header("Minutes", "Ours, CPU s", "senko, CPU s", "Times as fast", "Ours, peak MB", "senko, peak MB")
    with tempfile.TemporaryDirectory() as folder:
        for minutes in lengths_minutes:
            path = write_wav(f"{folder}/meeting{minutes}.wav", long_meeting(minutes))
            (cpu_s, peak_mb), (senko,) = ours(path, folder), senko_on_files([path])
            row(
                str(minutes),
                cpu_s,
                senko["cpu_s"],
                senko["cpu_s"] / cpu_s,
                f"{peak_mb:.0f}",
                f"{senko['peak_mb']:.0f}",
            )
