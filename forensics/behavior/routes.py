"""Group a camera's tracks into routes, and decide which routes are too rare to count as normal."""

from dataclasses import dataclass

import numpy as np

from forensics.behavior.dominant_sets import SAMPLE_SIZE, cluster, largest_first, nearest, sample
from forensics.behavior.outlines import STATIONS, Outlines
from forensics.behavior.valleys import SPLIT_SIGMAS, deepest_valley
from forensics.records import Bools, Doubles, Floats, Integers

HANDFUL = 5
LEAST_LANE = 15
LANE_SAMPLE = 600
SAME_WAY = 1.5
"""Small sets whose paths are within this many units of each other are one way through the scene."""
RARE_SHARE = 1.1
"""A route is rare up to this multiple of the false-alarm rate..."""
RARE_TOTAL = 1.5
"""...as long as the rare routes together stay within this multiple."""


@dataclass(frozen=True)
class Routing:
    """The routes of n tracks."""

    route: Integers
    """(n,) from 0, busiest first; -1 for a track on none."""
    rare: Bools
    """(routes,)"""
    paths: Floats
    """(routes, 2 * STATIONS) the vector of each route's most central track."""


def find_routes(tracks: Outlines, false_alarm_rate: float) -> Routing:
    """Cluster whole paths, set the rare ones aside, and part the others into lanes."""
    vectors = tracks.vectors()
    same_way = SAME_WAY * float(np.median(tracks.unit)) * STATIONS**0.5
    route = _adopt_strays(vectors, cluster(vectors, widest=2 * same_way), same_way)
    route = _pool_small(vectors, route, RARE_SHARE * false_alarm_rate * len(route), same_way)
    on_rare = np.append(_rare(vectors, route, false_alarm_rate, same_way), False)[route]
    waiting = list(range(route.max() + 1))
    while waiting:
        label = waiting.pop()
        members = np.flatnonzero(route == label)
        beyond = members[_other_lane(tracks, members)]
        if len(beyond):
            route[beyond] = route.max() + 1
            waiting += [label, route.max()]
    route = largest_first(route)
    rare = np.zeros(route.max() + 1, np.bool_)
    rare[route[on_rare]] = True
    return Routing(route, rare, _central(vectors, route))


def _central(vectors: Floats, route: Integers) -> Floats:
    paths = np.zeros((route.max() + 1, vectors.shape[1]), np.float32)
    for label in range(len(paths)):
        members = vectors[route == label]
        paths[label] = members[((members - np.median(members, axis=0)) ** 2).sum(axis=1).argmin()]
    return paths


def _adopt_strays(vectors: Floats, route: Integers, same_way: float) -> Integers:
    """One kernel width serves the whole scene, so a wide route loses its edges to no set."""
    strays, members = np.flatnonzero(route < 0), np.flatnonzero(route >= 0)
    adopted = route.copy()
    if len(members):
        members = members[sample(len(members), SAMPLE_SIZE)]
        index, distance = nearest(vectors[strays], vectors[members])
        adopted[strays] = np.where(distance <= same_way, route[members[index]], -1)
    return largest_first(adopted)


def _pool_small(vectors: Floats, route: Integers, small: float, same_way: float) -> Integers:
    """A quiet, wide route comes out in pieces, each of which would pass for rare."""
    paths, sizes = _central(vectors, route), np.bincount(route[route >= 0])
    target = np.arange(len(sizes))
    for label in np.flatnonzero(sizes <= small):
        hosts = np.flatnonzero(target[:label] == np.arange(label))
        gaps = np.linalg.norm(paths[hosts] - paths[label], axis=1)
        gaps *= np.where(sizes[hosts] > 2 * small, 2, 0.6)
        if len(hosts) and gaps.min() <= same_way:
            target[label] = hosts[gaps.argmin()]
    return largest_first(np.append(target, -1)[route])


def _rare(vectors: Floats, route: Integers, false_alarm_rate: float, same_way: float) -> Bools:
    """The small routes farthest from the others. Where small routes abound, most are normal."""
    paths, sizes = _central(vectors, route), np.bincount(route[route >= 0])
    shares = sizes / len(route)
    # By chance a route may be short of tracks in a brief history, and then break the stated rate.
    at_most = (sizes + 3 * np.sqrt(sizes)) / len(route)
    surely_few = (at_most <= 1.9 * false_alarm_rate) | (sizes <= HANDFUL)
    small = (shares <= RARE_SHARE * false_alarm_rate) & surely_few
    rare = np.zeros(len(shares), np.bool_)
    if small.all():
        return rare
    _, remoteness = nearest(paths, paths[~small])
    for label in np.argsort(-remoteness * shares, kind="stable"):
        fits = shares[rare].sum() + shares[label] <= RARE_TOTAL * false_alarm_rate
        rare[label] = small[label] and fits and remoteness[label] > same_way / 2
    return rare


def _other_lane(tracks: Outlines, members: Integers) -> Bools:
    """Which members lie beyond the clearest valley across their route; none if it has no valley.

    Tracks of one road start and end at many places along it, which hides its lanes from the
    whole-path vectors, and perspective shows them only near the camera.
    """
    none = np.zeros(len(members), np.bool_)
    if len(members) < 2 * LEAST_LANE:
        return none
    offsets = _sideways(tracks.x[members], tracks.y[members])[:, 1:-1]
    offsets = (offsets[:, :-2] + offsets[:, 1:-1] + offsets[:, 2:]) / 3
    valleys = [deepest_valley(across) for across in offsets[sample(len(members), LANE_SAMPLE)].T]
    station = int(np.argmax([sigmas for sigmas, _ in valleys]))
    sigmas, place = valleys[station]
    beyond = offsets[:, station] > place
    enough = min(beyond.sum(), (~beyond).sum()) >= LEAST_LANE
    return beyond if sigmas > SPLIT_SIGMAS and enough else none


def _sideways(x: Floats, y: Floats) -> Doubles:
    """(n, STATIONS): how far to one side each path passes the stations of the median path."""
    paths = x.astype(np.float64) + 1j * y
    middle = np.median(x, axis=0) + 1j * np.median(y, axis=0)
    heading = np.exp(1j * np.angle(np.gradient(paths, axis=1)))
    rows, offsets = np.arange(len(paths)), np.zeros(paths.shape)
    for station, place in enumerate(middle):
        closest = np.abs(paths - place).argmin(axis=1)
        offsets[:, station] = ((paths[rows, closest] - place) / heading[rows, closest]).imag
    return offsets
