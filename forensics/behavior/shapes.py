"""What a track's own stations say about it: pacing about, turning back and swerving."""

from dataclasses import dataclass

import numpy as np

from forensics.behavior.outlines import STATIONS, Outlines
from forensics.kernels import kernel
from forensics.records import Bools, Floats

LINGER_RADIUS = 1.5
"""In units. Time spent within this of one spot is time spent there."""
SWERVE_STATIONS = 4


@dataclass(frozen=True)
class Shapes:
    """Each array is (n, STATIONS), with lengths in units."""

    linger_s: Floats
    back: Floats
    """How much farther this station is from an earlier and a later one than they are apart."""
    swerve: Floats
    """How far it is from midway between the stations a quarter of the path before and after."""


def shapes(tracks: Outlines) -> Shapes:
    found = np.zeros((3, len(tracks), STATIONS), np.float32)
    stations = np.array([tracks.x, tracks.y, tracks.unit, tracks.spent_s])
    _measure(stations, np.array(tracks.seen), np.zeros((STATIONS, STATIONS), np.float32), found)
    return Shapes(*found)


@kernel
def _measure(stations: Floats, seen: Bools, apart: Floats, found: Floats) -> None:
    for track in range(len(seen)):
        x, y, unit = stations[0, track], stations[1, track], stations[2, track]
        for i in range(STATIONS):
            for j in range(STATIONS):
                apart[i, j] = np.sqrt((x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2)
        for i in range(STATIONS):
            if not seen[track, i]:
                continue
            for j in range(STATIONS):
                if seen[track, j] and apart[i, j] < LINGER_RADIUS * unit[i]:
                    found[0, track, i] += stations[3, track, j]
            for a in range(i):
                for b in range(i + 1, STATIONS):
                    back = (min(apart[i, a], apart[i, b]) - apart[a, b]) / unit[i]
                    found[1, track, i] = max(found[1, track, i], back)
            a, b = i - SWERVE_STATIONS, i + SWERVE_STATIONS
            if a >= 0 and b < STATIONS:
                dx, dy = x[i] - (x[a] + x[b]) / 2, y[i] - (y[a] + y[b]) / 2
                found[2, track, i] = np.sqrt(dx * dx + dy * dy) / unit[i]
