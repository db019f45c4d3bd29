"""Everything that a case holds about one track."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from forensics.errors import UsageError
from forensics.search.views import Snapshot, fetch
from forensics.store import schemas
from forensics.times import to_us


@dataclass(frozen=True)
class TrackDetails:
    row: dict[str, Any]
    """From the `tracks` view."""
    stored: pa.Table
    """Its one row, as the case keeps it."""
    points: pa.Table
    """As the case keeps them, in order, with the corrected `time` as a last column."""
    recordings: dict[str, dict[str, Any]]
    """Those that it passes through, by id; none for an imported track."""


def track_details(snapshot: Snapshot, track_id: str) -> TrackDetails:
    track_id = track_id.strip().lower()
    with snapshot.connect() as database:
        rows = fetch(database, "FROM tracks WHERE track_id = ?", track_id).to_pylist()
    if not rows:
        raise UsageError(f"The case has no track {track_id!r}. `forensics search` lists their ids.")
    start_us = to_us(rows[0]["recorded_start_time"])
    with snapshot.connect(
        lambda camera, part: (
            camera == rows[0]["camera"] and part.start_us <= start_us <= part.end_us
        )
    ) as database:
        stored, points, recordings = (
            fetch(database, query, track_id)
            for query in (
                "FROM stored_tracks WHERE track_id = ?",
                """SELECT *, true_time(camera, is_dated, time_us) AS time
                FROM stored_points WHERE track_id = ? ORDER BY elapsed_s""",
                """FROM stored_recordings WHERE status <> 'copy'
                AND recording_id IN (SELECT recording_id FROM stored_points WHERE track_id = ?)""",
            )
        )
    by_id = {recording["recording_id"]: recording for recording in recordings.to_pylist()}
    return TrackDetails(rows[0], stored.cast(schemas.TRACKS), points, by_id)


def thumbnails(snapshot: Snapshot, track_ids: Sequence[str]) -> dict[str, bytes]:
    """JPEG pictures of those tracks that have one."""
    query = """
        SELECT track_id, thumbnail FROM stored_tracks
        WHERE track_id IN (SELECT unnest(?::VARCHAR[])) AND octet_length(thumbnail) > 0
    """
    with snapshot.connect() as database:
        return dict(database.execute(query, [list(track_ids)]).fetchall())
