"""Parts of a set of trajectories."""

import numpy as np

from forensics.records import Integers
from forensics.records.behavior import Trajectories


def select(tracks: Trajectories, rows: Integers) -> Trajectories:
    """The tracks at `rows`."""
    return _spans(tracks, rows, tracks.offsets[rows], tracks.offsets[rows + 1])


def halves(tracks: Trajectories) -> tuple[Trajectories, Trajectories]:
    """The first and the second half of every track, under the same ids."""
    rows, starts, ends = np.arange(len(tracks)), tracks.offsets[:-1], tracks.offsets[1:]
    kept = (ends - starts + 1) // 2
    return _spans(tracks, rows, starts, starts + kept), _spans(tracks, rows, ends - kept, ends)


def _spans(tracks: Trajectories, rows: Integers, starts: Integers, ends: Integers) -> Trajectories:
    lengths = ends - starts
    offsets = np.concatenate([[0], lengths.cumsum()])
    points = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return Trajectories(
        track_ids=tracks.track_ids[rows],
        hours=tracks.hours[rows],
        offsets=offsets,
        elapsed_s=tracks.elapsed_s[points] - np.repeat(tracks.elapsed_s[starts], lengths),
        x=tracks.x[points],
        y=tracks.y[points],
        width=tracks.width[points],
        height=tracks.height[points],
        observed=tracks.observed[points],
    )
