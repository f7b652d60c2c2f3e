"""The detectors, on speech from Praat's synthesiser, which says where each phone lies."""

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

from workbench.engine.analysis.detectors import DETECTORS, detect, flatness_db, volumes_db
from workbench.engine.analysis.grid import all_frames
from workbench.engine.files import RESOURCES

PHONES = {
    "vowel": "a i I E e eI aI oU u U V @ 0 A: O: i: u: 3:",
    "nasal": "m n N",
    "semivowel": "w l r j",
    "voiced fricative": "v z Z D",
    "unvoiced fricative": "s S f T",
    "voiced stop": "b d g",
    "unvoiced stop": "p t k",
}


@pytest.fixture(scope="module")
def rates():
    """For each class of phones, how often each detector fires: by frame, and for a stop, by phone."""
    found = {kind: [] for kind in PHONES}
    synthesiser = call("Create SpeechSynthesizer", "English (Great Britain)", "Male3")
    call(synthesiser, "Speech output settings", 16_000, 0.01, 1, 1, 150, "Kirshenbaum_espeak")
    for text in (RESOURCES / "prompts.txt").read_text().splitlines()[:5]:
        made = call(synthesiser, "To Sound", text, "yes")
        grid, sound = sorted(made, key=lambda each: isinstance(each, parselmouth.Sound))
        samples = sound.values[0].astype(np.float32)
        detected = detect(samples, all_frames(samples))
        for place in range(1, call(grid, "Get number of intervals", 4) + 1):
            start, stop = (
                round(100 * call(grid, f"Get {end} time of interval", 4, place)) for end in ("start", "end")
            )
            for kind, phones in PHONES.items():
                if call(grid, "Get label of interval", 4, place) in phones.split() and start < stop:
                    found[kind].append(
                        detected[start : stop + 2].max(0) if "stop" in kind else detected[start:stop].mean(0)
                    )
    return {kind: dict(zip(DETECTORS, np.mean(rows, axis=0), strict=True)) for kind, rows in found.items()}


@pytest.mark.parametrize(
    ("detector", "own", "others", "least_lead"),
    [
        ("sonorant", "nasal", ["unvoiced fricative"], 0.8),
        ("vowel", "vowel", ["nasal", "unvoiced fricative"], 0.3),
        ("nasal", "nasal", ["vowel", "unvoiced fricative"], 0.25),
        ("semivowel", "semivowel", ["vowel", "unvoiced fricative"], 0.05),
        ("voice bar", "voiced stop", ["vowel", "unvoiced fricative"], 0.2),
        ("voiced fricative", "voiced fricative", ["vowel", "unvoiced fricative"], 0.1),
        ("voiced stop", "voiced stop", ["unvoiced stop", "nasal"], 0.4),
        ("unvoiced stop", "unvoiced stop", ["voiced stop", "nasal"], 0.4),
        ("flat spectrum", "unvoiced fricative", ["vowel", "nasal"], 0.8),
    ],
)
def test_each_detector_prefers_its_own_phones(rates, detector, own, others, least_lead):
    assert rates[own][detector] - max(rates[other][detector] for other in others) > least_lead


def test_the_volume_and_flatness_of_a_known_envelope():
    envelope = np.where(np.arange(257) <= 32, 100.0, 1.0)[None]
    assert volumes_db(envelope, 0, 1000) == pytest.approx(20 * np.log10(np.sqrt(33 * 100)))
    assert flatness_db(envelope) == pytest.approx(20 * 33 / 257 - 10 * np.log10((3300 + 224) / 257))
