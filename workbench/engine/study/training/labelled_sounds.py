"""Simulated recordings in which it is known when someone speaks, and when two do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr

from workbench.engine.analysis.grid import FRAME_RATE_HZ, HOP_SAMPLES, all_frames
from workbench.engine.analysis.spectrum import levels_db
from workbench.engine.arrays import Flags, Floats, Ints
from workbench.engine.audio.codecs import telephone_band
from workbench.engine.audio.noise import generated_noise
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.study.training import made_up_sounds
from workbench.engine.study.training.made_up_sounds import log_uniform
from workbench.engine.study.training.rooms import random_room
from workbench.engine.study.training.simulation import at_unit_rms, through_random_line
from workbench.engine.study.training.variation import (
    at_another_speed,
    excerpt,
    made_up_cries,
    made_up_music,
    recolour,
)

_CLIP_FRAMES = (60, 120, 120, 200, 400, 400, 400, 640)
_MADE_UP_SHARES = {
    made_up_sounds.made_up_band: 0.26,
    made_up_sounds.made_up_tones: 0.12,
    made_up_sounds.made_up_clatter: 0.18,
    made_up_sounds.made_up_calls: 0.09,
    made_up_sounds.made_up_yells: 0.14,
    made_up_sounds.made_up_engine: 0.08,
    made_up_sounds.made_up_siren: 0.05,
    made_up_music: 0.04,
    made_up_cries: 0.04,
}
_FAINTEST_WORD_DB = -30  # against a voice's loud frames
_LEAST_RISE_DB = 10  # above its quiet frames
_LONGEST_GAP_FRAMES = 20  # a shorter one is part of the phrase
_SHORTEST_WORD_FRAMES = 6
_WORD_MARGIN_FRAMES = 2
_LONGEST_PAUSE_FRAMES = 50
_EVENED_SHARE = 0.3
_TILTED_SHARE = 0.3
_SYNTHETIC_CROWD_SHARE = 0.25
_EVENING_SAMPLES = 1600


@dataclass(frozen=True)
class LabelledSound:
    """Sound, and for each of its frames how many people speak."""

    samples: Floats
    talkers: Ints

    @property
    def spoken(self) -> Flags:
        """Whether anyone does."""
        return self.talkers > 0


def labelled_voice(voice: Floats) -> LabelledSound:
    """Clean speech at unit RMS, with its words and the short gaps between them marked by their level.

    Long pauses are shortened, so that an SNR or a crowd's size means the same for every voice.
    """
    from scipy import ndimage  # slow to import

    levels = levels_db(voice, all_frames(voice))
    quiet_db, loud_db = np.percentile(levels, (5, 95))
    lowest_db = np.clip(quiet_db + _LEAST_RISE_DB, loud_db + _FAINTEST_WORD_DB, loud_db - 15)
    words = ndimage.grey_closing(levels > lowest_db, (_LONGEST_GAP_FRAMES + 1,))
    words = ndimage.grey_opening(words, (_SHORTEST_WORD_FRAMES + 1,))
    spoken = ndimage.grey_dilation(words, (2 * _WORD_MARGIN_FRAMES + 1,)).astype(bool)
    kept = ndimage.grey_dilation(spoken, (_LONGEST_PAUSE_FRAMES + 1,)).astype(bool) | ~spoken.any()
    shortened = voice[np.repeat(kept, HOP_SAMPLES)[: len(voice)]]
    return LabelledSound(at_unit_rms(shortened), spoken[kept].astype(int))


def random_sounds(
    voices: Sequence[LabelledSound],
    noises: Sequence[Floats],
    random: np.random.Generator,
    *,
    only_over_noise: bool = False,
) -> list[LabelledSound]:
    """Labelled `voices` in a crowd, in one of `noises` or in a made-up sound; and that sound alone.

    With `only_over_noise`, a frame in which the noise is the louder has no talkers.
    """
    frames = int(random.choice(_CLIP_FRAMES))
    talk, length = _conversation(voices, frames, random), frames * HOP_SAMPLES
    kind = random.random()
    lowest_snr_db, low_share = -7, 0.5
    if kind < 0.33:
        noise, lowest_snr_db, low_share = _dense_crowd(voices, length, random), -4, 0.8
        if random.random() < _SYNTHETIC_CROWD_SHARE:
            noise, lowest_snr_db = _synthetic_crowd(length, random), -6
        if random.random() < _TILTED_SHARE:
            noise = _tilted(noise, random)
    elif kind < 0.57:
        noise = _recorded_noise(noises, length, random)
    elif kind < 0.6:
        noise = _yapping(voices, length, random)
    else:
        noise = _made_up_noise(noises, length, random)
    snr_db = random.uniform(lowest_snr_db, 6) if random.random() < low_share else random.uniform(6, 50)
    added, talkers = noise * 10 ** (-snr_db / 20), talk.talkers
    if only_over_noise:
        talkers = talkers * (levels_db(talk.samples, range(frames)) > levels_db(added, range(frames)))
    mixed = LabelledSound(talk.samples + added, talkers)
    if random.random() < 0.15:
        mixed = _spliced(mixed, noise * log_uniform(0.3, 3, random), random)
    return [_over_a_line(each, random) for each in (mixed, LabelledSound(noise, np.zeros(frames, int)))]


def _conversation(voices: Sequence[LabelledSound], frames: int, random: np.random.Generator) -> LabelledSound:
    """One to three talkers, who may overlap. The faintest is at about unit RMS."""
    count = random.choice((1, 2, 3), p=(0.58, 0.34, 0.08))
    samples: Floats = np.zeros(frames * HOP_SAMPLES, np.float32)
    talkers = np.zeros(frames, int)
    for number in range(count):
        talker = _talker(voices, frames, random)
        if random.random() < (0.3 if count == 1 else 0.6):
            talker = _one_turn(talker, random)
        samples += talker.samples * (log_uniform(1, 6, random) if number else 1)
        talkers += talker.talkers
    if random.random() < 0.55:
        samples = at_unit_rms(random_room(random).record(samples)) * samples.std()
    return LabelledSound(samples, talkers)


def _talker(voices: Sequence[LabelledSound], frames: int, random: np.random.Generator) -> LabelledSound:
    """An excerpt of one voice, often at another speed and pitch."""
    length = frames * HOP_SAMPLES
    if random.random() < 0.04:
        return labelled_voice(made_up_sounds.made_up_syllables(length, random).astype(np.float32))
    voice, speed = voices[int(random.integers(len(voices)))], log_uniform(0.77, 1.35, random)
    start = random.integers(len(voice.talkers))
    places = start * HOP_SAMPLES + np.arange(round((length + HOP_SAMPLES) * speed))
    samples = soxr.resample(np.take(voice.samples, places, mode="wrap"), speed, 1, "LQ")[:length]
    if random.random() < _EVENED_SHARE:
        samples = _evened(samples, random)
    spoken_places = (places[0] + np.arange(frames) * HOP_SAMPLES * speed) % len(voice.samples)
    return LabelledSound(samples, voice.talkers[spoken_places.astype(int) // HOP_SAMPLES])


def _evened(speech: Floats, random: np.random.Generator) -> Floats:
    """With its syllables at nearly one level, as after a gain control or from a synthesiser."""
    from scipy import ndimage  # slow to import

    powers = ndimage.uniform_filter1d(np.square(speech, dtype=np.float64), _EVENING_SAMPLES)
    gains = (np.abs(powers) + 0.03 * powers.mean() + 1e-12) ** -random.uniform(0.2, 0.45)
    return at_unit_rms(speech * gains) * speech.std()


def _one_turn(talker: LabelledSound, random: np.random.Generator) -> LabelledSound:
    """From one word to a few seconds of `talker`, and silence around it."""
    frames = len(talker.talkers)
    half = log_uniform(0.25, 4, random) * FRAME_RATE_HZ / 2
    corners = random.integers(frames) + np.array([-half - 2, -half + 2, half - 2, half + 2])
    gains = np.interp(np.arange(len(talker.samples)), corners * HOP_SAMPLES, (0, 1, 1, 0)).astype(np.float32)
    return LabelledSound(talker.samples * gains, talker.talkers * (gains[::HOP_SAMPLES] > 0.5))


def _dense_crowd(voices: Sequence[LabelledSound], length: int, random: np.random.Generator) -> Floats:
    """Too many talkers for any to stand out. Fewer would be a conversation."""
    talkers = random.choice(len(voices), round(log_uniform(9, 24, random))).tolist()
    parts = np.array([excerpt(voices[each].samples, length, random) for each in talkers])
    kind = random.random()
    if kind < 0.25:
        return at_unit_rms(np.sum([_evened(each, random) for each in parts], axis=0))
    if kind < 0.4:
        return at_unit_rms(parts.sum(axis=0))
    groups = np.array_split(parts, 1 if kind < 0.7 else 3)  # each at its own place in the room
    return at_unit_rms(np.sum([random_room(random).record(each.sum(axis=0)) for each in groups], axis=0))


def _synthetic_crowd(length: int, random: np.random.Generator) -> Floats:
    """Its harmonics are cleaner than a real crowd's, and hide those of a voice better."""
    if random.random() < 0.5:
        return at_unit_rms(at_another_speed(generated_noise("babble"), length, random))
    talkers = [made_up_sounds.made_up_syllables(length, random) for _ in range(random.integers(10, 16))]
    return at_unit_rms(np.sum([excerpt(each, length, random) for each in talkers], axis=0))


