"""An ONNX speaker encoder, opened before its statistics pooling where that can be done."""

import hashlib
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.scorers.encoder.filter_banks import BANDS
from workbench.engine.speakers.scorers.encoder.preparation import prepared
from workbench.engine.speakers.scorers.encoder.runtime import Runner

_FEWEST_FRAMES = 40  # a shorter input is repeated, since a network needs some context
_SAME_NETWORK_COSINE = 0.99
_loading = threading.Lock()


class Network:
    """Any ONNX model from (batch, frames, 80) filter banks to (batch, dimensions).

    Each call runs on its caller's thread alone, and several threads may call at once.
    """

    def __init__(self, contents: bytes, name: str) -> None:
        """Raises `WorkbenchError`, with the file's `name`, if its `contents` are no such model."""
        self.digest = hashlib.sha256(contents).hexdigest()
        try:
            encoder = prepared(contents, self.digest)
            self._runner = Runner(encoder.graph)
        except WorkbenchError:
            raise
        except Exception as error:  # protobuf's and onnxruntime's errors share no other base
            expected = f"an ONNX speaker encoder that takes (batch, frames, {BANDS}) filter banks"
            raise WorkbenchError(f"{name} is not {expected}.") from error
        self.fingerprint = encoder.fingerprint
        """Its embedding of a fixed, generated clip, which tells one encoder from another."""
        self.head = encoder.head
        """None if the graph cannot be cut. Then only `embed` serves."""

    def embed(self, features: Floats) -> Floats:
        """The whole graph's (dimensions,) output for (frames, 80) from `network_input`."""
        return self._runner.run(_long_enough(features)[None])[0][0]  # type: ignore[no-any-return]

    def trunk(self, features: Floats) -> Floats:
        """(rows, channels) to pool, for (frames, 80). The rows lie evenly over the frames."""
        hidden: Floats = self.trunks([features])[0]
        return hidden

    def trunks(self, batch: Sequence[Floats]) -> Floats:
        """(inputs, rows, channels): `trunk` for several inputs of one length."""
        repeated = np.stack(list(map(_long_enough, batch)))
        hidden: Floats = self._runner.run(repeated)[-1].mT
        return hidden[:, : -(-hidden.shape[1] * len(batch[0]) // repeated.shape[1])]

    def gives(self, fingerprint: Floats) -> bool:
        """Whether this is the network with that `fingerprint`, however its file was exported."""
        lengths = np.linalg.norm(fingerprint) * np.linalg.norm(self.fingerprint)
        same_size = fingerprint.shape == self.fingerprint.shape
        return bool(same_size and fingerprint @ self.fingerprint > _SAME_NETWORK_COSINE * lengths)


def load_network(path: Path) -> Network:
    """The network in the file at `path`, which is read again only if it has changed."""
    try:
        status = path.stat()
        with _loading:
            return _cached_network(path, status.st_size, status.st_mtime_ns)
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path}: {error.strerror}.") from error


@lru_cache(maxsize=2)
def _cached_network(path: Path, *_version: int) -> Network:
    return Network(path.read_bytes(), str(path))


def _long_enough(features: Floats) -> Floats:
    return features if len(features) >= _FEWEST_FRAMES else np.resize(features, (_FEWEST_FRAMES, BANDS))
