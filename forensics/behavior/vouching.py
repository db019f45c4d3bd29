"""Learn from the tracks that reviewers have marked normal, however few they are.

A handful of tracks cannot shift what thousands do. So each is kept with how surprising it was, and
a track that takes the same path is excused most of that much surprise, cue by cue.
"""

from dataclasses import dataclass

import numpy as np

from forensics.behavior.calibration import FAMILIES, PRIORS
from forensics.behavior.neighbors import find_neighbors
from forensics.behavior.normality import Comparison
from forensics.behavior.outlines import Outlines
from forensics.behavior.routes import ON_ROUTE
from forensics.records import Doubles, Floats

MOST_VOUCHED = 1000
EXCUSED_SHARE = 0.85
"""Short of all, so that such tracks still rank above the everyday ones."""
SAME_HOUR = 1.0
SAME_SPOT = 2.0
"""Units. A wait or a turn is excused only where the marked track made it."""
AT_A_SPOT = [*FAMILIES["waiting"], *FAMILIES["turning"]]


@dataclass(frozen=True)
class Vouched:
    outlines: Outlines
    surprises: Doubles
    """(cues, n)"""
    spots: Floats
    """(cues, n, 2) where each cue showed most."""
    hours: Floats

    def excused(self, compared: Comparison, hours: Floats) -> Doubles:
        """(cues, tracks) how much of each track's surprise a marked one accounts for."""
        tracks = compared.tracks
        if not len(self.outlines):
            return np.zeros((len(PRIORS), len(tracks)))
        near = find_neighbors(tracks, self.outlines, np.full(len(tracks), -1))
        applies = np.tile(near.whole_distance <= ON_ROUTE, (len(PRIORS), 1, 1))
        apart = np.linalg.norm(self.spots[:, near.whole] - spots(compared)[:, :, None], axis=-1)
        applies[AT_A_SPOT] &= apart[AT_A_SPOT] <= SAME_SPOT * tracks.unit.mean(axis=1)[:, None]
        hours_apart = np.abs((self.hours[near.whole] - hours[:, None] + 12) % 24 - 12)
        applies[FAMILIES["hour"]] &= hours_apart <= SAME_HOUR
        return np.asarray(EXCUSED_SHARE * (self.surprises[:, near.whole] * applies).max(axis=2))


def spots(compared: Comparison) -> Floats:
    """(cues, tracks, 2)"""
    tracks, stations = compared.tracks, np.array([compared.cues[name].station for name in PRIORS])
    rows = np.arange(len(tracks))
    return np.stack([tracks.x[rows, stations], tracks.y[rows, stations]], axis=-1)
