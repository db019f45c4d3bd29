"""Read trajectories that another tracker wrote: CSV, Parquet or MOT text."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from forensics.delimited import TextTable, column_name, read_table
from forensics.errors import UsageError
from forensics.records import Bools, Doubles, Floats, Integers
from forensics.records.footage import MAX_DURATION_US
from forensics.times import HOUR_US, SECOND_US, instant

ID, WHEN = "track_id|id", "time|frame"
NEEDED = (ID, WHEN, "x", "y")
UNIX_TIMES_S = (1e9, 4e9)
"""A number in this range is a time since 1970; a smaller one counts from the footage's start."""
SHORTEST_STEP_S = 0.002
LONGEST_GAP_US = HOUR_US
"""An id that comes again after longer is another visit: many trackers count afresh each day."""
MAX_LENGTH = 1e9
_SUMMING_ROW = r"(?i)(grand |sub)?(totals?|sum|average):?"
_MOT_START = rb'(?i)\W*(\d+(\.\d*)?(e[+-]\d+)?"?\s*[,;\t| ]\s*"?-?\d|frame\W+id\W+(bb_)?left)'


@dataclass(frozen=True)
class ImportedPoints:
    """Points in track order, and each track's in time order."""

    source_ids: list[str]
    offsets: Integers
    times_us: Integers
    is_dated: bool
    counts_frames: bool
    places: dict[str, Floats]
    """x, y, width and height."""
    observed: Bools


def read_points(path: Path, fps: float, zone: ZoneInfo) -> ImportedPoints:
    try:
        with path.open("rb") as file:
            head = file.read(4096)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    if head.startswith(b"PAR1"):
        table = _parquet(path)
    elif re.match(_MOT_START, head):
        table = _mot(path)
    else:
        table = read_table(path, NEEDED)
    times_us, is_dated = _times(table, fps, zone)
    name = next(name for name in ID.split("|") if name in table.columns)
    texts = pc.cast(table.columns[name], pa.large_string()).fill_null("").dictionary_encode()
    # A spreadsheet may have made 7 into 7.0.
    names = pc.replace_substring_regex(texts.dictionary, r"^(\d+)[.,]0+$", r"\1").to_pylist()
    source_ids, owners = np.unique(np.array(names, object), return_inverse=True)
    owners = owners.astype(np.int32)[texts.indices.to_numpy()]
    if source_ids[0] == "":
        raise table.refusal(name, int(np.argmin(owners)), "but every row needs one")
    if re.fullmatch(_SUMMING_ROW, source_ids[owners[-1]]):
        raise table.refusal(name, len(owners) - 1, "which is a sum and not a track. Remove the row")
    places = {axis: _lengths(table, axis) for axis in ("x", "y", "width", "height")}

    order = np.lexsort((times_us, owners))
    again = np.r_[False, (np.diff(owners[order]) == 0) & (np.diff(times_us[order]) == 0)]
    later, earlier = order[again], order[np.flatnonzero(again) - 1]
    differs = (places["x"][later] != places["x"][earlier]) | (
        places["y"][later] != places["y"][earlier]
    )
    if differs.any():
        cause = "which is at another place at the same moment. Give each track an id of its own"
        raise table.refusal(name, int(later[differs].min()), cause)
    order = order[~again]
    owners, times_us = owners[order], times_us[order]
    begins = np.r_[True, (np.diff(owners) != 0) | (np.diff(times_us) > LONGEST_GAP_US)]
    offsets = np.r_[np.flatnonzero(begins), len(order)]
    source_ids = source_ids[owners[begins]]
    steps_us = np.delete(np.diff(times_us), offsets[1:-1] - 1)
    if len(steps_us) and np.median(steps_us) < SHORTEST_STEP_S * SECOND_US:
        raise UsageError(
            f"{path} has times under {SHORTEST_STEP_S * 1000:g} ms apart, so they may be a "
            "spreadsheet's day numbers. Give seconds, or times such as 2026-03-14 09:30:00.5."
        )
    observed = _observed(table)[order]
    places = {axis: values[order] for axis, values in places.items()}
    return ImportedPoints(
        source_ids.tolist(), offsets, times_us, is_dated, _counts_frames(table), places, observed
    )


class _TypedTable(TextTable):
    """Columns that may be numbers or times already. They have rows, not lines."""

    def refusal(self, name: str, row: int, cause: str) -> UsageError:
        value = self.columns[name][row].as_py()
        return UsageError(
            f"{self.path}, row {row + 1}: {name} is {'empty' if value is None else value}, {cause}."
        )

    def numbers(self, name: str) -> Doubles:
        try:
            return np.asarray(pc.cast(self.columns[name], pa.float64(), safe=False), np.float64)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise UsageError(f"{self.path}: the column {name} does not hold numbers.") from None


