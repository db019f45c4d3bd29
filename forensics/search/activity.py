"""What goes on at one camera: how many are there, where they go and where they wait."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forensics.errors import UsageError
from forensics.records import Bools, Doubles, Integers
from forensics.search import named
from forensics.search.coverage import Coverage
from forensics.search.criteria import Filter
from forensics.search.flows import Flow, flows, track_ends
from forensics.search.motion import Motion, each_part, numbers
from forensics.search.named import Place
from forensics.search.selection import END_US, START_US, select
from forensics.search.timeline import axis_of
from forensics.search.views import Snapshot, fetch
from forensics.store.manifest import Part

MAP_COLUMNS = 48


@dataclass(frozen=True)
class Presence:
    """For each step of time."""

    edges_us: Integers
    is_dated: bool
    arrived: Integers
    most_at_once: Integers
    examined: Doubles


@dataclass(frozen=True)
class Count:
    place: str
    what: str
    """entered, or crossed and which way."""
    tracks: int
    times: int
    mean_stay_s: float | None


@dataclass(frozen=True)
class Activity:
    camera: str
    kinds: dict[str, int]
    """Tracks of each kind. A group is one track, and someone who comes back is another."""
    presence: list[Presence]
    counts: list[Count]
    flows: list[Flow]
    cell: float
    """The side, in pixels, of the cells of the two maps, which begin at the picture's top left."""
    passes: Doubles
    """(rows, columns) how many tracks came through each cell."""
    dwell_s: Doubles
    """(rows, columns) how long, on average, each of them spent there."""
    coverage: Coverage


@dataclass(frozen=True)
class _Sums:
    maps: Doubles
    """(2, cells) tracks and seconds."""
    counts: Doubles
    """(rows of counts, 3) tracks, times and seconds."""
    ends: Doubles
    """As `track_ends` gives them."""


def activity(snapshot: Snapshot, wanted: Filter) -> Activity:
    selection = select(snapshot, wanted)
    if len(selection.cameras) != 1:
        raise UsageError(f"Say which camera: {', '.join(selection.cameras) or 'there is none'}.")
    [camera] = selection.cameras
    with selection.connect() as database:
        axes = filter(None, [axis_of(selection, database, dated) for dated in (True, False)])
        query = f"""
            SELECT track_id, start_us, {START_US} AS from_us, {END_US} AS to_us,
                is_dated::TINYINT AS is_dated,
                dense_rank() OVER (ORDER BY if(is_dated, NULL, recording_id)) AS timeline
            FROM matching ORDER BY start_us
        """
        tracks = fetch(database, query)
        query = "SELECT coalesce(kind, 'unknown'), count(*) FROM matching GROUP BY ALL"
        kinds = Counter(dict(database.execute(query).fetchall()))
    presence = []
    for axis in axes:
        own, strip = numbers(tracks["is_dated"]) == axis.is_dated, axis.strips[camera]
        starts_us, ends_us, timelines = (
            numbers(tracks[n])[own] for n in ("from_us", "to_us", "timeline")
        )
        # Undated files all start at zero, but their visitors were not there together.
        most = np.zeros(len(axis.edges_us) - 1, np.int64)
        for together in (timelines == each for each in np.unique(timelines)):
            most = np.maximum(
                most, _most_at_once(starts_us[together], ends_us[together], axis.edges_us)
            )
        presence.append(Presence(axis.edges_us, axis.is_dated, strip.tracks, most, strip.examined))
    places = named.places_on(snapshot, camera)
    size, is_filmed = named.picture_size(snapshot, camera)
    reach = size if is_filmed else named.imported_bounds(snapshot, camera)[2:]
    cell = max(*reach, 1e-6) / MAP_COLUMNS
    shape = tuple(max(1, int(np.ceil(side / cell - 1e-6))) for side in reach[::-1])
    ask = partial(_sums, snapshot, tracks, places, reach, cell, shape)
    sums = each_part(ask, snapshot.parts(selection.wants))
    passes, seconds = sum((each.maps for each in sums), np.zeros((2, shape[0] * shape[1])))
    labels = [(p, what) for p in places for what in (p.ways if p.shape == "line" else [""])]
    counts = sum((each.counts for each in sums), np.zeros((len(labels), 3)))
    return Activity(
        camera,
        dict(kinds.most_common()),
        presence,
        [_count(*label, *row) for label, row in zip(labels, counts.tolist(), strict=True)],
        flows(np.concatenate([np.empty((0, 2, 3)), *(each.ends for each in sums)]), places, reach),
        cell,
        passes.reshape(shape),
        (seconds / np.maximum(passes, 1)).reshape(shape),
        selection.coverage(),
    )


