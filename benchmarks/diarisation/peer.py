"""senko, in the Python that $SENKO_PYTHON names."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import soundfile

from workbench.engine.audio.signal import SAMPLE_RATE_HZ


def write_wav(path, samples):
    """In 16 bits, which is all that senko reads."""
    soundfile.write(path, samples / max(1, abs(samples).max()), SAMPLE_RATE_HZ, "PCM_16")
    return path


def senko_on_files(paths):
    script = Path(__file__).with_name("senko_peer.py")
    command = [os.environ.get("SENKO_PYTHON", sys.executable), script, *paths]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in printed.splitlines() if line.startswith("{")]


def senko_on(meetings):
    with tempfile.TemporaryDirectory() as folder:
        return senko_on_files(
            [write_wav(f"{folder}/{row}.wav", each.samples) for row, each in enumerate(meetings)]
        )
