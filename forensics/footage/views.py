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
    return _all_plain([one, other]) or _any_alike([one], [other])


def any_same_view(these: Sequence[bytes], those: Sequence[bytes]) -> bool:
    """Whether two runs of pictures share a scene, though night may fall in each."""
    these, those = (views[:: -(-len(views) // VIEWS_COMPARED)] for views in (these, those))
    return _all_plain([*these, *those]) or _any_alike(these, those)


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
            if not (_all_plain(before) or _all_plain(after) or any_same_view(before, after)):
                moves.append((last, following))
    return moves


def _all_plain(views: Sequence[bytes]) -> bool:
    return all(np.abs(_edges([view])).mean() < PLAIN_CONTRAST for view in views)


def _any_alike(these: Sequence[bytes], those: Sequence[bytes]) -> bool:
    """Edges are compared rather than brightness, so that light and passers-by matter little."""
    # Squashing keeps one large, stark object from outweighing the rest of the scene.
    first, second = (np.tanh(_edges(views) / STARK_CONTRAST) for views in (these, those))
    lengths = np.outer(np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1))
    return bool((first @ second.T > MIN_LIKENESS * lengths).any())


def _edges(views: Sequence[bytes]) -> Doubles:
    """(views, edges)"""
    pictures = np.frombuffer(b"".join(views), np.uint8).reshape(-1, *VIEW_SIZE[::-1]).astype(float)
    return np.hstack([np.diff(pictures, axis=axis).reshape(len(views), -1) for axis in (1, 2)])
