import numpy as np
import pytest

from tests.voices import harmonic_tone, voice
from workbench.engine.analysis.hearing import SOURCES
from workbench.engine.audio.mixing import mix, power
from workbench.engine.audio.noise import generated_noise
from workbench.engine.audio.playback import LISTENING_RMS, PEAK_LIMIT, Audible, Playback

TONE = harmonic_tone(113, [0.3], [1.0])
LARGEST_STEP = LISTENING_RMS * np.sqrt(2) * 2 * np.pi * 113 / 16_000


def audible(signal):
    return Audible(signal, power(signal))


def render(playback, changes=None, most_blocks=1000):
    blocks = []
    while len(blocks) < most_blocks and (block := playback.next_block()):
        blocks.append(block[1])
        for name, value in (changes or {}).get(len(blocks), {}).items():
            setattr(playback, name, value)
    return np.concatenate(blocks)


def test_the_selection_is_played_once_or_looped():
    once = render(Playback(audible(TONE), 1000, 5050))
    assert once[80:-80] == pytest.approx(TONE[1080:4970] * LISTENING_RMS / TONE.std(), abs=1e-5)
    assert np.array_equal(
        render(Playback(audible(TONE), 1000, 5050, loop=True), most_blocks=39), np.tile(once, 3)
    )


def test_starting_looping_switching_and_stopping_make_no_click():
    changes = {7: {"source": audible(-TONE * 100)}, 8: {"source": audible(TONE)}, 30: {"ending": True}}
    played = render(Playback(audible(TONE), 1000, 5050, loop=True), changes)
    assert len(played) < 33 * 320
    assert np.abs(np.diff(played, prepend=0, append=0)).max() < 1.3 * LARGEST_STEP


def test_a_switch_is_heard_within_60_ms():
    played = render(Playback(audible(TONE), 0, 16_000), {10: {"source": Audible(TONE * 0, 1.0)}})
    assert played[9 * 320 : 10 * 320].any()
    assert not played[13 * 320 :].any()


@pytest.mark.parametrize("noise", ["white", "bursts"])
@pytest.mark.parametrize("snr_db", [40, 0, -20])
@pytest.mark.parametrize("scale", [0.001, 30])
def test_the_level_depends_on_neither_snr_nor_recording_level(noise, snr_db, scale):
    mixture = mix(voice("low", 2.0) * scale, generated_noise(noise), snr_db=snr_db)
    played = render(Playback(audible(mixture), 0, len(mixture)))
    assert played.std() == pytest.approx(LISTENING_RMS, rel=0.05)


@pytest.mark.parametrize("place", [100, 3200, 3519, 15_900])
def test_a_bang_is_limited_not_clipped(place):
    bang = TONE / 100
    bang[place] = 50
    assert np.abs(render(Playback(Audible(bang, power(TONE / 100)), 0, len(bang)))).max() <= PEAK_LIMIT + 1e-4


def test_usable_and_unusable_add_up_to_the_mixture(spoken, default_setup):
    clean = spoken("Alto", new=True)
    analysis = default_setup.analyse(mix(clean, generated_noise("bursts"), snr_db=0))
    usable, unusable = (SOURCES[name](clean, analysis)[:] for name in ("Usable", "Unusable"))
    assert usable + unusable == pytest.approx(analysis.signal[:], abs=1e-6)
    labels = analysis.usable_knn(analysis.frames).usable
    assert 0 < labels.mean() < 1
    assert np.array_equal(usable[::160], analysis.signal[:][::160] * labels)
