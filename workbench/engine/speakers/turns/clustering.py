"""Groups the encoder's windows into voices, and finds how many there are.

A short window in noise says little, so two windows of one voice may have a cosine of only 0.3. Groups are
therefore compared by their mean cosine with each other over their mean cosines within themselves: Spearman's
correction for attenuation. That is near 1 for one voice, whatever the noise.
"""

import numpy as np

from workbench.engine.arrays import Floats, Ints

FEWEST_WINDOWS = 3
SAME_VOICE_LIKENESS = 0.68

_WINDOWS_AT_ONCE = 400  # linkage takes quadratic time
# In units of one voice's cosine. The finer ones serve if more voices are wanted.
_CUTS = (0.8, 1.1, 1.5)
_PRIOR_PAIRS = 3
_SMALLNESS = 1.0  # a few windows may be grouped by their words or their noise, so they must differ by more


def find_groups(
    vectors: Floats, speakers: int | None, least_likeness: float = SAME_VOICE_LIKENESS
) -> list[Ints]:
    """The rows of each voice, the largest group first. Windows that fit none are left out.

    Args:
        vectors: (windows, dimensions) in order of time, each overlapping the next: unit vectors, or zeros
            where nobody speaks.
        speakers: The number of voices, if it is known.
        least_likeness: Groups that are more alike are one voice.
    """
    spoken = np.flatnonzero(vectors.any(axis=1))
    if len(spoken) < 2 * FEWEST_WINDOWS and not speakers:
        return [spoken] if len(spoken) else []
    own_cosine = _cosine_within_a_voice(vectors)
    parts = np.array_split(spoken, -(-len(spoken) // _WINDOWS_AT_ONCE) or 1)
    for cut in _CUTS:
        groups = [group for part in parts for group in _linked(vectors, part, cut * own_cosine)]
        large = [group for group in groups if len(group) >= FEWEST_WINDOWS]
        if len(large) >= (speakers or 1):
            groups = large
            break
    else:
        if not speakers:
            return [spoken]
    merged = _merged(vectors, groups, own_cosine, least_likeness, speakers or 1)
    by_size = sorted(merged, key=len, reverse=True)
    return by_size[:speakers] if speakers else [by_size[0], *filter(_holds_a_turn, by_size[1:])]


def _holds_a_turn(rows: Ints) -> bool:
    """Scattered windows are mostly those in which one voice gives way to another."""
    return bool((rows[FEWEST_WINDOWS - 1 :] - rows[: 1 - FEWEST_WINDOWS] == FEWEST_WINDOWS - 1).any())


def _cosine_within_a_voice(vectors: Floats) -> float:
    """Of windows that just do not overlap. Most such pairs lie within one turn."""
    cosines = np.einsum("wd,wd->w", vectors[:-2], vectors[2:])
    return float(np.clip(np.quantile(cosines[cosines != 0], 0.6), 0.2, 0.6)) if cosines.any() else 0.4


def _linked(vectors: Floats, rows: Ints, least_cosine: float) -> list[Ints]:
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import

    if len(rows) < 2:
        return [rows] if len(rows) else []
    labels = fcluster(linkage(vectors[rows], "average", "cosine"), 1 - least_cosine, "distance")
    return [rows[labels == label] for label in np.unique(labels)]


def _merged(
    vectors: Floats, groups: list[Ints], own_cosine: float, least_likeness: float, fewest: int
) -> list[Ints]:
    groups = list(groups)
    means = [_corrected_mean(vectors, group, own_cosine) for group in groups]
    while len(groups) > fewest:
        allowance = _SMALLNESS / np.array(list(map(len, groups)))
        likeness = np.triu(np.array(means) @ np.array(means).T + np.maximum.outer(allowance, allowance), 1)
        kept, gone = divmod(int(likeness.argmax()), len(groups))
        if likeness[kept, gone] <= least_likeness:
            break
        groups[kept] = np.union1d(groups[kept], groups.pop(gone))
        means.pop(gone)
        means[kept] = _corrected_mean(vectors, groups[kept], own_cosine)
    return groups


def _corrected_mean(vectors: Floats, rows: Ints, own_cosine: float) -> Floats:
    """The mean, over the root of the mean cosine between those of its windows that share no sound."""
    total = vectors[rows].sum(axis=0)
    overlapping = rows[:-1][np.diff(rows) == 1]
    shared = float(np.einsum("wd,wd->", vectors[overlapping], vectors[overlapping + 1]))
    cosines = (float(total @ total) - len(rows)) / 2 - shared
    pairs = len(rows) * (len(rows) - 1) // 2 - len(overlapping)
    within = (cosines + _PRIOR_PAIRS * own_cosine) / (pairs + _PRIOR_PAIRS)
    corrected: Floats = total / len(rows) / np.sqrt(max(within, 0.05))
    return corrected