def _most_at_once(starts_us: Integers, ends_us: Integers, edges_us: Integers) -> Integers:
    """The number present is highest at a step's beginning, or as somebody arrives."""
    starts_us, ends_us = np.sort(starts_us), np.sort(ends_us)
    moments_us = np.concatenate([edges_us[:-1], starts_us[starts_us >= edges_us[0]]])
    present = np.searchsorted(starts_us, moments_us, "right") - np.searchsorted(ends_us, moments_us)
    most = np.zeros(len(edges_us) - 1, np.int64)
    np.maximum.at(most, np.searchsorted(edges_us[:-1], moments_us, "right") - 1, present)
    return most


def _sums(
    snapshot: Snapshot,
    tracks: pa.Table,
    places: list[Place],
    size: list[float],
    cell: float,
    shape: tuple[int, ...],
    part: Part,
) -> _Sums:
    motion = Motion(snapshot.case, part)
    first, last = np.searchsorted(numbers(tracks["start_us"]), [part.start_us, part.end_us + 1])
    ids = tracks["track_id"].slice(first, last - first).combine_chunks()
    chosen = numbers(pc.is_in(motion.tracks["track_id"], ids).cast(pa.int8())) > 0
    counts = [row for place in places for row in _counted(motion, chosen, place)]
    return _Sums(
        _maps(motion, chosen, size, cell, shape),
        np.reshape(counts, (-1, 3)),
        track_ends(motion, places, size)[chosen],
    )


def _maps(
    motion: Motion, chosen: Bools, size: list[float], cell: float, shape: tuple[int, ...]
) -> Doubles:
    paths, total = motion.paths_on(size), shape[0] * shape[1]
    row, column = (
        (axis / np.float32(cell)).clip(0, count - 1).astype(np.int32)
        for axis, count in zip((paths.y, paths.x), shape, strict=True)
    )
    cells, lengths = row * shape[1] + column, np.diff(paths.offsets)
    kept = np.repeat(chosen, lengths)
    steps_s = np.diff(motion.elapsed_s) * (paths.goes_on & kept[:-1])
    seen = np.sort((np.repeat(np.arange(len(paths)) * total, lengths) + cells)[kept])
    once = seen[np.flatnonzero(np.diff(seen, prepend=-1))] % total
    return np.stack([np.bincount(once, minlength=total), np.bincount(cells[:-1], steps_s, total)])


def _counted(motion: Motion, chosen: Bools, place: Place) -> list[tuple[float, float, float]]:
    if place.shape == "area":
        stays = motion.visits(place)
        own = chosen[stays.track]
        seconds = np.sum(stays.to_s - stays.from_s, where=own)
        return [(len(np.unique(stays.track[own])), own.sum(), seconds)]
    tracks, ways = motion.crossings(place)
    crossers = (tracks[chosen[tracks] & (ways == place.way(each))] for each in place.ways)
    return [(len(np.unique(each)), len(each), 0) for each in crossers]


def _count(place: Place, way: str, tracks: float, times: float, seconds: float) -> Count:
    stay_s = seconds / times if times and not way else None
    return Count(
        place.name, f"crossed {way}" if way else "entered", int(tracks), int(times), stay_s
    )
