"""Find the normal tracks that a track follows, as a whole and at each of its stations.

The distance is directed, as Hausdorff's is: every station of the track must lie near the other's
path and point the same way, but need not cover it. So a half-seen track still fits its route.
"""

from dataclasses import dataclass

import numpy as np

from forensics.behavior.outlines import STATIONS, Outlines
from forensics.kernels import kernel
from forensics.records import Floats, Integers

TURN_COST = 8.0
"""Crossing a path at a right angle costs as much as this many squared units beside it."""
LOCAL = 15
WHOLE = 7


@dataclass(frozen=True)
class Neighbors:
    """Nearest first. Where there are too few, the index is -1 and the distance infinite."""

    whole: Integers
    """(n, WHOLE) indices of normal tracks."""
    whole_distance: Floats
    """(n, WHOLE) in units."""
    local: Integers
    """(n, STATIONS, LOCAL) indices into the normal tracks' flattened stations."""
    local_distance: Floats
    """(n, STATIONS, LOCAL) in units."""


def find_neighbors(tracks: Outlines, normal: Outlines, own: Integers) -> Neighbors:
    """`own` is each track's index in `normal`, which is never its neighbour, or -1."""
    n = len(tracks)
    length = np.hypot(*(np.gradient(axis, axis=1) for axis in (normal.x, normal.y)))
    pieces = np.array([normal.x, normal.y, normal.heading_x, normal.heading_y, length / 2])
    queries = np.stack(
        [tracks.x, tracks.y, tracks.heading_x, tracks.heading_y, tracks.unit**-2, tracks.seen], -1
    )
    whole, local = np.full((n, WHOLE), -1), np.full((n, STATIONS, LOCAL), -1)
    whole_cost = np.full(whole.shape, np.inf, np.float32)
    local_cost = np.full(local.shape, np.inf, np.float32)
    _search(
        queries,
        np.array(pieces.transpose(2, 0, 1), order="C"),
        own,
        np.zeros((2, len(normal)), np.float32),
        np.zeros(len(normal), np.int32),
        (whole, whole_cost, local, local_cost),
    )
    whole_cost /= tracks.seen.sum(axis=1, keepdims=True)
    return Neighbors(whole, whole_cost**0.25, local, np.sqrt(local_cost))


@kernel
def _search(
    queries: Floats,
    pieces: Floats,
    own: Integers,
    costs: Floats,
    which: Integers,
    found: tuple[Integers, Floats, Integers, Floats],
) -> None:
    whole, whole_cost, local, local_cost = found
    cost, total = costs[0], costs[1]
    for track in range(len(queries)):
        for j in range(len(total)):
            total[j] = 0
        for station in range(STATIONS):
            _cost_to_paths(queries[track, station], pieces, cost, which)
            if own[track] >= 0:
                cost[own[track]] = np.inf
            # The last station's neighbours are near this one too, which rules most others out.
            bound = np.float32(np.inf)
            if station and local[track, station - 1, LOCAL - 1] >= 0:
                bound = np.float32(0)
                for neighbor in local[track, station - 1]:
                    bound = max(bound, cost[neighbor // STATIONS])
            kept = local[track, station]
            _keep_least(cost, bound, kept, local_cost[track, station])
            for rank in range(LOCAL):
                if kept[rank] >= 0:
                    kept[rank] = kept[rank] * STATIONS + which[kept[rank]]
            if queries[track, station, 5]:
                # Fourth powers: a short excursion counts, but one bad station does not decide.
                for j in range(len(total)):
                    total[j] += cost[j] * cost[j]
        _keep_least(total, np.float32(np.inf), whole[track], whole_cost[track])


@kernel
def _cost_to_paths(query: Floats, pieces: Floats, cost: Floats, which: Integers) -> None:
    """The squared distance from one station to each path, and the piece that is nearest."""
    x, y, heading_x, heading_y, per_square = query[0], query[1], query[2], query[3], query[4]
    trust = np.sqrt(heading_x * heading_x + heading_y * heading_y)
    turn_cost, zero = np.float32(TURN_COST), np.float32(0)
    for j in range(len(cost)):
        cost[j] = np.inf
    for piece in range(STATIONS):
        path = pieces[piece]
        for j in range(len(cost)):
            dx, dy, along_x, along_y = x - path[0, j], y - path[1, j], path[2, j], path[3, j]
            along = min(max(dx * along_x + dy * along_y, -path[4, j]), path[4, j])
            dx, dy = dx - along * along_x, dy - along * along_y
            turn = max(trust - heading_x * along_x - heading_y * along_y, zero)
            value = (dx * dx + dy * dy) * per_square + turn_cost * turn
            nearer = value < cost[j]
            which[j] = np.int32(piece) if nearer else which[j]
            cost[j] = value if nearer else cost[j]


@kernel
def _keep_least(values: Floats, bound: np.float32, indices: Integers, least: Floats) -> None:
    last = len(least) - 1
    for j in range(len(values)):
        if values[j] <= bound and values[j] < least[last]:
            slot = last
            while slot > 0 and least[slot - 1] > values[j]:
                least[slot], indices[slot] = least[slot - 1], indices[slot - 1]
                slot -= 1
            least[slot], indices[slot] = values[j], j
            bound = min(bound, least[last])
