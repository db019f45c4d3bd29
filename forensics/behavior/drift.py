"""Which routes appeared or vanished between two models of a camera."""

import numpy as np

from forensics.records import Doubles
from forensics.records.behavior import Drift, ModelSummary, Route

SAME_ROUTE = 0.12
"""Two paths are one route when, on average, they are within this share of their length."""


def compare(old: ModelSummary, new: ModelSummary) -> Drift:
    """Pair each route with the other model's nearest one, if that is near enough.

    A wide route may be found whole one week and as two lanes the next. That is no change at the
    site, so a route may be in more than one pair.
    """
    gaps = np.array([[_gap(a, b) for b in new.routes] for a in old.routes])
    pairs: set[tuple[int, int]] = set()
    if gaps.size:
        pairs |= set(enumerate(gaps.argmin(axis=1).tolist()))
        pairs |= {(i, j) for j, i in enumerate(gaps.argmin(axis=0).tolist())}
    kept = [(old.routes[i], new.routes[j]) for i, j in sorted(pairs) if gaps[i, j] <= SAME_ROUTE]
    return Drift(
        appeared=tuple(route for route in new.routes if all(route is not b for _, b in kept)),
        vanished=tuple(route for route in old.routes if all(route is not a for a, _ in kept)),
        kept=tuple(kept),
    )


def _gap(first: Route, second: Route) -> float:
    (a, a_length), (b, b_length) = _evenly_spaced(first), _evenly_spaced(second)
    return float(np.linalg.norm(a - b, axis=1).mean()) / max(a_length, b_length, 1e-9)


def _evenly_spaced(route: Route) -> tuple[Doubles, float]:
    path = np.array(route.path)
    along = np.r_[0.0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
    marks = np.linspace(0.0, along[-1], 32)
    return np.column_stack([np.interp(marks, along, axis) for axis in path.T]), float(along[-1])
