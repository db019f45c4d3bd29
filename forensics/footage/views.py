"""Tell whether tiny pictures show the same scene."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from forensics.records import Doubles
from forensics.records.footage import Recording
from forensics.times import DAY_US

VIEW_SIZE = (32, 24)
MIN_LIKENESS = 0.4
PLAIN_CONTRAST = 1.0
"""Grey levels between neighbouring cells, below which a picture shows nothing to go by."""
STARK_CONTRAST = 8.0
VIEWS_COMPARED = 24
MOVE_EVIDENCE_US = 2 * DAY_US


def same_view(one: bytes, other: bytes) -> bool:
    return any_same_view([one], [other])


def any_same_view(these: Sequence[bytes], those: Sequence[bytes]) -> bool:
    return likeness(these, those) > MIN_LIKENESS


def likeness(these: Sequence[bytes], those: Sequence[bytes]) -> float:
    """Up to 1, for the most alike pair from two runs of pictures, in which night may fall.

    Edges are compared rather than brightness, so that light and passers-by matter little.
    """
    edges = [_edges(views[:: -(-len(views) // VIEWS_COMPARED)]) for views in (these, those)]
    if all(map(_is_plain, edges)):
        return 1.0
    # Squashing keeps one large, stark object from outweighing the rest of the scene.
    first, second = (np.tanh(each / STARK_CONTRAST) for each in edges)
    lengths = np.outer(np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1))
    return float((first @ second.T / np.maximum(lengths, 1e-9)).max())


def find_moves(recordings: Sequence[Recording]) -> list[tuple[Recording, Recording]]:
    """The pairs of one camera's dated files, in time order, between which it was turned.

    Night can make a view unrecognisable too, so no view from the days before may come again in the
    days after.
    """
    starts_us, moves = [recording.start_us for recording in recordings], []
    for place, (last, following) in enumerate(pairwise(recordings), 1):
        if not same_view(last.last_view, following.first_view):
            earlier = recordings[bisect_left(starts_us, last.start_us - MOVE_EVIDENCE_US) : place]
            later = recordings[
                place : bisect_left(starts_us, following.start_us + MOVE_EVIDENCE_US)
            ]
            before, after = [r.last_view for r in reversed(earlier)], [r.first_view for r in later]
            is_blind = any(_is_plain(_edges(views)) for views in (before, after))
            if not (is_blind or any_same_view(before, after)):
                moves.append((last, following))
    return moves


def _is_plain(edges: Doubles) -> bool:
    return bool(np.abs(edges).mean(axis=1).max() < PLAIN_CONTRAST)


def _edges(views: Sequence[bytes]) -> Doubles:
    """(views, edges)"""
    pictures = np.frombuffer(b"".join(views), np.uint8).reshape(-1, *VIEW_SIZE[::-1]).astype(float)
    return np.hstack([np.diff(pictures, axis=axis).reshape(len(views), -1) for axis in (1, 2)])
