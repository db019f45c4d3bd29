"""The ways in which a track can differ from the normal tracks around it.

Each cue is the logarithm of a ratio of what the track did to what its neighbours do, so the units
of time and length cancel, and so does perspective.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forensics.behavior.neighbors import Neighbors, find_neighbors
from forensics.behavior.outlines import STATIONS, Outlines
from forensics.behavior.shapes import Shapes, shapes
from forensics.records import Doubles, Integers

Numbers = NDArray[np.floating[Any]]

BRIEF_SHARE = 0.15
"""A wait of this share of the usual visit's length is no wait at all."""
NEARBY = 1.5
ODD_STATIONS = 4
"""A path is as odd as its worst quarter."""


@dataclass(frozen=True)
class Cue:
    """One measure of n tracks, with the figures that an explanation quotes."""

    value: Numbers
    """Higher is stranger; NaN where it cannot be told."""
    station: Integers
    """Where it shows most."""
    figure: Numbers
    usual: Numbers


def measure_cues(
    tracks: Outlines,
    normal: Outlines,
    near: Neighbors,
    own_rows: Integers,
    route_back: Doubles,
    company: tuple[Doubles, Doubles],
) -> dict[str, Cue]:
    """Every cue, by name.

    `own_rows` is each track's index in `normal`, or -1. `route_back` is, for each normal track, how
    far its route turns back as a rule. `company` is from `company_by_hour`.
    """
    own, theirs = shapes(tracks), shapes(normal)
    # In a short history the nearest few may be all that came this way; the rest say nothing of it.
    reach = np.maximum(1.5 * near.local_distance[..., 3:4], NEARBY)
    near = replace(near, local=np.where(near.local_distance <= reach, near.local, -1))
    others, expected = company
    hour = Cue(np.log((expected + 3) / (others + 3)), np.zeros(len(tracks), int), others, expected)
    return {
        **_path_cues(tracks, near, own, theirs),
        "flow": _flow_cue(tracks, normal, near, own_rows),
        **_speed_cues(tracks, normal, near),
        **_waiting_cues(tracks, normal, near, own, theirs),
        **_turning_cues(tracks, normal, near, own, route_back),
        **_size_cues(tracks, normal, near),
        "hour": hour,
    }


def _misfit(tracks: Outlines, near: Neighbors) -> Numbers:
    """(n, STATIONS) distance to the third normal track that passes each station the same way."""
    return np.where(tracks.seen, _quantile(near.local_distance[..., :5], 0.5), np.nan)


def _path_cues(tracks: Outlines, near: Neighbors, own: Shapes, theirs: Shapes) -> dict[str, Cue]:
    misfit = _misfit(tracks, near)
    worst = -np.sort(-misfit)[:, :ODD_STATIONS]
    local = np.log(np.nansum(worst, axis=1) / np.isfinite(worst).sum(axis=1) + 0.3)
    whole = np.log(_quantile(near.whole_distance[:, :3], 0.5) + 0.4)
    swerve = own.swerve.max(axis=1)
    usual = _quantile(_gather(theirs.swerve.max(axis=1), near.whole), 0.5)
    detour = np.log((swerve + 0.5) / (usual + 0.5))
    return {
        "path": Cue((local + whole) / 2, _peak(misfit), worst[:, 0], _quantile(misfit, 0.5)),
        "detour": Cue((local + detour) / 2, _peak(own.swerve), swerve, usual),
    }


def _flow_cue(tracks: Outlines, normal: Outlines, near: Neighbors, own_rows: Integers) -> Cue:
    """How much better the track would fit facing the other way, as in an oncoming lane.

    The figure is the share of the path that is against the flow, if that explains the misfit.
    """
    forward = _misfit(tracks, near)
    squares, backward = np.nan_to_num(forward) ** 2, forward.copy()
    # A track that fits as it is needs no second search.
    rows = np.flatnonzero(squares.mean(axis=1) > 0.4**2)
    turned = tracks[rows].turned_round()
    backward[rows] = _misfit(turned, find_neighbors(turned, normal, own_rows[rows]))
    against = backward < np.minimum(0.6 * forward, NEARBY)
    explained = (squares * against).sum(axis=1) > 0.5 * squares.sum(axis=1)
    share = explained * against.sum(axis=1) / tracks.seen.sum(axis=1)
    gain = np.log((forward + 0.2) / (backward + 0.2))
    return Cue(_quantile(gain, 0.5) * (share >= 0.4), _peak(gain), share, np.zeros(len(tracks)))