def _tilted(crowd: Floats, random: np.random.Generator) -> Floats:
    """Mostly brighter. A crowd may bury all of a dark voice but its lowest harmonics."""
    spectrum = np.fft.rfft(crowd)
    octaves = np.log2(np.linspace(0, SAMPLE_RATE_HZ / 2, len(spectrum)).clip(200, 3200))
    return at_unit_rms(np.fft.irfft(spectrum * 10 ** (random.uniform(-2, 6) * octaves / 20), len(crowd)))


def _recorded_noise(noises: Sequence[Floats], length: int, random: np.random.Generator) -> Floats:
    """One of `noises` at another speed and in another colour, forwards or backwards."""
    noise = at_another_speed(noises[int(random.integers(len(noises)))], length, random)
    noise = recolour(noise[:: random.choice((1, -1))], random)
    return at_unit_rms(noise + random.normal(0, 1e-6, length))  # the excerpt may be a pause between sounds


def _yapping(voices: Sequence[LabelledSound], length: int, random: np.random.Generator) -> Floats:
    """Speech played so fast that no person could have made it. It is rough as only real throats are."""
    voice, speed = voices[int(random.integers(len(voices)))], random.uniform(2.2, 3.2)
    fast = soxr.resample(excerpt(voice.samples, 4 * length, random), speed, 1, "LQ")[:length]
    return at_unit_rms(random_room(random).record(fast))


