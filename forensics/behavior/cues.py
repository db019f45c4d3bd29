"""The ways in which a track can differ from the normal tracks around it.

Each cue is the logarithm of a ratio of what the track did to what its neighbours do, so the units
of time and length cancel, and so does perspective.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from forensics.behavior.neighbors import Neighbors, find_neighbors
from forensics.behavior.outlines import STATIONS, Outlines
from forensics.behavior.shapes import Shapes, shapes
from forensics.records import Bools, Doubles, Integers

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
    flow, peers = _flow_cue_and_peers(tracks, normal, near, own_rows)
    others, expected = company
    hour = Cue(np.log((expected + 3) / (others + 3)), np.zeros(len(tracks), int), others, expected)
    return {
        **_path_cues(tracks, near, own, theirs),
        "flow": flow,
        **_speed_cues(tracks, normal, peers),
        **_waiting_cues(tracks, normal, peers, own, theirs),
        **_turning_cues(tracks, normal, near, own, route_back),
        **_size_cues(tracks, normal, peers),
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


def _flow_cue_and_peers(
    tracks: Outlines, normal: Outlines, near: Neighbors, own_rows: Integers
) -> tuple[Cue, Integers]:
    """How much better the track would fit facing the other way, as in an oncoming lane.

    The figure is the share of the path that is against the flow, if that explains the misfit. The
    peers, shaped as `near.local`, are the stations that a speed, wait or size is compared with.
    """
    forward = _misfit(tracks, near)
    squares, backward = np.nan_to_num(forward) ** 2, forward.copy()
    # A track that fits as it is needs no second search.
    rows = np.flatnonzero(squares.mean(axis=1) > 0.4**2)
    turned = tracks[rows].turned_round()
    oncoming = find_neighbors(turned, normal, own_rows[rows])
    backward[rows] = _misfit(turned, oncoming)
    against = backward < np.minimum(0.6 * forward, NEARBY)
    explained = (squares * against).sum(axis=1) > 0.5 * squares.sum(axis=1)
    share = explained * against.sum(axis=1) / tracks.seen.sum(axis=1)
    # On a two-way path a few oncoming tracks may be the nearest by chance, but not a dozen.
    gain = np.zeros_like(forward)
    dozenth = oncoming.local_distance[..., 11]
    gain[rows] = np.maximum(np.log((forward[rows] + 0.2) / (dozenth + 0.2)), 0)
    peers = _close(near)
    # A car going the wrong way is compared with the cars in that lane, not with distant walkers.
    peers[rows] = np.where(against[rows, :, None], _close(oncoming), peers[rows])
    value = _quantile(gain, 0.5) * (share >= 0.4)
    return Cue(value, _peak(gain), share, np.zeros(len(tracks))), peers


def _close(near: Neighbors) -> Integers:
    """In a short history the nearest few may be all that came this way. The rest become -1."""
    reach = np.maximum(1.5 * near.local_distance[..., 3:4], NEARBY)
    return np.where(near.local_distance <= reach, near.local, -1)


def _speed_cues(tracks: Outlines, normal: Outlines, peers: Integers) -> dict[str, Cue]:
    speed = np.where(tracks.seen, tracks.log_speed, np.nan)
    around = _gather(np.where(normal.seen, normal.log_speed, np.nan), peers)
    slowest, middle, fastest = _quantiles(around, (0.07, 0.5, 0.93))
    trust = _trust(tracks)
    # Partly against the neighbours' extreme, so that more is allowed where speeds are mixed.
    over, under = speed - (middle + 2 * fastest) / 3, (middle + slowest) / 2 - speed
    under[_among_larger(tracks, normal, peers)] = 0
    low, high = np.exp(_quantiles(speed - middle, (0.4, 0.6)))
    one = np.ones(len(tracks))
    # Breaking into a run shows in only part of the path, but all through that part.
    kept_up = sliding_window_view(over, ODD_STATIONS, axis=1).min(axis=2)
    first = _peak(kept_up)
    halfway = first + ODD_STATIONS // 2
    dash = _trust(tracks, ODD_STATIONS / STATIONS) * _at(kept_up, first)
    return {
        "dash": Cue(dash, halfway, np.exp(_at(speed - middle, halfway)), one),
        "fast": Cue(trust * _quantile(over, 0.6), _peak(over), high, one),
        "slow": Cue(trust * _quantile(under, 0.6), _peak(under), low, one),
    }


def _waiting_cues(
    tracks: Outlines, normal: Outlines, peers: Integers, own: Shapes, theirs: Shapes
) -> dict[str, Cue]:
    brief_s = BRIEF_SHARE * np.median(normal.spent_s.sum(axis=1) + normal.stay_s.max(axis=1)) + 1e-9
    # People who wait for the same thing do not stand on the same spot.
    padded = np.pad(normal.stay_s, ((0, 0), (1, 1)))
    stay_near_s = np.maximum.reduce([padded[:, shift : shift + STATIONS] for shift in range(3)])
    # A slow walker takes long over every spot, and that is no stop.
    stay_s = tracks.stay_s - _quantile(tracks.stay_s, 0.5)[:, None]
    linger_s = own.linger_s * ~_among_larger(tracks, normal, peers)
    cues = {}
    for name, seconds, others in (
        ("stay", stay_s, stay_near_s),
        ("linger", linger_s, theirs.linger_s),
    ):
        usual = _quantile(_gather(others, peers), 0.8)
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


def _size_cues(tracks: Outlines, normal: Outlines, peers: Integers) -> dict[str, Cue]:
    smallest, middle, largest = _quantiles(_gather(normal.log_size, peers), (0.07, 0.5, 0.8))
    size = np.where(tracks.seen, tracks.log_size, np.nan)
    ratio, one = np.exp(_quantile(size - middle, 0.5)), np.ones(len(tracks))
    trust = (1 + _trust(tracks)) / 2
    halfway = np.full(len(tracks), STATIONS // 2)
    return {
        "large": Cue(trust * _quantile(size - (middle + largest) / 2, 0.5), halfway, ratio, one),
        # Something partly hidden looks small, so only its largest showings count.
        "small": Cue(trust * _quantile(smallest - size, 0.2), halfway, ratio, one),
    }


def _trust(tracks: Outlines, share: float = 1.0) -> Numbers:
    """From 0 to 1: a few steps, in that share of the path, give too rough a speed or size."""
    steps = np.hypot(np.diff(tracks.x), np.diff(tracks.y)) / tracks.unit[:, 1:]
    return np.asarray(np.minimum((steps * tracks.seen[:, 1:]).sum(axis=1) * share / 3, 1))


def _among_larger(tracks: Outlines, normal: Outlines, peers: Integers) -> Bools:
    """A walker on the road is not slow for being slower than the cars."""
    shortfall = _quantile(_gather(normal.log_size, peers), 0.5) - tracks.log_size
    return np.asarray(shortfall > np.log(1.4))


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
