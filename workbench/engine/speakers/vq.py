"""Vector quantisation."""

import warnings

import numpy as np

from workbench.engine.arrays import Floats


def fit_codebook(features: Floats, codewords: int) -> Floats:
    """(codewords, dimensions) k-means centroids of (frames, dimensions)."""
    from sklearn.cluster import KMeans  # sklearn takes a second to import
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    # On several threads, the sums round differently from one machine to the next.
    with warnings.catch_warnings(), threadpool_limits(1, "openmp"):
        warnings.simplefilter("ignore", ConvergenceWarning)  # a steady tone has fewer distinct frames
        clusters = KMeans(min(codewords, len(features)), random_state=0).fit(features)
    return np.asarray(clusters.cluster_centers_, np.float32)
