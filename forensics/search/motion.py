"""Read the paths of a part's tracks, and say which of them meet a filter's areas and lines."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from forensics.records import Bools, Floats, Integers
from forensics.search import geometry
from forensics.search.criteria import Filter
from forensics.search.geometry import Paths, Visits
from forensics.search.named import Place
from forensics.store.folder import CaseFolder
from forensics.store.manifest import Part
from forensics.store.tables import read_table

Answer = TypeVar("Answer")

WOBBLE_HEIGHTS = 0.1
"""How far the foot of a box wanders while its object stands still."""
WOBBLE_OF_DIAGONAL = 0.01
"""The same, for imported tracks that have no boxes."""


@dataclass(frozen=True)
class Motion:
    """One part's tracks, in the order of its files. Each column is read when first needed."""

    case: CaseFolder
    part: Part

    @cached_property
    def tracks(self) -> pa.Table:
        columns = ["track_id", "point_count", "frame_width", "frame_height"]
        return read_table(self.case / self.part.tracks, columns)

    @cached_property
    def paths(self) -> Paths:
        offsets = np.concatenate([[0], np.cumsum(numbers(self.tracks["point_count"]))])
        return Paths(offsets, self._column("x"), self._column("y"))

    @cached_property
    def elapsed_s(self) -> Floats:
        return self._column("elapsed_s")

    @cached_property
    def heights(self) -> Floats:
        return self._column("height")

    def scales(self, size: Sequence[float]) -> Floats:
        """(n, 2) what takes each track's pixels to those of a picture of this size."""
        own = np.column_stack([numbers(self.tracks[f"frame_{s}"]) for s in ("width", "height")])
        return np.asarray(np.nan_to_num(np.divide(size, own), nan=1), np.float32)

    def paths_on(self, size: Sequence[float]) -> Paths:
        """A camera's resolution may have changed since a place was drawn."""
        scales, paths = self.scales(size), self.paths
        if (scales == 1).all():
            return paths
        across, down = np.repeat(scales, np.diff(paths.offsets), axis=0).T
        return Paths(paths.offsets, paths.x * across, paths.y * down)

    def visits(self, area: Place) -> Visits:
        return geometry.visits(self.paths_on(area.size), self.elapsed_s, area.array)

    def crossings(self, line: Place) -> tuple[Integers, Integers]:
        heights = self.heights * np.repeat(
            self.scales(line.size)[:, 1], np.diff(self.paths.offsets)
        )
        unboxed = np.float32(WOBBLE_OF_DIAGONAL * math.hypot(*line.size))
        margin = np.where(heights > 0, heights * np.float32(WOBBLE_HEIGHTS), unboxed)
        return geometry.crossings(self.paths_on(line.size), margin, line.array)

    def _column(self, name: str) -> Floats:
        return numbers(read_table(self.case / self.part.points, [name])[name])


def numbers(column: pa.ChunkedArray) -> NDArray[Any]:
    """With NaN for null. `to_numpy` would do for all, but it imports pandas."""
    if column.null_count == len(column):
        return np.full(len(column), np.nan, np.float32)
    if column.null_count:
        return np.asarray(column.to_numpy())
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks])


def each_part(ask: Callable[[Part], Answer], parts: Sequence[Part]) -> list[Answer]:
    """Parts go one at a time to each core, so memory stays flat however long the span."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(ask, [part for part in parts if part.track_count]))


def moving_as_wanted(motion: Motion, wanted: Filter, places: dict[str, Place]) -> Bools:
    """`places` holds the filter's areas and lines, by the field that names each."""
    count = motion.part.track_count
    meets = np.ones(count, np.bool_)

    def keep(tracks: Integers) -> None:
        meets[np.bincount(tracks, minlength=count) == 0] = False

    if area := places.get("area"):
        stays = motion.visits(area)
        keep(stays.track[stays.to_s - stays.from_s >= (wanted.stayed or 0) - 1e-3])
    if line := places.get("line"):
        tracks, ways = motion.crossings(line)
        asked = [line.way(each) for each in wanted.chosen("towards")] or [-1, 1]
        keep(tracks[np.isin(ways, asked)])
    if "from_area" in places:
        origins, goals = motion.visits(places["from_area"]), motion.visits(places["to_area"])
        first_s = np.full(count, np.inf)
        np.minimum.at(first_s, origins.track, origins.from_s)
        keep(goals.track[goals.from_s > first_s[goals.track]])
    return meets
