"""Dominant Sets as a scikit-learn estimator, kept apart because that import takes a second."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from forensics.behavior.dominant_sets import LEAST_MEMBERS, SAMPLE_SIZE, cluster


class DominantSets(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Clusters with no count or kernel width to choose.

    The only square matrix has `sample_size` rows, however many points there are. After `fit`,
    `labels_` numbers the `n_clusters_` clusters from 0, largest first, and is -1 for noise.
    """

    def __init__(self, sample_size: int = SAMPLE_SIZE) -> None:
        self.sample_size = sample_size

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the clusters of the rows of `X`. `y` is ignored."""
        if self.sample_size < LEAST_MEMBERS:
            raise ValueError(
                f"sample_size must be {LEAST_MEMBERS} or more, not {self.sample_size}."
            )
        points = validate_data(self, X, dtype=np.float64)
        # Single precision is enough once the points are centred and of ordinary size.
        points = points - np.median(points, axis=0)
        points /= np.abs(points).max() or 1.0
        self.labels_ = cluster(points.astype(np.float32), self.sample_size)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self
