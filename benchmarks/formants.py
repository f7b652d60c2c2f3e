"""Formants against Praat's, over the frames that Praat calls voiced in one clip of each enrolled speaker."""

import csv

import numpy as np
import parselmouth

from benchmarks.corpus import CORPUS
from workbench.engine.analysis.formants import formants_hz
from workbench.engine.analysis.grid import all_frames, times_s
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.signal import SAMPLE_RATE_HZ

NUMBERS = (1, 2, 3)


def differences(clip):
    """(voiced frames, 3), as shares of Praat's values."""
    samples, ceiling_hz = read_audio(CORPUS / clip["path"]), 5000 if clip["sex"].lower() == "m" else 5500
    sound = parselmouth.Sound(samples.astype(float), SAMPLE_RATE_HZ)
    pitch, formant = sound.to_pitch(), sound.to_formant_burg(0.01, maximum_formant=ceiling_hz)
    frames = all_frames(samples)
    voiced = np.array([pitch.get_value_at_time(time_s) > 0 for time_s in times_s(frames)])
    praats_hz = [
        [formant.get_value_at_time(each, at_s) for each in NUMBERS] for at_s in times_s(frames)[voiced]
    ]
    return np.abs(formants_hz(samples, frames, ceiling_hz)[voiced, : len(NUMBERS)] / praats_hz - 1)


def main():
    with (CORPUS / "enrol.csv").open(encoding="utf-8") as file:
        first_clips = {row["speaker"]: row for row in reversed(list(csv.DictReader(file)))}
    found = np.concatenate([differences(clip) for clip in first_clips.values()])
    print(f"{len(found):,} voiced frames of {len(first_clips)} speakers")
    for number, column in zip(NUMBERS, found.T, strict=True):
        print(
            f"F{number}: median difference {np.nanmedian(column):.1%}, within 5% {np.mean(column < 0.05):.0%}"
        )


if __name__ == "__main__":
    main()
