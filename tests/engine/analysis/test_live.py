from dataclasses import asdict

import numpy as np
import pytest
import soxr

from workbench.engine.analysis.blocks import join, rows_of
from workbench.engine.analysis.live import extend_live
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.audio.conditions import Condition
from workbench.engine.audio.stream import KEPT_S, Stream
from workbench.engine.speakers.setup import load_setup


def noisy_stream(rate_hz=16_000, snr_db=10):
    stream = Stream(rate_hz)
    stream.condition = Condition(noise="pink", snr_db=snr_db, seed=3).for_stream()
    return stream


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_live_tracks_agree_with_the_recorded_mixture_as_a_file(spoken, preset):
    setup, stream = load_setup(preset), noisy_stream(44_100)
    speech = soxr.resample(np.concatenate(spoken("Tenor")[:2])[:100_000], 16_000, 44_100)
    live, settled = None, []
    for block in np.split(speech, np.sort(np.random.default_rng(0).integers(2000, len(speech), 80))):
        stream.append(block)
        done, live = (
            live.settled if live else 0,
            extend_live(live, setup.analyse(stream.heard.mixture), kept_frames=100),
        )
        if live:
            settled.append(
                rows_of(live.tracks, slice(done - live.frames.start, live.settled - live.frames.start))
            )
    as_file = asdict(compute_tracks(setup.analyse(stream.heard.mixture[:])))
    for name, values in asdict(join(settled)).items():
        assert len(values) > 590
        assert np.mean(np.isclose(values, as_file[name][: len(values)], atol=2e-3)) > 0.995, name


@pytest.mark.parametrize("snr_db", [-10, 15])
def test_noise_follows_the_running_speech_level_and_holds_through_a_pause(spoken, snr_db):
    speech, stream = np.concatenate(spoken("Bass"))[:320_000], noisy_stream(snr_db=snr_db)
    stream.append(np.concatenate([speech / 10, speech, np.zeros(80_000, np.float32)]))
    clean, mixture = stream.heard.clean[:], stream.heard.mixture[:]
    noise = mixture - clean
    for stretch in (slice(80_000, 320_000), slice(480_000, 640_000)):
        assert 10 * np.log10(clean[stretch].var() / noise[stretch].var()) == pytest.approx(snr_db, abs=1.5)
    assert noise[-16_000:].std() == pytest.approx(noise[640_000:656_000].std(), rel=0.15)


def test_the_last_minute_survives_the_ring_wrapping():
    samples, stream = np.random.default_rng(0).normal(size=200 * 16_000).astype(np.float32), Stream(16_000)
    stream.append(samples)
    length = len(stream.heard.clean)
    assert len(samples) - length < 800
    kept = slice(length - KEPT_S * 16_000, length)
    assert np.allclose(stream.heard.clean[kept], samples[kept], atol=1e-6)
