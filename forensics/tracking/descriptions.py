"""Describe a finished track: its picture, colours, size, speed and rough kind."""

import numpy as np

from forensics.records.blobs import COMPARED
from forensics.records.motion import Track
from forensics.tracking.appearance import color_names
from forensics.tracking.boxes import centres
from forensics.tracking.chains import Chains
from forensics.tracking.paths import Path
from forensics.tracking.table import SegmentTable

MOVING = 0.15
"""Usual heights a second."""
LEAST_SIZE = 10.0
"""Pixels. Anything smaller has no shape to go by."""
UPRIGHT = 0.65
"""The widest that a person's box is, over its height."""


def described(table: SegmentTable, chains: Chains, chain: int, path: Path) -> Track:
    """The track of one chain."""
    rows = chains.members[chain]
    # The longest whole sighting, unless it is of a mere piece.
    clearness = table.weights[rows] * np.minimum(table.masses[rows] / chains.masses[chain], 1) ** 4
    pictures = [table.segments[rows[at]].thumbnail for at in np.argsort(-clearness, kind="stable")]
    histogram = np.einsum("i,ijk->jk", table.weights[rows], table.histograms[rows])
    signature = np.sqrt(histogram[:, :COMPARED] / max(histogram[:, :COMPARED].sum(), 1e-6))
    return Track(
        path.times_s,
        path.boxes,
        path.observed,
        next(filter(None, pictures), b""),
        _kind(table, chains, chain, path),
        *color_names(histogram),
        size=float(chains.statures[chain]),
        speed=_speed(table, path),
        appearance=np.round(255 * signature).astype(np.uint8).tobytes(),
    )


def _speed(table: SegmentTable, path: Path) -> float:
    if len(path.times_s) < 2:
        return float("nan")
    steps = np.linalg.norm(np.diff(centres(path.boxes), axis=0), axis=1)
    speeds = steps / np.diff(path.times_s) / table.perspective.heights(path.boxes[1:])
    moving = speeds[speeds > MOVING]
    return float(np.median(moving)) if len(moving) else 0.0


def _kind(table: SegmentTable, chains: Chains, chain: int, path: Path) -> str:
    stature, fill = chains.statures[chain], chains.fills[chain]
    aspect = chains.breadths[chain] / stature
    among_people = table.perspective.aspect < (0.45 if table.perspective.fill > 0.72 else UPRIGHT)
    # What is higher than the picture shows no shape.
    towering = np.median(path.boxes[:, 3]) > 0.9 * table.size[1]
    # People leave gaps beside their heads and between their legs. A vehicle fills its box.
    upright = aspect < (0.45 if fill > 0.72 else UPRIGHT)
    if towering or np.median(path.boxes[:, 2:].max(axis=1)) < LEAST_SIZE:
        return "other"
    if upright:
        return "person"
    if among_people and stature < 0.5:
        return "other"
    if among_people and fill < 0.62:
        return "group" if stature > 0.85 else "other"
    return "vehicle" if fill > 0.5 and (chains.masses[chain] > 1.5 or not among_people) else "other"
