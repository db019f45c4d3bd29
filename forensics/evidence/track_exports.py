"""Write a camera's tracks for other programs."""

from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from forensics.errors import UsageError
from forensics.evidence.sources import analyzed_recordings
from forensics.formats import write_csv
from forensics.records import Doubles
from forensics.search.views import Database, Snapshot
from forensics.store.indexes import read_survey
from forensics.times import SECOND_US

TrackFormat = Literal["mot", "csv", "parquet"]

BATCH_ROWS = 1 << 16
_POINTS = """
    SELECT track_id, p.camera, time, x, y, p.width, p.height, observed,
        recorded_time, source_id, p.media_s, sha256
    FROM points p JOIN tracks USING (track_id)
    LEFT JOIN (SELECT DISTINCT recording_id, sha256 FROM recordings) r
        ON r.recording_id = p.recording_id
    ORDER BY start_time, track_id, recorded_time
"""


def track_format(name: str | None, out: Path) -> TrackFormat:
    """The format of that name, or else the one that the file's ending suggests."""
    formats: dict[str, TrackFormat] = {each: each for each in get_args(TrackFormat)}
    chosen = formats.get(name or out.suffix.lower().removeprefix(".").replace("txt", "mot"))
    if chosen is None:
        raise UsageError(f"Say which format {out} is to have: {', '.join(formats)}.")
    return chosen


def export_tracks(snapshot: Snapshot, camera: str, format_name: TrackFormat, out: Path) -> int:
    """Returns the number of tracks."""
    [camera] = snapshot.chosen_cameras(camera)
    with snapshot.connect(lambda name, _: name == camera) as database:
        if format_name == "mot":
            np.savetxt(
                out, _mot_rows(snapshot, database, camera), "%d,%d,%.2f,%.2f,%.2f,%.2f,1,-1,-1,-1"
            )
        else:
            _write_points(database.sql(_POINTS).to_arrow_reader(BATCH_ROWS), format_name, out)
    return snapshot.manifest.cameras[camera].track_count


def _write_points(batches: pa.RecordBatchReader, format_name: TrackFormat, out: Path) -> None:
    if format_name == "csv":
        with out.open("w", encoding="utf-8", newline="") as text:
            write_csv(
                text, batches.schema.names, (row for batch in batches for row in batch.to_pylist())
            )
        return
    with (
        out.open("wb") as file,
        pq.ParquetWriter(file, batches.schema, compression="zstd") as writer,
    ):
        for batch in batches:
            writer.write_batch(batch)


def _mot_rows(snapshot: Snapshot, database: Database, camera: str) -> Doubles:
    """(frame, id, left, top, width, height) for every source frame of every track.

    Frames count from 1 and on through the camera's recordings in time order. Imported tracks keep
    the frame numbers that they came with.
    """
    begins_us, frames_us, reached_us = {}, [np.empty(0, np.int64)], 0
    for row in analyzed_recordings(database, camera):
        times_us = read_survey(snapshot.case, row["index"]).index.times_us
        begins_us[row["recording_id"]] = reached_us
        frames_us.append(reached_us + np.sort(times_us[times_us >= 0]))
        reached_us += row["end_us"] - row["start_us"]
    all_frames_us = np.concatenate(frames_us)
    query = """
        SELECT list(p.recording_id ORDER BY elapsed_s), list(p.media_us ORDER BY elapsed_s),
            list([x - w / 2, y - h, w, h] ORDER BY elapsed_s),
            min(start_us) FILTER (t.is_dated), min(min(start_us) FILTER (t.is_dated)) OVER ()
        FROM (SELECT *, coalesce(width, 0) AS w, coalesce(height, 0) AS h FROM stored_points) p
        JOIN stored_scored t USING (track_id)
        GROUP BY track_id ORDER BY min(start_us), track_id
    """
    imports, blocks = snapshot.manifest.cameras[camera].imports, [np.empty((0, 6))]
    for number, (sources, media_us, boxes, dated_us, earliest_us) in enumerate(
        database.execute(query).fetchall(), 1
    ):
        if sources[0] in imports:
            frame_us = SECOND_US / imports[sources[0]].fps
            at = np.round(
                (np.array(media_us) - (earliest_us - frame_us if dated_us else 0)) / frame_us
            )
            frames = wanted = np.arange(at[0], at[-1] + 1)
        else:
            at = np.array(media_us) + [begins_us[source] for source in sources]
            # Times that went through a window's timeline may be a microsecond out.
            frames = np.arange(*np.searchsorted(all_frames_us, [at[0] - 2, at[-1] + 3])) + 1
            wanted = all_frames_us[frames - 1]
        sides = [np.interp(wanted, at, side) for side in np.transpose(boxes)]
        blocks.append(np.column_stack([frames, np.full(len(frames), number), *sides]))
    rows = np.vstack(blocks)
    return rows[np.argsort(rows[:, 0], kind="stable")]