def _parquet(path: Path) -> TextTable:
    known = {*"|".join(NEEDED).split("|"), "width", "height", "observed"}
    try:
        with path.open("rb") as file:
            parquet = pq.ParquetFile(file)
            names = [name for name in parquet.schema_arrow.names if column_name(name) in known]
            columns = {column_name(n): parquet.read([n])[n].combine_chunks() for n in names}
    except (pa.ArrowInvalid, OSError) as error:
        raise UsageError(f"{path} is a damaged Parquet file: {error}") from None
    for need in NEEDED:
        if not columns.keys() & need.split("|"):
            raise UsageError(f"{path} has no column named {need.replace('|', ' or ')}.")
    if not parquet.metadata.num_rows:
        raise UsageError(f"{path} has no rows.")
    return _TypedTable(path, columns, np.empty(0, np.int64))


def _mot(path: Path) -> TextTable:
    from forensics.evaluation.track_files import read_tracks

    boxes = read_tracks(path).boxes
    left, top, width, height = boxes.boxes.T
    columns = {
        "id": boxes.identities,
        "frame": boxes.frames,
        "x": left + width / 2,
        "y": top + height,
    }
    columns |= {"width": width, "height": height}
    return _TypedTable(
        path, {name: pa.array(values) for name, values in columns.items()}, boxes.frames
    )


def _finite(table: TextTable, name: str, limit: float) -> Doubles:
    values = table.numbers(name)
    if (wrong := ~(np.abs(values) <= limit)).any():
        raise table.refusal(name, int(wrong.argmax()), f"but must be a number up to {limit:.0f}")
    return values


def _is_blank(table: TextTable, name: str) -> bool:
    if name not in table.columns:
        return True
    column = table.columns[name]
    if pa.types.is_large_string(column.type):
        return not pc.any(pc.not_equal(column, "")).as_py()
    return not pc.any(pc.invert(pc.is_null(column, nan_is_null=True))).as_py()


def _lengths(table: TextTable, name: str) -> Floats:
    if name in ("width", "height") and _is_blank(table, name):
        return np.broadcast_to(np.float32("nan"), len(table.columns["x"]))
    return _finite(table, name, MAX_LENGTH).astype(np.float32)


def _observed(table: TextTable) -> Bools:
    if "observed" not in table.columns:
        return np.ones(len(table.columns["x"]), np.bool_)
    said = pc.utf8_lower(pc.cast(table.columns["observed"], pa.string()))
    return ~np.array(pc.is_in(said, pa.array(["false", "0", "no"])))


def _counts_frames(table: TextTable) -> bool:
    return "frame" in table.columns and _is_blank(table, "time")


def _times(table: TextTable, fps: float, zone: ZoneInfo) -> tuple[Integers, bool]:
    """Microseconds, and whether they are dates."""
    if _counts_frames(table):
        frames = _finite(table, "frame", UNIX_TIMES_S[0] * min(1, fps))
        if (broken := frames != np.round(frames)).any():
            raise table.refusal("frame", int(broken.argmax()), "but must be a whole number")
        return np.round(frames * (SECOND_US / fps)).astype(np.int64), False
    column = table.columns["time"]
    first = column[0].as_py()
    if pa.types.is_timestamp(column.type) and column.type.tz and not column.null_count:
        times_us = np.array(pc.cast(column, pa.timestamp("us", "UTC"), safe=False).cast(pa.int64()))
    elif isinstance(first, datetime) or re.search(r"\d[-/: ]|\.\d+\.", str(first)):
        moments, instants_us = column.dictionary_encode(null_encoding="encode"), []
        for number, moment in enumerate(moments.dictionary.to_pylist()):
            try:
                instants_us.append(instant(moment or "", zone))
            except UsageError as error:
                row = pc.index(moments.indices, number).as_py()
                raise table.refusal("time", row, f"and {str(error).rstrip('.')}") from None
        times_us = np.array(instants_us)[moments.indices.to_numpy()]
    else:
        times_us = np.round(_finite(table, "time", UNIX_TIMES_S[1]) * SECOND_US).astype(np.int64)
        return times_us, bool(times_us.min() >= UNIX_TIMES_S[0] * SECOND_US)
    return times_us, bool(times_us.min() > MAX_DURATION_US)  # our exports of undated tracks are not
