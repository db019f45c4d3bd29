"""Where paths meet areas and lines, for many tracks at once.

A path is the straight steps between its points, so a step that leaps over an area still enters it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forensics.records import Bools, Doubles, Floats, Integers

NUDGE = np.array([np.sqrt(2), np.sqrt(3)]) * 1e-7
"""Shapes are moved by this much, so that no point of a track lies exactly on an edge."""
STEP_OUT_S = 2.0
"""Someone who is outside an area for less than this has not left it."""


@dataclass(frozen=True)
class Paths:
    """n tracks. Track i has the points, at least one, from `offsets[i]` up to `offsets[i + 1]`."""

    offsets: Integers
    x: Floats
    y: Floats

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def owners(self, points: Integers) -> Integers:
        return np.searchsorted(self.offsets, points, "right") - 1

    def at(self, points: Integers) -> Doubles:
        return np.column_stack([self.x[points], self.y[points]]).astype(np.float64)

    @cached_property
    def goes_on(self) -> Bools:
        """(points - 1,) whether the next point is of the same track."""
        same = np.ones(len(self.x) - 1, np.bool_)
        same[self.offsets[1:-1] - 1] = False
        return same

    def steps_near(self, corners: Doubles) -> Integers:
        """The first point of each step that may touch the corners' bounding box."""
        near = self.goes_on.copy()
        lows, highs = corners.min(axis=0), corners.max(axis=0)
        for axis, low, high in zip((self.x, self.y), lows, highs, strict=True):
            for outside in (axis < np.float32(low), axis > np.float32(high)):
                near &= ~(outside[:-1] & outside[1:])
        return np.flatnonzero(near)

    def resampled(self, count: int) -> Floats:
        """(n, count, 2) places at equal distances along each path."""
        steps = np.hypot(np.diff(self.x), np.diff(self.y))
        along = np.concatenate([[0], np.cumsum(np.where(self.goes_on, steps, 1), dtype=np.float64)])
        wanted = np.linspace(along[self.offsets[:-1]], along[self.offsets[1:] - 1], count, axis=1)
        places = [np.interp(wanted, along, axis) for axis in (self.x, self.y)]
        return np.stack(places, axis=-1).astype(np.float32)


@dataclass(frozen=True)
class Visits:
    """Stays in an area, by track and then by time. Seconds count from the track's start."""

    track: Integers
    from_s: Doubles
    to_s: Doubles


def inside(places: Doubles, corners: Doubles) -> Bools:
    """Whether each of (n, 2) places is in the polygon, by the even-odd rule."""
    corners = corners + NUDGE
    odd = np.zeros(len(places), np.bool_)
    for first, last in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        level = (first[1] > places[:, 1]) != (last[1] > places[:, 1])
        odd ^= level & ((_side(first, last, places) > 0) == (last[1] > first[1]))
    return odd


def visits(paths: Paths, elapsed_s: Floats, corners: Doubles) -> Visits:
    steps, moved = paths.steps_near(corners + NUDGE), corners + NUDGE
    starts, ends = paths.at(steps), paths.at(steps + 1)
    # Being inside changes at the start of a track that begins there, and at each edge that it cuts.
    tracks = [np.flatnonzero(inside(paths.at(paths.offsets[:-1]), corners))]
    times_s = [elapsed_s[paths.offsets[tracks[0]]].astype(np.float64)]
    for first, last in zip(moved, np.roll(moved, -1, axis=0), strict=True):
        cut, share, _ = _cuts(starts, ends, first, last)
        before_s, after_s = elapsed_s[steps[cut]], elapsed_s[steps[cut] + 1]
        tracks.append(paths.owners(steps[cut]))
        times_s.append(share * (after_s - before_s) + before_s)
    still_inside = np.flatnonzero(np.bincount(np.concatenate(tracks)) % 2)
    track = np.concatenate([*tracks, still_inside])
    time_s = np.concatenate([*times_s, elapsed_s[paths.offsets[still_inside + 1] - 1]])
    order = np.lexsort((time_s, track))
    track, from_s, to_s = track[order][::2], time_s[order][::2], time_s[order][1::2]
    begins = np.ones(len(track), np.bool_)
    begins[1:] = (track[1:] != track[:-1]) | (from_s[1:] - to_s[:-1] >= STEP_OUT_S)
    return Visits(track[begins], from_s[begins], to_s[np.roll(begins, -1)])


def crossings(paths: Paths, margin: Floats, corners: Doubles) -> tuple[Integers, Integers]:
    """The track of each crossing of a line, and 1 where it went along `normal`, else -1.

    To cross is to go from clear of the line on one side, by each point's `margin`, to clear of it
    on the other, and between its ends. So neither wobbling on it nor going round it counts.
    """
    first, last = corners + NUDGE
    steps = paths.steps_near(corners + NUDGE)
    cut, _, signs = _cuts(paths.at(steps), paths.at(steps + 1), first, last)
    through = np.zeros(len(paths.x), np.int32)
    through[steps[cut] + 1] = signs
    across = normal(corners)
    distance = (paths.x - first[0]) * across[0] + (paths.y - first[1]) * across[1]
    clear = np.flatnonzero(np.abs(distance) > margin)
    is_beyond = distance[clear] > 0
    turns = np.flatnonzero(is_beyond[1:] != is_beyond[:-1])
    before, after = clear[turns], clear[turns + 1]
    way, passes, track = np.where(is_beyond[turns], -1, 1), through.cumsum(), paths.owners(after)
    counts = (track == paths.owners(before)) & ((passes[after] - passes[before]) * way > 0)
    return track[counts], way[counts]


def normal(corners: Doubles) -> Doubles:
    """The unit vector across a line."""
    along_x, along_y = corners[1] - corners[0]
    return np.asarray(np.array([-along_y, along_x]) / np.hypot(along_x, along_y), np.float64)


def _side(first: Doubles, last: Doubles, places: Doubles) -> Doubles:
    """Positive for places on the side of the line that its normal points to."""
    along, away = last - first, places - first
    return np.asarray(along[..., 0] * away[..., 1] - along[..., 1] * away[..., 0], np.float64)


def _cuts(
    starts: Doubles, ends: Doubles, first: Doubles, last: Doubles
) -> tuple[Integers, Doubles, Integers]:
    """The steps that cut an edge, at what share of their length, and in which direction."""
    before, after = _side(first, last, starts), _side(first, last, ends)
    cut = np.flatnonzero((before > 0) != (after > 0))
    sides = [_side(starts[cut], ends[cut], corner) > 0 for corner in (first, last)]
    cut = cut[sides[0] != sides[1]]
    return cut, before[cut] / (before[cut] - after[cut]), np.where(after[cut] > 0, 1, -1)