def _speed_cues(tracks: Outlines, normal: Outlines, near: Neighbors) -> dict[str, Cue]:
    speed = np.where(tracks.seen, tracks.log_speed, np.nan)
    around = _gather(np.where(normal.seen, normal.log_speed, np.nan), near.local)
    slowest, middle, fastest = _quantiles(around, (0.07, 0.5, 0.93))
    # A few steps give too rough a speed.
    steps = np.hypot(np.diff(tracks.x), np.diff(tracks.y)) / tracks.unit[:, 1:]
    trust = np.minimum((steps * tracks.seen[:, 1:]).sum(axis=1) / 3, 1)
    # Partly against the neighbours' extreme, so that more is allowed where speeds are mixed.
    over, under = speed - (middle + fastest) / 2, (middle + slowest) / 2 - speed
    low, high = np.exp(_quantiles(speed - middle, (0.4, 0.6)))
    one = np.ones(len(tracks))
    return {
        "fast": Cue(trust * _quantile(over, 0.6), _peak(over), high, one),
        "slow": Cue(trust * _quantile(under, 0.6), _peak(under), low, one),
    }


def _waiting_cues(
    tracks: Outlines, normal: Outlines, near: Neighbors, own: Shapes, theirs: Shapes
) -> dict[str, Cue]:
    brief_s = BRIEF_SHARE * np.median(normal.spent_s.sum(axis=1) + normal.stay_s.max(axis=1)) + 1e-9
    # People who wait for the same thing do not stand on the same spot.
    padded = np.pad(normal.stay_s, ((0, 0), (1, 1)))
    stay_near_s = np.maximum.reduce([padded[:, shift : shift + STATIONS] for shift in range(3)])
    # A slow walker takes long over every spot, and that is no stop.
    stay_s = tracks.stay_s - _quantile(tracks.stay_s, 0.5)[:, None]
    cues = {}
    for name, seconds, others in (
        ("stay", stay_s, stay_near_s),
        ("linger", own.linger_s, theirs.linger_s),
    ):
        usual = _quantile(_gather(others, near.local), 0.8)
        ratio = np.log((seconds + brief_s) / (usual + brief_s))
        station = _peak(ratio)
        cues[name] = Cue(_at(ratio, station), station, _at(seconds, station), _at(usual, station))
    return cues


def _turning_cues(
    tracks: Outlines, normal: Outlines, near: Neighbors, own: Shapes, route_back: Doubles
) -> dict[str, Cue]:
    # A U-turn is normal only on a route that makes it, for a track that keeps close to that route.
    fit = np.exp(-(_quantile(near.whole_distance[:, :3], 0.5) ** 2))
    usual = np.nan_to_num(fit * _quantile(_gather(route_back, near.whole), 0.5))
    usual_step = _quantile(_gather(normal.back_step.max(axis=1), near.whole), 0.8)
    back, step = own.back.max(axis=1), tracks.back_step.max(axis=1)
    return {
        "back": Cue(np.log((back + 1) / (usual + 1)), _peak(own.back), back, usual),
        "back_step": Cue(
            np.log((step + 0.1) / (usual_step + 0.1)), _peak(tracks.back_step), step, usual_step
        ),
    }


def _size_cues(tracks: Outlines, normal: Outlines, near: Neighbors) -> dict[str, Cue]:
    smallest, middle, largest = _quantiles(_gather(normal.log_size, near.local), (0.07, 0.5, 0.8))
    size = np.where(tracks.seen, tracks.log_size, np.nan)
    ratio, one = np.exp(_quantile(size - middle, 0.5)), np.ones(len(tracks))
    halfway = np.full(len(tracks), STATIONS // 2)
    return {
        "large": Cue(_quantile(size - (middle + largest) / 2, 0.5), halfway, ratio, one),
        # Something partly hidden looks small, so only its largest showings count.
        "small": Cue(_quantile(smallest - size, 0.2), halfway, ratio, one),
    }


def _gather(values: Numbers, indices: Integers) -> Numbers:
    """`values` at flat `indices`, and NaN where the index is -1."""
    return np.append(values, np.float32(np.nan))[indices]


def _quantiles(values: Numbers, shares: tuple[float, ...]) -> list[Numbers]:
    """Along the last axis, of the finite values; NaN if none. `np.nanquantile` is slow."""
    finite = np.isfinite(values)
    ordered = np.sort(np.where(finite, values, np.nan))
    last = np.maximum(finite.sum(axis=-1) - 1, 0)
    return [_at(ordered, np.rint(share * last).astype(np.int64)) for share in shares]


def _quantile(values: Numbers, share: float) -> Numbers:
    return _quantiles(values, (share,))[0]


def _at(values: Numbers, indices: Integers) -> Numbers:
    return np.take_along_axis(values, indices[..., None], axis=-1)[..., 0]


def _peak(values: Numbers) -> Integers:
    return np.asarray(np.where(np.isnan(values), -np.inf, values).argmax(axis=1))
