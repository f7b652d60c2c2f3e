"""95% intervals from resampling speakers.

One speaker's trials tend to fail together, so an interval that took them as independent would be too narrow
for a claim about other speakers.
"""

import math

import numpy as np

from workbench.engine.arrays import Floats, Ints

FEWEST_SPEAKERS = 10
"""With fewer, resampling them gives too narrow an interval."""

_RESAMPLES = 2000
_Z_95 = 1.959964


def resampled_interval(sums: Ints | Floats, trials: Ints) -> tuple[float, float]:
    """The percentile bootstrap of a mean over trials, from each speaker's sum and number of trials.

    The seed is fixed, so the same trials always give the same interval.
    """
    drawn = np.random.default_rng(0).integers(len(trials), size=(_RESAMPLES, len(trials)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / trials[drawn].sum(axis=1), (0.025, 0.975))
    return float(low), float(high)


def share_interval(counts: Ints, trials: Ints) -> tuple[float, float]:
    """Of the share of trials that were counted, from each speaker's two numbers.

    It is never narrower than Wilson's. Without a single error, resampling alone would claim certainty.
    """
    lows, highs = zip(
        resampled_interval(counts, trials), wilson_interval(int(counts.sum()), int(trials.sum())), strict=True
    )
    return min(lows), max(highs)


def wilson_interval(count: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a share of independent trials, which unlike the normal one holds at 0 and at 1.

    It is Wilson's (1927) without continuity correction, as SciPy's `binomtest` offers it under "wilson".
    """
    centre = count + _Z_95**2 / 2
    reach = _Z_95 * math.sqrt(count * (trials - count) / trials + _Z_95**2 / 4)
    scale = trials + _Z_95**2
    return max((centre - reach) / scale, 0.0), min((centre + reach) / scale, 1.0)
