"""Find the tracks that a filter asks for."""

from dataclasses import dataclass

import pyarrow as pa

from forensics.errors import UsageError
from forensics.records.case import FOREVER_US
from forensics.search.coverage import Coverage, coverage_of
from forensics.search.criteria import Filter
from forensics.search.views import Snapshot, fetch
from forensics.store.manifest import Part
from forensics.times import span_us, zone_named


@dataclass(frozen=True)
class Found:
    tracks: pa.Table
    """Rows of the `tracks` view, each with the `path` of the recording that it starts in."""
    total: int
    """How many match, whatever the limit."""
    coverage: Coverage


def search(snapshot: Snapshot, wanted: Filter) -> Found:
    cameras = snapshot.chosen_cameras(wanted.camera)
    since_us, until_us = span_us(
        wanted.since, wanted.until, zone_named(snapshot.manifest.settings.timezone)
    )
    if min(wanted.limit or 0, wanted.skip) < 0:
        raise UsageError("The limit cannot be negative.")
    corrected = {correction.camera for correction in snapshot.corrections}

    def may_match(camera: str, part: Part) -> bool:
        is_near = part.end_us >= (since_us or -FOREVER_US) and part.start_us <= (
            until_us or FOREVER_US
        )
        return camera in cameras and (is_near or camera in corrected)

    conditions = ["is_anomaly" if wanted.anomalies else "true"]
    conditions += [] if since_us is None else [f"end_time >= make_timestamptz({since_us:d})"]
    conditions += [] if until_us is None else [f"start_time <= make_timestamptz({until_us:d})"]
    matching = f"FROM tracks WHERE {' AND '.join(conditions)}"
    order = ("" if wanted.by_time else "score DESC, ") + "start_time, track_id"
    with snapshot.connect(may_match) as database:
        page = f"""
            SELECT page.*, path FROM ({matching} ORDER BY {order} LIMIT ? OFFSET ?) page
            LEFT JOIN (SELECT recording_id, path FROM recordings WHERE status <> 'copy')
                USING (recording_id)
            ORDER BY {order}
        """
        tracks = fetch(database, page, wanted.limit, wanted.skip)
        [(total,)] = database.execute(f"SELECT count(*) {matching}").fetchall()
        return Found(tracks, total, coverage_of(database, snapshot, cameras, since_us, until_us))
