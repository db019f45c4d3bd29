"""Decide whether points are one group or two by looking for a valley in their density.

The pairwise test follows the idea of ISO-SPLIT (Magland and Barnett, 2015): project two clusters on
the line that parts them best, then merge them or move the cut. We read the valley off a kernel
density where they fit an isotonic regression.
"""

import numpy as np

from forensics.records import Bools, Doubles, Floats, Integers

MERGE_ABOVE = 0.6
"""Sets stay apart if the density between them falls below this share of the lower peak."""
SPLIT_SIGMAS = 2.75
"""A valley that nobody proposed must be this much deeper than counting noise."""
CANDIDATES = 3


def merge_unless_valley(points: Floats, labels: Integers) -> Integers:
    """Merge neighbouring clusters, nearest first, until a valley parts every pair."""
    values = points.astype(np.float64)
    groups = {label: np.flatnonzero(labels == label) for label in range(labels.max() + 1)}
    tested: set[tuple[int, int]] = set()
    next_label = len(groups)
    while len(groups) > 1:
        busy: set[int] = set()
        for pair in _near_pairs(values, groups):
            if pair in tested:
                continue
            if busy.isdisjoint(pair):
                tested.add(pair)
                both = np.concatenate([groups[label] for label in pair])
                beyond = _beyond_valley(values[both], len(groups[pair[0]]))
                if beyond.any() and not beyond.all():
                    groups[pair[0]], groups[pair[1]] = both[~beyond], both[beyond]
                    continue
                del groups[pair[0]], groups[pair[1]]
                groups[next_label] = both
                next_label += 1
            # A set whose nearer neighbour has just changed waits for the next round.
            busy.update(pair)
        if not busy:
            break
    merged = np.full(len(labels), -1)
    for label, members in enumerate(groups.values()):
        merged[members] = label
    return merged


def deepest_valley(values: Doubles) -> tuple[float, float]:
    """The depth of the clearest valley in standard deviations of counting noise, and its place."""
    low, high = np.quantile(values, [0.03, 0.97])
    if high <= low:
        return 0.0, float(low)
    places = np.linspace(low, high, 64)
    density, rim = _density_and_rim(values, places, 0.06 * (high - low))
    sigmas = (rim - density) / np.sqrt((rim + density) / np.sqrt(2))
    return float(sigmas.max()), float(places[sigmas.argmax()])


def _near_pairs(values: Doubles, groups: dict[int, Integers]) -> list[tuple[int, int]]:
    labels = list(groups)
    centers = np.array([values[members].mean(axis=0) for members in groups.values()])
    pairs = set()
    for i, center in enumerate(centers):
        squares = ((centers - center) ** 2).sum(axis=1)
        for j in np.argsort(squares, kind="stable")[: CANDIDATES + 1].tolist():
            if j != i:
                pairs.add((float(squares[j]), labels[min(i, j)], labels[max(i, j)]))
    return [(first, second) for _, first, second in sorted(pairs)]


def _beyond_valley(values: Doubles, first_count: int) -> Bools:
    """Which points lie on the second cluster's side of the valley; none if there is no valley."""
    first, second = values[:first_count], values[first_count:]
    origin, step = first.mean(axis=0), second.mean(axis=0) - first.mean(axis=0)
    if not step.any():
        return np.zeros(len(values), np.bool_)
    residuals = np.vstack([first - origin, second - origin - step])
    scatter = np.einsum("ij,ik->jk", residuals, residuals) / len(values)
    # Fisher's direction, shrunk: few points in many dimensions can always be parted by chance.
    ridge = np.trace(scatter) * (4 / len(values) + 0.003) + 1e-9 * (step**2).sum()
    axis = np.linalg.solve(scatter + ridge * np.eye(len(step)), step)
    projected = ((values - origin) * axis).sum(axis=1) / (step * axis).sum()
    places = np.linspace(0, 1, 21)
    density, rim = _density_and_rim(projected, places, 0.15)
    depth = density / rim
    cut = places[depth.argmin()] if depth.min() <= MERGE_ABOVE else np.inf
    return np.asarray(projected >= cut)


def _density_and_rim(values: Doubles, places: Doubles, width: float) -> tuple[Doubles, Doubles]:
    """The smoothed count at each place, and the level to which a valley there would fill."""
    density = np.exp(-0.5 * ((values[:, None] - places) / width) ** 2).sum(axis=0) + 1e-9
    rim = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    return density, rim
