"""Count tracks by where they begin and where they end."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forensics.records import Doubles, Integers
from forensics.search.geometry import inside
from forensics.search.motion import Motion
from forensics.search.named import Place

CELLS = 24
DOOR_REACH = 0.17
"""Ends within this share of the picture of a busy spot are counted with it."""
_NINTHS = (
    ("top left", "top", "top right"),
    ("left", "middle", "right"),
    ("bottom left", "bottom", "bottom right"),
)


@dataclass(frozen=True)
class Flow:
    """Each end is the area that it lies in, or else a busy spot named by where it is."""

    origin: str
    destination: str
    tracks: int
    arrow: list[list[float]]
    """The mean start and the mean end."""


def track_ends(motion: Motion, places: Sequence[Place], size: Sequence[float]) -> Doubles:
    """(n, 2, 3) each track's start and end: x, y, and the number of its area or else -1."""
    ends = np.full((len(motion.paths), 2, 3), -1.0)
    for end, points in enumerate((motion.paths.offsets[:-1], motion.paths.offsets[1:] - 1)):
        own = motion.paths.at(points)
        ends[:, end, :2] = own * motion.scales(size)
        for number, place in enumerate(places):
            if place.shape == "area":
                ends[inside(own * motion.scales(place.size), place.array), end, 2] = number
    return ends


def flows(ends: Doubles, places: Sequence[Place], size: Sequence[float]) -> list[Flow]:
    """Busiest first."""
    labels = ends[..., 2].astype(np.int64)
    cells = (CELLS * ends[..., :2] / np.maximum(size, 1e-6)).clip(0, CELLS - 1).astype(np.int64)
    loose = (cells[..., 1] * CELLS + cells[..., 0])[labels < 0]
    doors, door_names = _doors(np.bincount(loose, minlength=CELLS**2))
    labels[labels < 0] = len(places) + doors[loose]
    names = [*(place.name for place in places), *door_names]
    pairs = labels[:, 0] * len(names) + labels[:, 1]
    counts = np.bincount(pairs)
    sums = np.column_stack([np.bincount(pairs, each) for each in ends[..., :2].reshape(-1, 4).T])
    return [
        Flow(
            names[pair // len(names)],
            names[pair % len(names)],
            int(counts[pair]),
            (sums[pair] / counts[pair]).reshape(2, 2).tolist(),
        )
        for pair in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ]


def _doors(counts: Integers) -> tuple[Integers, list[str]]:
    """The busy spot of each cell, and their names. A fixed grid would cut a doorway in two."""
    rows, columns = np.divmod(np.arange(CELLS**2), CELLS)
    doors, ninths = np.full(CELLS**2, -1), []
    names: list[str] = []
    for cell in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        if doors[cell] < 0:
            near = np.hypot(rows - rows[cell], columns - columns[cell]) <= DOOR_REACH * CELLS
            doors[near & (doors < 0)] = len(names)
            ninths.append(ninth := _NINTHS[3 * rows[cell] // CELLS][3 * columns[cell] // CELLS])
            names.append(ninth if ninths.count(ninth) == 1 else f"{ninth} {ninths.count(ninth)}")
    return doors, names
