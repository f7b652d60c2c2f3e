"""Meetings in which it is known who speaks when: simulated ones, and the corpus's real ones."""

from dataclasses import dataclass, field

import numpy as np
import soundfile
from scipy.signal import fftconvolve

from benchmarks import corpus
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.turns.turn import Turn

OVERLAPPING_SHARE = 0.25
"""Of the turns, those that start before the last one has ended."""


@dataclass(frozen=True)
class Meeting:
    samples: np.ndarray
    turns: list[Turn]
    noise: str = ""
    responses: dict[str, np.ndarray] = field(default_factory=dict)
    """From each person's seat to the microphone."""

    def as_heard(self, name, samples):
        return through(self.responses[name], samples)


def through(response, samples):
    return fftconvolve(samples, response)[: len(samples)].astype(np.float32)


def seat_response(reverberation_s, random):
    """The direct sound is 0 to 10 dB over the reverberation."""
    length = round(reverberation_s * SAMPLE_RATE_HZ)
    response = random.standard_normal(length) * np.geomspace(1, 1e-3, length)
    response *= 10 ** (-random.uniform(0, 10) / 20) / np.linalg.norm(response)
    response[0] = 1
    return response / np.linalg.norm(response)


def simulated(voices, noise_name, noise, random, duration_s=120):
    """`voices` (samples by name) take turns of 1 to 10 s in one room, in `noise` at 0 to 15 dB.

    No speech is used twice, so the meeting ends early if fewer than two people have any left.
    """
    reverberation_s = random.uniform(0.2, 0.6)
    responses = {name: seat_response(reverberation_s, random) for name in voices}
    unsaid = {name: own / own.std() * 10 ** (random.normal(0, 2) / 20) for name, own in voices.items()}
    samples = np.zeros((duration_s + 13) * SAMPLE_RATE_HZ, np.float32)
    turns, end_s, first_round = [], 0.5, list(voices)
    while end_s < duration_s:
        able = [name for name, own in unsaid.items() if len(own) >= SAMPLE_RATE_HZ]
        others = [name for name in able if len(voices) == 1 or not turns or name != turns[-1].speaker]
        if not others:
            break
        name = first_round.pop() if first_round else str(random.choice(others))
        said, unsaid[name] = np.split(unsaid[name], [round(random.uniform(1, 10) * SAMPLE_RATE_HZ)])
        overlaps = len(voices) > 1 and turns and random.random() < OVERLAPPING_SHARE
        start_s = end_s + (-random.uniform(0.2, 1.0) if overlaps else random.uniform(0.1, 1.5))
        start = round(start_s * SAMPLE_RATE_HZ)
        heard = fftconvolve(said, responses[name])
        samples[start : start + len(heard)] += heard
        turns.append(Turn(start_s, start_s + len(said) / SAMPLE_RATE_HZ, name))
        end_s = max(end_s, turns[-1].stop_s)
    speech = 0.03 * samples[: round((end_s + 0.5) * SAMPLE_RATE_HZ)]
    noisy = mix(speech, noise, snr_db=random.uniform(0, 15), seed=int(random.integers(1 << 30)))[:]
    return Meeting(noisy, turns, noise_name, responses)


def voices_of(manifest):
    """Each speaker's clips, end to end."""
    clips = {}
    for speaker, samples in corpus.clips(manifest):
        clips.setdefault(speaker, []).append(samples)
    return {speaker: np.concatenate(own) for speaker, own in clips.items()}


def series(voices, noises, count, sizes=(2, 3, 4, 5, 6), duration_s=120, seed=0):
    """`count` meetings. The sizes and the noises take turns."""
    random, names = np.random.default_rng(seed), list(noises)
    for number in range(count):
        people = random.choice(list(voices), sizes[number % len(sizes)], replace=False).tolist()
        noise = names[number % len(names)]
        yield simulated({name: voices[name] for name in people}, noise, noises[noise], random, duration_s)


def real():
    """The nine stretches of AMI meetings."""
    for path in sorted((corpus.CORPUS / "meetings").glob("*.flac")):
        rows = [line.split() for line in path.with_suffix(".rttm").read_text("utf-8").splitlines()]
        turns = [Turn(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in rows]
        yield Meeting(soundfile.read(path, dtype="float32")[0], turns)
