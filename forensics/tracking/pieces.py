"""Put together the paths of an object that stayed broken into several blobs.

A coat of the ground's own grey leaves a head and a pair of legs, which keep step with each other.
"""

import numpy as np

from forensics.records import Floats
from forensics.tracking.boxes import areas, shared_areas
from forensics.tracking.paths import Path
from forensics.tracking.perspective import Perspective

FEWEST_SIGHTINGS = 3
TOGETHER = 0.7
"""The share of a piece's sightings in which it must sit on the rest of its object."""


def whole_paths(paths: list[Path], perspective: Perspective) -> dict[int, Path]:
    """The paths that are not pieces of another, by their index, each grown to hold its pieces."""
    whole = dict(enumerate(paths))
    present: list[int] = []
    for index in sorted(whole, key=lambda index: paths[index].times_s[0]):
        start_s = paths[index].times_s[0]
        present = [
            other for other in present if other in whole and whole[other].times_s[-1] > start_s
        ]
        for other in present:
            piece, owner = sorted((index, other), key=lambda each: len(whole[each].times_s))
            if grown := _with_piece(whole[owner], whole[piece], perspective):
                whole[owner] = grown
                del whole[piece]
                if piece == index:
                    break
        present.append(index)
    return whole


def _with_piece(owner: Path, piece: Path, perspective: Perspective) -> Path | None:
    before, after = piece.times_s < owner.times_s[0], piece.times_s > owner.times_s[-1]
    both_there = piece.observed & ~before & ~after
    if np.count_nonzero(both_there) < FEWEST_SIGHTINGS:
        return None
    at = np.searchsorted(owner.times_s, piece.times_s[both_there] - 1e-3)
    own, part = owner.boxes[at], piece.boxes[both_there]
    across = _overlap(own, part, 0) > 0.5 * np.minimum(own[:, 2], part[:, 2])
    if across.mean() < TOGETHER:
        return None
    low = np.minimum(own[:, :2], part[:, :2])
    both = np.hstack([low, np.maximum(own[:, :2] + own[:, 2:], part[:, :2] + part[:, 2:]) - low])
    width, height = both[:, 2], both[:, 3]
    short = np.minimum(own[:, 3], part[:, 3]) < 0.7 * height
    # Where everyone is cut in two, a half passes for the usual height. Shape still tells.
    figure = (width > 0.22 * height) & (width < 0.6 * height)
    figure &= (np.minimum(own[:, 3] / own[:, 2], part[:, 3] / part[:, 2]) < 1.8) & (
        np.count_nonzero(both_there) >= 3 * FEWEST_SIGHTINGS
    )
    # A car and the next one in its lane make that shape too, but they move along it.
    sideways, upways = np.ptp(both[:, :2], axis=0)
    figure &= sideways > 2 * upways
    fits = height < 1.25 * perspective.heights(both)
    together = across & short & (fits | figure) & (_overlap(own, part, 1) > -0.55 * height)
    if np.count_nonzero(before | after) <= 0.2 * len(before):
        nested = (shared_areas(own, part) > 0.7 * areas(part)) & (areas(part) < 0.4 * areas(own))
        together |= nested & owner.observed[at]
    elif np.median(width / height) > 0.8:
        return None  # Only a figure is handed on from legs to head. Two cars may pass like that.
    if together.mean() < TOGETHER:
        return None
    boxes = owner.boxes.copy()
    boxes[at[together]] = both[together]
    return Path(
        np.concatenate([piece.times_s[before], owner.times_s, piece.times_s[after]]),
        np.concatenate([piece.boxes[before], boxes, piece.boxes[after]]),
        np.concatenate([piece.observed[before], owner.observed, piece.observed[after]]),
    )


def _overlap(first: Floats, second: Floats, axis: int) -> Floats:
    far = np.minimum(first[:, axis] + first[:, axis + 2], second[:, axis] + second[:, axis + 2])
    return np.asarray(far - np.maximum(first[:, axis], second[:, axis]))
