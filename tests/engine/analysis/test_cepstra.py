import numpy as np
import pytest
from scipy.linalg import solve_toeplitz
from scipy.signal import freqz, lfilter

from tests.voices import vocal_tract, voice
from workbench.engine.analysis.cepstra import LpccParameters, LpmccParameters, lpcc, lpmcc
from workbench.engine.analysis.lpc import envelopes, lpc
from workbench.engine.analysis.spectrum import hamming

TRACT = vocal_tract([700, 2600, 5200], 200)
FILTERED = lfilter([1], TRACT, np.random.default_rng(0).normal(0, 0.01, 48_000)).astype(np.float32)
FRAMES = range(20, 280)
PLAIN = {"pre_emphasis": 0.0, "floor_db": -90.0}


def test_lpc_recovers_a_known_filter():
    assert lpc(FILTERED, FRAMES, window_ms=160, order=6, **PLAIN).mean(axis=0) == pytest.approx(
        TRACT, abs=0.02
    )


def test_lpc_solves_the_normal_equations():
    stretch = FILTERED[8000 - 320 : 8000 + 320].astype(float)
    stretch = np.convolve((stretch - stretch.mean()) * hamming(640), [1, -0.9])
    lags = np.correlate(stretch, stretch, "full")[len(stretch) - 1 :][:15]
    lags[0] *= 1.001
    found = lpc(FILTERED, range(50, 51), window_ms=40, order=14, pre_emphasis=0.9, floor_db=-30)
    assert found[0, 1:] == pytest.approx(-solve_toeplitz(lags[:-1], lags[1:]), abs=1e-4)


def test_the_envelope_is_the_filters_response():
    hz, response = freqz([1], TRACT, fs=16_000)
    assert envelopes(TRACT[None], hz)[0] == pytest.approx(np.abs(response) ** 2, rel=1e-3)


def test_lpc_cepstra_are_the_power_sums_of_the_poles():
    expected = [(np.roots(TRACT) ** n).sum().real / n for n in range(1, 15)]
    found = lpcc(FILTERED, FRAMES, LpccParameters(window_ms=160, order=14, **PLAIN))
    assert found.mean(axis=0) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("features", "parameters"), [(lpmcc, LpmccParameters()), (lpcc, LpccParameters())])
def test_cepstra_ignore_level_and_dc_and_are_zero_in_silence(features, parameters):
    speech, frames = voice("middle", 1.0), range(10, 90)
    expected = features(speech, frames, parameters)
    assert np.allclose(features(speech / 1024, frames, parameters), expected, atol=1e-3)
    assert np.allclose(features(speech + 0.05, frames, parameters), expected, atol=1e-2)
    assert np.allclose(features(speech * 0, frames, parameters), 0, atol=1e-5)
