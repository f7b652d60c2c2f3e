"""A few synthetic speakers on disk, for experiments."""

from functools import cache

import soundfile

from tests.voices import RATE, babbling

SPEAKERS = {
    "low": (95, 0.88),
    "middle": (150, 1.02),
    "high": (230, 1.2),
    "top": (290, 1.3),
    "deep": (75, 0.8),
}
SMALL_MODELS = {"gmm.components": 4, "vq.codewords": 16}
CLIP_S = 2.5


@cache
def utterance(speaker, number):
    return babbling(*SPEAKERS[speaker], CLIP_S, seed=100 * list(SPEAKERS).index(speaker) + number)


def write_speakers(folder, speakers, numbers):
    for speaker in speakers:
        (folder / speaker).mkdir(parents=True, exist_ok=True)
        for number in numbers:
            soundfile.write(folder / speaker / f"{number:02}.wav", utterance(speaker, number), RATE, "FLOAT")
    return folder


def write_grid(folder):
    """Three people with two takes and two tests each, and one stranger."""
    enrolled = ("low", "middle", "high")
    return {
        "enrol": [write_speakers(folder / "enrol", enrolled, (0, 1))],
        "test": [write_speakers(folder / "test", enrolled, (2, 3))],
        "strangers": [write_speakers(folder / "strangers", ["top"], (0, 1))],
    }
