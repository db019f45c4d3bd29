"""Put together the paths of an object that stayed broken into several blobs.

A coat of the ground's own grey leaves a head and a pair of legs, which keep step with each other.
"""

from dataclasses import replace

import numpy as np

from forensics.records import Floats
from forensics.tracking.boxes import areas, shared_areas
from forensics.tracking.paths import Path
from forensics.tracking.perspective import Perspective

TOGETHER = 0.7
"""The share of a piece's sightings in which it must sit on the rest of its object."""


def whole_paths(paths: list[Path], perspective: Perspective) -> dict[int, Path]:
    """The paths that are not pieces of another, by their index, each grown to hold its pieces."""
    whole = dict(enumerate(paths))
    present: list[int] = []
    for index in sorted(whole, key=lambda index: paths[index].times_s[0]):
        start_s = paths[index].times_s[0]
        present = [
            other for other in present if other in whole and paths[other].times_s[-1] > start_s
        ]
        for other in present:
            piece, owner = sorted((index, other), key=lambda each: len(paths[each].times_s))
            if grown := _with_piece(whole[owner], whole[piece], perspective):
                whole[owner] = grown
                del whole[piece]
                if piece == index:
                    break
        present.append(index)
    return whole


def _with_piece(owner: Path, piece: Path, perspective: Perspective) -> Path | None:
    times_s = piece.times_s[piece.observed]
    if times_s[0] < owner.times_s[0] - 0.5 or times_s[-1] > owner.times_s[-1] + 0.5:
        return None
    at = np.searchsorted(owner.times_s, times_s - 1e-3).clip(max=len(owner.times_s) - 1)
    own, part = owner.boxes[at], piece.boxes[piece.observed]
    across = _overlap(own, part, 0) > 0.5 * np.minimum(own[:, 2], part[:, 2])
    if across.mean() < TOGETHER:
        return None
    low = np.minimum(own[:, :2], part[:, :2])
    both = np.hstack([low, np.maximum(own[:, :2] + own[:, 2:], part[:, :2] + part[:, 2:]) - low])
    usual = perspective.heights(both)
    short = np.minimum(own[:, 3], part[:, 3]) < 0.7 * both[:, 3]
    stacked = short & (both[:, 3] < 1.25 * usual) & (_overlap(own, part, 1) > -0.4 * usual)
    if len(piece.times_s) > 0.7 * len(owner.times_s):
        # If everyone is cut in two there, a half passes for the usual height. Shape still tells.
        figure = (both[:, 2] > 0.25 * both[:, 3]) & (both[:, 2] < 0.6 * both[:, 3])
        stacked |= short & figure & (_overlap(own, part, 1) > -0.3 * both[:, 3])
    nested = (shared_areas(own, part) > 0.7 * areas(part)) & (areas(part) < 0.4 * areas(own))
    together = across & (stacked | (nested & owner.observed[at]))
    if together.mean() < TOGETHER:
        return None
    boxes = owner.boxes.copy()
    boxes[at[together]] = both[together]
    return replace(owner, boxes=boxes)


def _overlap(first: Floats, second: Floats, axis: int) -> Floats:
    far = np.minimum(first[:, axis] + first[:, axis + 2], second[:, axis] + second[:, axis + 2])
    return np.asarray(far - np.maximum(first[:, axis], second[:, axis]))
