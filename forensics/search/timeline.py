"""Each camera's tracks, alarms and coverage, in equal steps of time."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from forensics.footage.coverage import flatten
from forensics.records import Doubles, Integers
from forensics.records.footage import Span
from forensics.search.coverage import Coverage
from forensics.search.criteria import Filter
from forensics.search.selection import END_US, START_US, Selection, select
from forensics.search.views import Database, Snapshot
from forensics.times import SECOND_US, to_datetime, zone_named

MOST_STEPS = 120
_STEPS_S = (
    *(count * unit for unit in (1, 60) for count in (1, 2, 5, 10, 15, 30)),
    *(hours * 3600 for hours in (1, 2, 3, 6, 12)),
    *(86400 * 2**power for power in range(14)),
)


@dataclass(frozen=True)
class Strip:
    """One camera's figures for each step."""

    tracks: Integers
    """Counted where they begin."""
    flagged: Integers
    examined: Doubles
    """The share of the step."""


@dataclass(frozen=True)
class Axis:
    edges_us: Integers
    is_dated: bool
    """If not, times count from the start of each file."""
    strips: dict[str, Strip]


@dataclass(frozen=True)
class Timeline:
    axes: list[Axis]
    """Dated and undated footage cannot share one."""
    coverage: Coverage


def timeline(snapshot: Snapshot, wanted: Filter) -> Timeline:
    selection = select(snapshot, wanted)
    with selection.connect() as database:
        axes = [axis_of(selection, database, is_dated) for is_dated in (True, False)]
    return Timeline([axis for axis in axes if axis], selection.coverage())


def axis_of(selection: Selection, database: Database, is_dated: bool) -> Axis | None:
    """It spans the footage and the tracks of the asked time. None if there are neither."""
    spans: dict[str, list[Span]] = {}
    for camera, undated_id, *fields in selection.snapshot.examined[0]:
        if camera in selection.cameras and is_dated == (undated_id is None):
            spans.setdefault(camera, []).append(Span(*fields))
    ends_us = [us for own in spans.values() for span in own for us in (span.start_us, span.end_us)]
    imported = [n for n in selection.cameras if selection.snapshot.manifest.cameras[n].imports]
    if imported:
        query = f"""
            SELECT camera, min({START_US}), max({END_US}) + 1 FROM matching
            WHERE is_dated = ? AND list_contains(?, camera) GROUP BY ALL
        """
        for camera, *extent_us in database.execute(query, [is_dated, imported]).fetchall():
            spans.setdefault(camera, [])
            ends_us += extent_us
    if not ends_us:
        return None
    from_us = min(ends_us) if selection.since_us is None else max(selection.since_us, min(ends_us))
    to_us = max(ends_us) if selection.until_us is None else min(selection.until_us, max(ends_us))
    if from_us >= to_us:
        return None
    zone = zone_named(selection.snapshot.manifest.settings.timezone if is_dated else "UTC")
    edges_us = _edges_us(from_us, to_us, zone)
    steps = len(edges_us) - 1
    counts = {camera: np.zeros((2, steps), np.int64) for camera in sorted(spans)}
    query = f"""
        SELECT camera, ({START_US} - {edges_us[0]}) // {edges_us[1] - edges_us[0]},
            count(*), count(*) FILTER (is_anomaly)
        FROM matching WHERE is_dated = ? GROUP BY ALL
    """
    for camera, step, *found in database.execute(query, [is_dated]).fetchall():
        counts[camera][:, min(max(step, 0), steps - 1)] += found
    strips = {
        camera: Strip(own[0], own[1], _examined(spans[camera], edges_us, from_us, to_us))
        for camera, own in counts.items()
    }
    return Axis(edges_us, is_dated, strips)


def _edges_us(from_us: int, to_us: int, zone: ZoneInfo) -> Integers:
    """Round steps, which begin at a round local time."""
    step_us = next(s for s in _STEPS_S if s * SECOND_US * MOST_STEPS >= to_us - from_us) * SECOND_US
    offset = to_datetime(from_us, zone).utcoffset()
    local_us = from_us + (round(offset.total_seconds()) * SECOND_US if offset else 0)
    return np.arange(from_us - local_us % step_us, to_us + step_us, step_us)


def _examined(spans: list[Span], edges_us: Integers, from_us: int, to_us: int) -> Doubles:
    """Of the part of each step that lies in the span. NaN for imported tracks."""
    if not spans:
        return np.full(len(edges_us) - 1, np.nan)
    edges_us = edges_us.clip(from_us, to_us)
    good = [(span.start_us, span.end_us) for span in flatten(spans) if span.status == "analyzed"]
    examined_us = sum(np.diff(edges_us.clip(*span)) for span in good)
    return np.asarray(examined_us / np.maximum(np.diff(edges_us), 1), np.float64)