def _made_up_noise(noises: Sequence[Floats], length: int, random: np.random.Generator) -> Floats:
    """One of the made-up sounds, over a real noise, a hiss or digital silence."""
    maker = list(_MADE_UP_SHARES)[random.choice(len(_MADE_UP_SHARES), p=list(_MADE_UP_SHARES.values()))]
    sound: Floats = maker(length, random).astype(np.float32)
    if random.random() < 0.6:
        sound = random_room(random).record(sound) if random.random() < 0.7 else recolour(sound, random)
    if random.random() < 0.5:
        floor = _recorded_noise(noises, length, random) * log_uniform(0.003, 0.7, random)
    else:
        floor = random.standard_normal(length, np.float32) * log_uniform(1e-5, 0.03, random)
    return at_unit_rms(at_unit_rms(sound) + floor)


def _spliced(sound: LabelledSound, noise: Floats, random: np.random.Generator) -> LabelledSound:
    """With its start or its end replaced by `noise`, as by a jingle."""
    frames = len(sound.talkers)
    kept = (np.arange(frames) < random.integers(frames)) == (random.random() < 0.5)
    return LabelledSound(np.where(np.repeat(kept, HOP_SAMPLES), sound.samples, noise), sound.talkers * kept)


def _over_a_line(sound: LabelledSound, random: np.random.Generator) -> LabelledSound:
    """Mostly as it is, and otherwise in a narrow band or over a rumble."""
    kind, samples = random.random(), sound.samples
    if kind < 0.07:
        samples = through_random_line(samples, random)
    elif kind < 0.15:
        samples = telephone_band(samples)
    elif kind < 0.25:
        slow = random.standard_normal(len(samples) // 40, np.float32)
        rumble = soxr.resample(slow, 1, random.uniform(41, 160), "QQ")[: len(samples)]
        samples = samples + rumble * samples.std() * log_uniform(0.05, 2, random)
    return LabelledSound(samples.astype(np.float32), sound.talkers)
