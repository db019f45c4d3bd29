"""Tell whether two tiny pictures show the same scene."""

import numpy as np

from forensics.records import Doubles

VIEW_SIZE = (32, 24)
MIN_LIKENESS = 0.4
PLAIN_CONTRAST = 2.0
"""Grey levels between neighbouring cells, below which a picture shows nothing to go by."""


def same_view(one: bytes, other: bytes) -> bool:
    """Edges are compared rather than brightness, so that light and passers-by matter little."""
    edges = _edges(one), _edges(other)
    if max(np.abs(each).mean() for each in edges) < PLAIN_CONTRAST / 2:
        return True
    # Squashing keeps one large, stark object from outweighing the rest of the scene.
    first, second = (np.tanh(each / (4 * PLAIN_CONTRAST)) for each in edges)
    return bool(first @ second > MIN_LIKENESS * np.linalg.norm(first) * np.linalg.norm(second))


def _edges(view: bytes) -> Doubles:
    picture = np.frombuffer(view, np.uint8).reshape(VIEW_SIZE[::-1]).astype(np.float64)
    return np.concatenate([np.diff(picture, axis=axis).ravel() for axis in (0, 1)])
