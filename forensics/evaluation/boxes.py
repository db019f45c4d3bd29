"""Identified boxes in numbered frames: what track measures compare."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from forensics.records import Bools, Doubles, Integers


@dataclass(frozen=True)
class TrackBoxes:
    """n boxes in any order, at most one for each identity in a frame."""

    frames: Integers
    """(n,)"""
    identities: Integers
    """(n,)"""
    boxes: Doubles
    """(n, 4) left, top, width and height."""

    def __len__(self) -> int:
        return len(self.frames)

    def where(self, kept: Bools) -> "TrackBoxes":
        return TrackBoxes(self.frames[kept], self.identities[kept], self.boxes[kept])

    def numbered(self) -> tuple[Integers, Integers]:
        """Each box's identity renumbered from 0, and how many boxes each identity has."""
        _, numbers, lengths = np.unique(self.identities, return_inverse=True, return_counts=True)
        return numbers, lengths


def shared_frames(truth: TrackBoxes, found: TrackBoxes) -> Iterator[tuple[Integers, Integers]]:
    """The rows of each, frame by frame in time order, for the frames in which both have boxes."""
    true_rows, found_rows = _rows_by_frame(truth), _rows_by_frame(found)
    for frame in sorted(true_rows.keys() & found_rows.keys()):
        yield true_rows[frame], found_rows[frame]


def _rows_by_frame(tracks: TrackBoxes) -> dict[int, Integers]:
    order = np.argsort(tracks.frames, kind="stable")
    frames, starts = np.unique(tracks.frames[order], return_index=True)
    return dict(zip(frames.tolist(), np.split(order, starts)[1:], strict=True))


def areas(boxes: Doubles) -> Doubles:
    return boxes[:, 2] * boxes[:, 3]


def shared_areas(first: Doubles, second: Doubles) -> Doubles:
    """(n, m) the area that each of n boxes has in common with each of m."""
    low = np.maximum(first[:, None, :2], second[:, :2])
    high = np.minimum(first[:, None, :2] + first[:, None, 2:], second[:, :2] + second[:, 2:])
    return np.asarray(np.maximum(high - low, 0).prod(axis=2))


def ratios(parts: Doubles, wholes: Doubles) -> Doubles:
    """Zero where the whole is zero."""
    return np.asarray(np.divide(parts, wholes, out=np.zeros(parts.shape), where=wholes > 0))
