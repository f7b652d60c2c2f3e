"""A short vector for each window of speech, which tells voices apart when there is no encoder.

A window's supervector says how its frames pull at the means of a UBM that has been moved into the noise. A
trained projection keeps the directions in which speakers differ most, the eigenvoices, and plays down those
in which one speaker's words, rooms and microphones differ.
"""

from collections.abc import Sequence

import numpy as np

from workbench.engine.analysis.blocks import split_into_blocks
from workbench.engine.analysis.gmm import to_posteriors
from workbench.engine.analysis.mel import passage_around
from workbench.engine.analysis.speech_detection import speech_probability
from workbench.engine.arrays import Floats, NamedArrays, unit
from workbench.engine.speakers.scorers.adaptive.features import BASIS
from workbench.engine.speakers.scorers.adaptive.mismatch import Mixtures, move
from workbench.engine.speakers.scorers.adaptive.noise_estimate import (
    FRAME_STEP,
    estimate_rows,
    noise_estimate_around,
)
from workbench.engine.speakers.scorers.adaptive.scorer import as_calibrated
from workbench.engine.speakers.setup import VoiceAnalysis

EIGENVOICES = "eigenvoices"
"""Its name among the trained models. It holds its own copy of the UBM that it was fitted with."""

_RELEVANCE_FRAMES = 0.3
_BAND_SHARES = np.square(BASIS).reshape(2, -1, BASIS.shape[1]).sum(axis=0)  # (bands, features)


def eigenvoice_vectors(analysis: VoiceAnalysis, windows: Sequence[range]) -> Floats:
    """(windows, dimensions) unit vectors, for windows in order of time. Their distances compare voices."""
    model = analysis.models[EIGENVOICES]
    vectors = supervectors(analysis, windows, model) @ model["projection"].astype(np.float32)
    return unit(vectors - model["centre"])


def supervectors(analysis: VoiceAnalysis, windows: Sequence[range], ubm: NamedArrays) -> Floats:
    """(windows, components · features): each mean's pull, in its own standard errors.

    A feature that the noise buries in some component pulls at nothing there.
    """
    analysis, clean, features = as_calibrated(analysis), Mixtures.of([ubm]), BASIS.shape[1]
    pulls, precisions = np.zeros((2, len(windows), *ubm["variances"].shape), np.float32)
    for block in split_into_blocks(range(windows[0].start, windows[-1].stop)):
        passage = passage_around(analysis, block)
        frames, rows = passage.frames[passage.rows(block)], estimate_rows(passage, block)
        frames, rows = frames[::FRAME_STEP], rows[::FRAME_STEP]
        if not len(frames):
            continue
        estimate = noise_estimate_around(analysis, block)
        moved, terms = move(clean, estimate), estimate.terms[rows]
        (posteriors,) = moved.log_joint(terms)
        to_posteriors(posteriors)
        posteriors *= estimate.weights[rows] * speech_probability(analysis, block)[frames - block.start]
        # How far each heard mean moves if the clean one moves by its deviation.
        slopes = moved.speech_shares[0] @ _BAND_SHARES * np.sqrt(ubm["variances"])
        gains = slopes / moved.variances[0]
        for row, window in enumerate(windows):
            within = slice(*np.searchsorted(frames, (window.start, window.stop)))
            if within.start < within.stop:
                statistics = posteriors[:, within] @ terms[within, features:]
                sums, counts = statistics[:, :-1], statistics[:, -1:]
                pulls[row] += gains * (sums - counts * moved.means[0])
                precisions[row] += gains * slopes * counts
    scaled: Floats = pulls / np.sqrt(precisions + _RELEVANCE_FRAMES)
    return scaled.reshape(len(windows), -1)
