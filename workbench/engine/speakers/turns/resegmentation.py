"""Groups the eigenvoice windows into voices, and finds how many there are.

One window says so little that it cannot be grouped alone. So the search starts with too many voices. It then
takes turns to give each window to a voice, by the Viterbi algorithm, and to merge the two nearest voices.
"""

import math
from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Floats, Ints
from workbench.engine.speakers.turns.decoding import best_path

ANOTHER_VOICE = 0.13
"""The distance beyond which two voices in one recording are probably two people."""
PLAINLY_ANOTHER_VOICE = 0.42
"""One person seldom moves so far, even with another microphone on another day."""

_CHANCE_DISTANCE = 1.2  # of one full window from its voice's mean; overlapping windows count twice
_LEAST_WINDOWS = 1.5
_CHANGE_COST = 0.4
_SMOOTHING_WINDOWS = 3
_WINDOWS_PER_FIRST_VOICE, _MOST_FIRST_VOICES = 5, 20
_MOST_LINKED_WINDOWS = 1500  # linkage takes quadratic time


@dataclass(frozen=True)
class Voices:
    """Groups of windows."""

    means: Floats
    """(voices, dimensions)."""
    sizes: Floats
    """(voices,), in windows that are full of speech."""

    @classmethod
    def of(cls, vectors: Floats, weights: Floats, labels: Ints) -> "Voices":
        """In the order of their (windows,) `labels`."""
        shares = (np.unique(labels)[:, None] == labels) * weights
        sizes = shares.sum(axis=1)
        return cls(shares @ vectors / sizes[:, None], sizes)

    def scores(self, vectors: Floats) -> Floats:
        """(windows, voices): minus the squared distances, but for a term that every voice shares."""
        scores: Floats = 2 * vectors @ self.means.T - np.square(self.means).sum(axis=1)
        return scores

    def distances(self) -> Floats:
        """(voices, voices): squared, and less what chance puts between groups of these sizes."""
        squares = np.square(self.means[:, None] - self.means).sum(axis=2)
        distances: Floats = squares - _CHANCE_DISTANCE * np.add.outer(1 / self.sizes, 1 / self.sizes)
        np.fill_diagonal(distances, np.inf)
        return distances


def find_voices(vectors: Floats, weights: Floats, least_distance: float, most: int | None = None) -> Voices:
    """At least one voice, and no two that are nearer than `least_distance`.

    Args:
        vectors: (windows, dimensions) unit vectors in order of time, of at least one window.
        weights: (windows,): the share of speech in each, above 0.
        least_distance: As `Voices.distances` measures it.
        most: The number of people who speak, if it is known.
    """
    voices = _first_voices(vectors, weights)
    while len(voices.sizes) > 1:
        path = best_path(voices.scores(vectors) * weights[:, None], np.ones(len(weights)), _CHANGE_COST)
        labels = np.unique(path, return_inverse=True)[1]
        voices = Voices.of(vectors, weights, labels)
        distances, small = voices.distances(), voices.sizes < _LEAST_WINDOWS
        if distances.min() > least_distance and len(small) <= (most or len(small)):
            if not small.any():
                break
            distances[~small] = np.inf
        gone, kept = divmod(int(distances.argmin()), len(small))
        voices = Voices.of(vectors, weights, np.where(labels == gone, kept, labels))
    return voices


def _first_voices(vectors: Floats, weights: Floats) -> Voices:
    """By Ward's linkage of the windows, each averaged with its neighbours."""
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import
    from scipy.ndimage import uniform_filter1d

    if len(vectors) == 1:
        return Voices(vectors, weights)
    sums = uniform_filter1d(vectors * weights[:, None], _SMOOTHING_WINDOWS, axis=0, mode="constant")
    smooth = sums / uniform_filter1d(weights, _SMOOTHING_WINDOWS, mode="constant")[:, None]
    linked = slice(None, None, math.ceil(len(vectors) / _MOST_LINKED_WINDOWS))
    count = np.clip(len(vectors) // _WINDOWS_PER_FIRST_VOICE, 2, _MOST_FIRST_VOICES)
    labels = fcluster(linkage(smooth[linked], "ward"), count, "maxclust")
    return Voices.of(vectors[linked], weights[linked], labels)
