"""Read stored tracks as a behaviour model sees them."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from forensics.records import Bools, Doubles, Integers
from forensics.records.behavior import Trajectories
from forensics.records.case import corrected_us
from forensics.store.manifest import ModelVersion
from forensics.times import DAY_US, HOUR_US, to_datetime, zone_named

POINT_COLUMNS = ("time_us", "elapsed_s", "x", "y", "width", "height", "observed")
QUARTER_HOUR_US = HOUR_US // 4
"""Every zone changes its offset on one of these."""


def local_hours(times_us: Integers, zone: ZoneInfo) -> Doubles:
    quarters, places = np.unique(times_us // QUARTER_HOUR_US, return_inverse=True)
    offsets = [to_datetime(int(each) * QUARTER_HOUR_US, zone).utcoffset() for each in quarters]
    offsets_us = np.array(offsets, "timedelta64[us]").astype(np.int64)
    return np.asarray((times_us + offsets_us[places]) % DAY_US / HOUR_US, np.float64)


def select(tracks: pa.Table, points: pa.Table, chosen: Bools) -> tuple[pa.Table, pa.Table]:
    """Some of the tracks, with their points."""
    if chosen.all():
        return tracks, points
    return tracks.filter(chosen), points.filter(np.repeat(chosen, tracks["point_count"].to_numpy()))


def view_numbers(tracks: pa.Table, views_from_us: Sequence[int]) -> Integers:
    """Which of the camera's views each track was seen in."""
    starts_us: Integers = tracks["start_us"].to_numpy()
    return np.maximum(0, np.searchsorted(views_from_us, starts_us, "right") - 1)


def as_trajectories(tracks: pa.Table, points: pa.Table, version: ModelVersion) -> Trajectories:
    counts = tracks["point_count"].to_numpy()
    true_us = corrected_us(tracks["start_us"].to_numpy(), version.corrections)
    hours = np.where(
        tracks["is_dated"].to_numpy(), local_hours(true_us, zone_named(version.timezone)), np.nan
    )
    lengths = {name: points[name].to_numpy() for name in ("x", "y", "width", "height")}
    sides = zip(
        ("frame_width", "frame_height"), version.frame_size, ("x width", "y height"), strict=True
    )
    for column, usual, names in sides:
        own = tracks[column].fill_null(usual).to_numpy()
        if usual and (own != usual).any():
            scale = np.repeat(usual / own, counts).astype(np.float32)
            lengths |= {name: lengths[name] * scale for name in names.split()}
    return Trajectories(
        track_ids=tracks["track_id"].to_numpy().astype(np.str_),
        hours=hours.astype(np.float32),
        offsets=np.r_[0, np.cumsum(counts)],
        elapsed_s=np.array(points["elapsed_s"]),
        observed=np.array(points["observed"]),
        # Copies, since numba would compile each kernel again for arrays that are read-only.
        **{name: np.array(values) for name, values in lengths.items()},
    )
