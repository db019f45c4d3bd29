"""How much tracks resemble one track, from 0 to 1. A likeness is a lead, never an identity."""

from collections.abc import Callable

import numpy as np

from forensics.errors import UsageError
from forensics.records import Floats
from forensics.search.details import TrackDetails
from forensics.search.geometry import Paths
from forensics.search.motion import Motion, numbers
from forensics.store.tables import read_table

Measure = Callable[[Motion], Floats]
"""A likeness for each track of a part; NaN where there is nothing to go by."""

PATH_PLACES = 12
HALF_ALIKE = 0.1
"""Paths that lie apart by this share of the example's extent are half alike."""


def by_appearance(example: TrackDetails) -> Measure:
    """The cosine between the colours of two tracks."""
    looks = example.stored["appearance"][0].as_py()
    if not looks or not any(looks):
        raise UsageError(
            f"Track {example.row['track_id']} has no recorded appearance. Search by its path."
        )
    own = np.frombuffer(looks, np.uint8).astype(np.float32)
    own /= np.linalg.norm(own)

    def measure(motion: Motion) -> Floats:
        column = read_table(motion.case / motion.part.tracks, ["appearance"])["appearance"]
        blank = bytes(len(own))
        filled = (each if each and len(each) == len(own) else blank for each in column.to_pylist())
        others = np.frombuffer(b"".join(filled), np.uint8).reshape(-1, len(own)).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", others, others))
        cosines = np.einsum("ij,j->i", others, own) / np.where(lengths > 0, lengths, np.nan)
        return np.asarray(np.minimum(cosines, 1), np.float32)

    return measure


def by_path(example: TrackDetails) -> Measure:
    """From the mean distance between places equally far along each path, so direction counts."""
    x, y, heights = (numbers(example.points[name]) for name in ("x", "y", "height"))
    own = Paths(np.array([0, len(x)]), x, y).resampled(PATH_PLACES)
    extent = max(np.hypot(np.ptp(x), np.ptp(y)), np.nan_to_num(heights).max(), 1e-6)
    size = [example.stored[f"frame_{side}"][0].as_py() or np.nan for side in ("width", "height")]

    def measure(motion: Motion) -> Floats:
        others = motion.paths_on(size).resampled(PATH_PLACES)
        apart = np.linalg.norm(others - own, axis=2).mean(axis=1)
        return np.asarray(1 / (1 + apart / (HALF_ALIKE * extent)), np.float32)

    return measure
