"""Parts of a set of trajectories."""

import numpy as np

from forensics.records import Integers
from forensics.records.behavior import Trajectories


def select(tracks: Trajectories, rows: Integers) -> Trajectories:
    """The tracks at `rows`."""
    return _spans(tracks, rows, tracks.offsets[rows], tracks.offsets[rows + 1])


def halves(tracks: Trajectories) -> Trajectories:
    """The first half of every other track and the second half of the rest, under the same ids."""
    rows = np.arange(len(tracks))
    starts, ends = tracks.offsets[:-1], tracks.offsets[1:]
    kept = (ends - starts + 1) // 2
    starts = np.where(rows % 2, ends - kept, starts)
    return _spans(tracks, rows, starts, starts + kept)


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
