"""Make one track of a visit that overlapping recordings both show.

Overlapping footage is always analyzed, since only its tracks can prove that it is the same.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forensics.footage.views import same_view

LAGS_S = np.arange(-12, 13) / 8
"""Two exports of one moment may be named this far apart."""
SAME_VISIT_SHARE = 0.8
LEAST_COMMON_S = 1.0


@dataclass
class Visit:
    row: dict[str, Any]
    points: dict[str, NDArray[Any]]
    """The stored columns, and `steady_s`: recorded time that never runs backwards."""
    view: bytes
    sightings: list[tuple[int, float, float]]
    """The stretch, start and end of each track that it is made of."""

    @property
    def times_s(self) -> NDArray[Any]:
        return self.points["steady_s"]

    def whole_row(self) -> dict[str, Any]:
        shifts = {f"shift_{axis}": self.points[axis][-1] - self.points[axis][0] for axis in "xy"}
        return self.row | shifts | {"point_count": len(self.times_s)}

    def shares(self) -> list[NDArray[Any]]:
        """x, y, width and height as shares of the picture."""
        sides = zip(("x", "y", "width", "height"), ("frame_width", "frame_height") * 2, strict=True)
        return [self.points[name] / self.row[side] for name, side in sides]


def each_once(visits: list[Visit]) -> list[Visit]:
    """The visits in time order, with every second sighting joined to its first."""
    kept: list[Visit] = []
    in_view: list[Visit] = []
    for visit in sorted(visits, key=lambda each: (each.row["start_us"], each.row["track_id"])):
        in_view = [each for each in in_view if each.times_s[-1] >= visit.times_s[0]]
        fits = [(fit, other) for other in in_view if (fit := _fit(other, visit))]
        if fits:
            (_, lag_s), first = min(fits, key=lambda pair: pair[0])
            _extend(first, visit, lag_s)
        else:
            kept.append(visit)
            in_view += [visit] if visit.row["is_dated"] else []
    return kept


def _fit(first: Visit, second: Visit) -> tuple[float, float] | None:
    """If they are one visit: how far apart they run, and the lag at which that is least."""
    [(stretch, from_s, to_s)] = second.sightings
    seen_together = any(s == stretch and a <= to_s and from_s <= b for s, a, b in first.sightings)
    if seen_together or not same_view(first.view, second.view):
        return None
    (x, y, width, height), theirs = second.shares(), first.shares()
    shorter_s = min(to_s - from_s, first.times_s[-1] - first.times_s[0])
    fits = []
    for lag_s in LAGS_S.tolist():
        at_s = second.times_s + lag_s
        common = (first.times_s[0] <= at_s) & (at_s <= first.times_s[-1])
        if common.any() and np.ptp(at_s[common]) >= min(
            LEAST_COMMON_S, SAME_VISIT_SHARE * shorter_s
        ):
            their_x, their_y = (np.interp(at_s, first.times_s, axis) for axis in theirs[:2])
            apart = np.maximum(2 * abs(their_x - x) / width, 4 * abs(their_y - y) / height)[common]
            if (apart < 1).mean() >= SAME_VISIT_SHARE:
                fits.append((float(apart.mean()), lag_s))
    return min(fits, default=None)


def _extend(first: Visit, second: Visit, lag_s: float) -> None:
    first.sightings += second.sightings
    later = second.times_s + lag_s > first.times_s[-1] + 1e-3
    if later.any():
        added = second.points | {"steady_s": second.times_s + lag_s}
        for names, side in ((("x", "width"), "frame_width"), (("y", "height"), "frame_height")):
            added |= {name: added[name] * (first.row[side] / second.row[side]) for name in names}
        first.points = {name: np.r_[own, added[name][later]] for name, own in first.points.items()}
        first.row["end_us"] = max(first.row["end_us"], second.row["end_us"])
