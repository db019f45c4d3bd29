"""Tracks as a tracker would report them from a tilted camera over a plaza, 24 m by 16 m."""

from dataclasses import dataclass, replace

import numpy as np

from forensics.behavior.methods import METHODS
from forensics.records.behavior import Trajectories
from forensics.settings import BehaviorSettings

EAST = [(-12, 3), (0, 3.5), (12, 3)]
WEST = [(12, 11), (-12, 11)]
TURN = [(-12, 3), (-4, 4), (-3, 8), (-3, 16)]
SOUTH = [(9, 16), (9, 0)]
ROUTES = [EAST, WEST, TURN, SOUTH]
FPS = 8


@dataclass(frozen=True)
class Walk:
    ground: np.ndarray
    """(n, 2) metres, one row a frame."""
    size_m: tuple = (0.55, 1.7)
    hour: float = np.nan
    hidden: slice | None = None


def walk(rng, corners, speed=None, wait_s=0.0, spread_m=0.45, **others):
    corners = np.array(corners, float)
    corners += rng.normal(0, spread_m, 2) + rng.normal(0, spread_m / 2, corners.shape)
    along = np.r_[0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum()]
    marks = np.arange(0, along[-1], (speed or 1.35 * rng.lognormal(0, 0.12)) / FPS)
    middle = len(marks) // 2
    marks = np.insert(marks, middle, np.full(int(wait_s * FPS), marks[middle]))
    return Walk(np.column_stack([np.interp(marks, along, axis) for axis in corners.T]), **others)


def crowd(rng, count, routes=ROUTES, flaws=True):
    """With `flaws`, a tenth are pairs in one box and a tenth are seen only in part."""
    walks = []
    for i in range(count):
        one, chance = walk(rng, routes[i % len(routes)]), rng.random()
        if flaws and chance < 0.1:
            one = replace(one, size_m=(1.1, 1.8))
        elif flaws and chance < 0.2:
            start = rng.integers(len(one.ground) // 2)
            one = replace(one, ground=one.ground[start : start + rng.integers(8, 60)])
        walks.append(one)
    return walks


def film(walks, seed=0, prefix="t"):
    rng, rows = np.random.default_rng(seed), []
    for one in walks:
        count = len(one.ground)
        pixels_per_m = 900 / (one.ground[:, 1] + 16)
        noise = rng.normal(0, 0.05, (4, count))
        build = rng.lognormal(0, 0.05)
        observed = np.ones(count)
        observed[one.hidden or slice(0)] = 0
        rows.append(
            [
                np.arange(count) / FPS,
                700 + (one.ground[:, 0] + noise[0]) * pixels_per_m,
                (12 + noise[1]) * pixels_per_m,
                (one.size_m[0] * build + noise[2]) * pixels_per_m,
                (one.size_m[1] * build + noise[3]) * pixels_per_m,
                observed,
            ]
        )
    *columns, observed = np.hstack([np.zeros((6, 0)), *rows]).astype(np.float32)
    return Trajectories(
        np.array([f"{prefix}{i}" for i in range(len(walks))], str),
        np.array([one.hour for one in walks], np.float32),
        np.cumsum([0] + [len(one.ground) for one in walks]),
        *columns,
        observed > 0,
    )


def train(tracks, recorded_s_by_hour=None, method="default", **settings):
    recorded = np.zeros(24) if recorded_s_by_hour is None else recorded_s_by_hour
    return METHODS[method].train(tracks, recorded, BehaviorSettings(method, **settings))
