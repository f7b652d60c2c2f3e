"""Synthetic speech whose F0 and formants are known."""

import numpy as np
from scipy.signal import lfilter

RATE = 16_000
VOWEL_FORMANTS_HZ = [
    (730, 1090, 2440),
    (270, 2290, 3010),
    (300, 870, 2240),
    (530, 1840, 2480),
    (570, 840, 2410),
]
# Median F0, and the factor on every formant.
VOICES = {"low": (95, 0.88), "middle": (150, 1.02), "high": (230, 1.2)}


def harmonic_tone(f0_hz, amplitudes, phases_rad, seconds=1.0):
    times_s = np.arange(round(seconds * RATE)) / RATE
    orders = np.arange(1, len(amplitudes) + 1)[:, None]
    waves = np.cos(2 * np.pi * f0_hz * orders * times_s + np.asarray(phases_rad)[:, None])
    return (np.asarray(amplitudes) @ waves).astype(np.float32)


def vocal_tract(formants_hz, bandwidth_hz=100):
    """Denominator coefficients of an all-pole filter."""
    poles = np.exp((-np.pi * bandwidth_hz + 2j * np.pi * np.asarray(formants_hz)) / RATE)
    return np.poly(np.concatenate([poles, poles.conj()])).real


def babbling(f0_hz, formant_factor, seconds, seed):
    """Vowels with gliding pitch, and pauses between them, over a faint hiss."""
    random = np.random.default_rng(seed)
    parts = []
    while sum(map(len, parts)) < seconds * RATE:
        length = round(random.uniform(0.18, 0.32) * RATE)
        cycles = np.cumsum(f0_hz * 2 ** np.linspace(*random.normal(0, 0.08, 2), length)) / RATE
        orders = np.arange(1, int(6000 / f0_hz))[:, None]
        source = (np.cos(2 * np.pi * orders * cycles) / orders).sum(axis=0) + random.normal(0, 0.02, length)
        formants_hz = np.append(VOWEL_FORMANTS_HZ[random.integers(5)], (3500, 4500)) * formant_factor
        vowel = np.diff(lfilter([1], vocal_tract(formants_hz * random.normal(1, 0.02, 5)), source), prepend=0)
        parts += [0.1 * vowel / vowel.std() * np.hanning(length) ** 0.3, np.zeros(round(0.07 * RATE))]
    speech = np.concatenate(parts)[: round(seconds * RATE)]
    return (speech + random.normal(0, 2e-4, len(speech))).astype(np.float32)


def voice(name, seconds, seed=0):
    return babbling(*VOICES[name], seconds, seed)
