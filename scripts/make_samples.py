"""Synthesise the first sample session. Needs `pip install -e ".[samples]"` and the espeak-ng program.

Piper draws random noise as it speaks, so each run gives slightly different audio.
"""

import io
import subprocess
from dataclasses import dataclass
from functools import cache

import numpy as np
import parselmouth
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

from workbench.engine.arrays import Floats
from workbench.engine.audio.reading import decode_audio
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.files import replacing
from workbench.engine.storage.locations import FIRST_SAMPLE
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import About, Mix, NewSound, View

LJSPEECH = "en/en_US/ljspeech/medium/en_US-ljspeech-medium"
JOHN = "en/en_US/john/medium/en_US-john-medium"
CORI = "en/en_GB/cori/high/en_GB-cori-high"


@dataclass(frozen=True)
class Voice:
    model: str
    median_f0_hz: float
    formant_ratio: float
    test_sentence: str


VOICES = {
    "Alto": Voice(
        CORI, 175, 0.96, "Nobody on the ferry could hear the warning over the wind and the engines."
    ),
    "Baritone": Voice(
        JOHN, 118, 1.03, "We moved the old piano away from the window before the rain began again."
    ),
    "Bass": Voice(JOHN, 92, 0.88, "A narrow lane leads down from the village to a mill beside the river."),
    "Mezzo": Voice(
        LJSPEECH, 205, 1.0, "Every morning the baker leaves a warm loaf on the wall for her neighbour."
    ),
    "Soprano": Voice(
        CORI, 250, 1.12, "The yellow balloon rose slowly over the meadow and vanished in the haze."
    ),
    "Tenor": Voice(
        LJSPEECH, 140, 0.84, "Several runners lost their way when the fog rolled in across the moor."
    ),
}
STRANGER = Voice(JOHN, 165, 1.2, "I was never enrolled, so my voice should not be given any of these names.")

ENROLMENT = (
    "A quiet room makes listening easy, but most voices reach us through chatter, traffic or music.",
    "She bought fresh ginger, five ripe peaches and a jar of thick honey at the market on Thursday.",
    "How would you measure the depth of a frozen lake without breaking through the ice?",
    "The young judge enjoyed long walks, usually along the shore, where huge gulls wheeled above.",
    "Put both wooden boxes near the garage door, then check whether the van has enough fuel.",
)
BABBLE_VOICES = ("en-us+m1", "en-gb+f2", "en-gb-scotland+m3", "en-us+f3", "en-029+m2", "en-gb-x-rp+f4")
BABBLE_S = 20
NOTICE = About(notice="Synthetic voices")


@cache
def piper_voice(model: str) -> PiperVoice:
    weights, config = (
        hf_hub_download("rhasspy/piper-voices", model + end) for end in (".onnx", ".onnx.json")
    )
    return PiperVoice.load(weights, config)


def as_16_bit(samples: Floats) -> Floats:
    """Peaks at half of full scale, and fits in FLAC."""
    return (np.rint(samples / np.abs(samples).max() * 16384) / 32768).astype(np.float32)


def speak(voice: Voice, text: str) -> Floats:
    chunks = list(piper_voice(voice.model).synthesize(text))
    sound = parselmouth.Sound(
        np.concatenate([each.audio_float_array for each in chunks]), chunks[0].sample_rate
    )
    changed = parselmouth.praat.call(
        sound, "Change gender", 60, 500, voice.formant_ratio, voice.median_f0_hz, 1, 1
    )
    return as_16_bit(soxr.resample(changed.values[0], changed.sampling_frequency, SAMPLE_RATE_HZ))


def babble() -> Floats:
    random = np.random.default_rng(0)
    sentences = [*ENROLMENT, *(voice.test_sentence for voice in VOICES.values())]
    crowd = np.zeros(BABBLE_S * SAMPLE_RATE_HZ, np.float32)
    for name in BABBLE_VOICES * 2:
        speed, pitch = random.integers(140, 190), random.integers(30, 70)
        text = " ".join(random.permutation(sentences))
        command = ["espeak-ng", "--stdout", "-v", name, "-s", str(speed), "-p", str(pitch), text]
        talker = decode_audio(
            io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout), name
        )
        crowd += talker[random.integers(SAMPLE_RATE_HZ, 5 * SAMPLE_RATE_HZ) :][: len(crowd)] / talker.std()
    return as_16_bit(crowd)


def main() -> None:
    takes = {
        name: [NewSound(f"sentence {number}", speak(voice, text)) for number, text in enumerate(ENROLMENT, 1)]
        for name, voice in VOICES.items()
    }
    tests = {**VOICES, "Stranger": STRANGER}
    with replacing(FIRST_SAMPLE) as scratch:
        session = Session(scratch, create=True)
        session.add_takes(takes)
        for name, voice in tests.items():
            sound = NewSound(f"{name}, new words", speak(voice, voice.test_sentence))
            session.set_true_speaker(session.add_sound("recordings", sound), name if name in VOICES else None)
        crowd = session.add_sound("noises", NewSound("babble", babble()))
        session.save(NOTICE, Mix(noise=crowd, snr_db=10), View(cursor_s=1.0))


if __name__ == "__main__":
    main()
