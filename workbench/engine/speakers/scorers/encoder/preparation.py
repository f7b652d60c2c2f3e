"""Makes an encoder's file ready to run: cut before its pooling, rewritten for speed, and checked.

That takes most of a second, so the result is kept in the data folder.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.engine.analysis.grid import HOP_SAMPLES
from workbench.engine.analysis.trained import pack_arrays, unpack_arrays
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import replacing
from workbench.engine.speakers.scorers.encoder.filter_banks import BANDS, band_powers, network_input
from workbench.engine.speakers.scorers.encoder.head import Head
from workbench.engine.speakers.scorers.encoder.location import prepared_folder
from workbench.engine.speakers.scorers.encoder.runtime import Runner, onnxruntime
from workbench.engine.support.digests import digest_of

_VERSION = 1  # raise it whenever a file would be prepared differently
_MOST_KEPT = 3
_PROBE_FRAMES = 120
_LONG_PROBE_FRAMES = 250  # more than one of CAM++'s segments, and not a whole number of them
_CUT_TOLERANCE = 0.02
_REWRITING_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Prepared:
    """An encoder that is ready to run."""

    graph: bytes
    """An ONNX model. Its first output is the embedding. With a `head`, its last is what that pools."""
    fingerprint: Floats
    head: Head | None


def prepared(contents: bytes, digest: str) -> Prepared:
    """From a file's `contents`, or from what is kept under their `digest`. Fails if they are no encoder."""
    path = prepared_folder() / f"{digest_of(digest, _VERSION, onnxruntime().__version__)[:24]}.npz"
    with suppress(OSError, ValueError):
        return _read(path)
    encoder = _prepare(contents)
    with suppress(OSError, WorkbenchError):  # without room for it, each start is only slower
        _keep(encoder, path)
    return encoder


def _prepare(contents: bytes) -> Prepared:
    try:
        import onnx  # slow to import
    except ImportError as error:
        raise WorkbenchError(f"The encoder needs the package onnx, which did not load: {error}.") from error
    from workbench.engine.speakers.scorers.encoder import graph, rewriting

    model = onnx.load_model_from_string(contents)
    graph.average_over_real_frames(model.graph)
    if cut := graph.find_cut(model.graph):
        graph.with_hidden_output(model, cut)
    best = model.SerializeToString()
    original, probe, head = Runner(best), _probe(), None
    outputs = original.run(probe[None])
    fingerprint = outputs[0][0]
    if fingerprint.ndim != 1 or not 0 < np.linalg.norm(fingerprint) < np.inf:
        raise ValueError("its output is no embedding")
    with suppress(Exception):  # what looked like statistics pooling was something else
        if cut:
            layers = Runner(graph.head_of(model, cut).SerializeToString())
            head = _checked_head(layers, outputs[-1][0].T, fingerprint)
    with suppress(Exception):  # or what looked like a mask
        if faster := rewriting.rewritten(model):
            candidate = faster.SerializeToString()
            best = candidate if _agree(Runner(candidate), original, probe) else best
    return Prepared(best, fingerprint, head)


def _checked_head(layers: Runner, hidden: Floats, embedding: Floats) -> Head | None:
    """Measures the layers as an affine map, and keeps it if it gives the whole graph's `embedding`."""
    rows, channels = hidden.shape
    (outputs,) = layers.run(np.eye(2 * channels + 1, 2 * channels, dtype=np.float32))
    slopes, offset = outputs[:-1] - outputs[-1], outputs[-1]
    head = Head(slopes[:channels], slopes[channels:], offset)
    pooled = head.pool(hidden, np.full(rows, 1 / rows, np.float32))
    return head if _is_near(pooled, embedding, _CUT_TOLERANCE) else None


def _agree(candidate: Runner, original: Runner, probe: Floats) -> bool:
    """Whether every output is the same but for rounding, on a short input and on a long one."""
    ramp = np.linspace(0.5, 1.5, _LONG_PROBE_FRAMES, dtype=np.float32)[:, None]  # so that segments differ
    batches = probe[None], (np.resize(probe, (_LONG_PROBE_FRAMES, BANDS)) * ramp)[None]
    return all(
        _is_near(found, expected, _REWRITING_TOLERANCE)
        for batch in batches
        for found, expected in zip(candidate.run(batch), original.run(batch), strict=True)
    )


def _is_near(found: Floats, expected: Floats, tolerance: float) -> bool:
    same_shape = found.shape == expected.shape
    return bool(same_shape and np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected))


def _probe() -> Floats:
    """The input for a buzz whose pitch, loudness and formants move. No random generator can change it."""
    times_s = np.arange(_PROBE_FRAMES * HOP_SAMPLES) / SAMPLE_RATE_HZ
    phases = 2 * np.pi * np.cumsum(130 + 30 * np.sin(5 * times_s)) / SAMPLE_RATE_HZ
    formant_spacing = 8 + 2 * np.sin(11 * times_s)  # in harmonics
    orders = np.arange(1, 49)[:, None]
    amplitudes = (1.1 - np.cos(2 * np.pi * orders / formant_spacing)) / orders
    buzz = (amplitudes * np.sin(orders * phases)).sum(axis=0) * (1.05 + np.sin(20 * times_s))
    return network_input(band_powers(buzz.astype(np.float32), range(_PROBE_FRAMES)))


def _read(path: Path) -> Prepared:
    arrays = dict(unpack_arrays(path.read_bytes()))  # its checksums find any damage
    graph, fingerprint = arrays.pop("graph").tobytes(), arrays.pop("fingerprint")
    return Prepared(graph, fingerprint, Head(**arrays) if arrays else None)


def _keep(encoder: Prepared, path: Path) -> None:
    arrays = {"graph": np.frombuffer(encoder.graph, np.uint8), "fingerprint": encoder.fingerprint}
    with replacing(path) as scratch:
        scratch.write_bytes(pack_arrays(arrays | (vars(encoder.head) if encoder.head else {})))
    oldest_first = sorted(path.parent.glob("*.npz"), key=lambda each: each.stat().st_mtime_ns)
    for outdated in oldest_first[:-_MOST_KEPT]:
        outdated.unlink()
