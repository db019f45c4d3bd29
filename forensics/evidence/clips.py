"""Cut footage, whatever its codec, into H.264 that a browser plays, with tracks drawn on it."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from forensics.errors import UsageError
from forensics.evidence.drawing import DrawnTrack, with_caption
from forensics.evidence.sources import RecordingRow, analyzed_recordings, source_frames
from forensics.records import Bytes
from forensics.records.case import FOREVER_US, corrected_us
from forensics.search.details import track_details
from forensics.search.views import Snapshot, fetch
from forensics.times import SECOND_US, When, span_us, spell_time, to_datetime, to_us, zone_named

LEAD_US = 3 * SECOND_US // 2
LONGEST_CLIP_US = 90 * SECOND_US
PICTURE_PIXELS = 960 * 540
SHORTEST_STEP_US = 60_000
LONGEST_STEP_US = SECOND_US
"""A gap in the footage is played as no longer than this; the caption shows the true time."""


def track_clip(snapshot: Snapshot, track_id: str) -> bytes:
    """An MP4 of one visit. Of a very long one, the part round its oddest moment."""
    details = track_details(snapshot, track_id)
    if not details.recordings:
        raise UsageError("That track was imported, so it has no video.")
    track = DrawnTrack.of(details.points, "")
    from_us, until_us = int(track.times_us[0]) - LEAD_US, int(track.times_us[-1]) + LEAD_US
    oddest_us = from_us + to_us(details.row["oddest_time"]) - to_us(details.row["start_time"])
    from_us = max(from_us, min(oddest_us - LONGEST_CLIP_US // 2, until_us - LONGEST_CLIP_US))
    recordings = sorted(details.recordings.values(), key=lambda row: row["start_us"])
    spans = [(row, from_us, min(until_us, from_us + LONGEST_CLIP_US)) for row in recordings]
    out = io.BytesIO()
    _encode(_pictures(snapshot, spans, [track]), out)
    return out.getvalue()


def annotated_video(
    snapshot: Snapshot, camera: str, since: When | None, until: When | None, out: Path
) -> None:
    """A camera's footage with every track drawn on it."""
    [camera] = snapshot.chosen_cameras(camera)
    since_us, until_us = span_us(since, until, zone_named(snapshot.manifest.settings.timezone))
    from_us, to_us = (since_us or -FOREVER_US), (FOREVER_US if until_us is None else until_us)
    with snapshot.connect(lambda name, _: name == camera) as database:
        recordings = analyzed_recordings(database, camera)
        query = """
            FROM stored_points WHERE track_id IN (
                SELECT track_id FROM tracks
                WHERE epoch_us(end_time) >= ? AND epoch_us(start_time) <= ?
            ) ORDER BY track_id, elapsed_s
        """
        points = fetch(database, query, from_us, to_us)
    ids, firsts, counts = np.unique(
        points["track_id"].to_numpy(), return_index=True, return_counts=True
    )
    tracks = [
        DrawnTrack.of(points.slice(*span), key[:5])
        for key, *span in zip(ids, firsts, counts, strict=True)
    ]
    spans = []
    for row in recordings:
        error_us = _true_us(snapshot, row, row["start_us"]) - row["start_us"]
        if row["start_us"] + error_us < to_us and row["end_us"] + error_us > from_us:
            spans.append((row, from_us - error_us, min(to_us - error_us, row["end_us"])))
    if not spans:
        raise UsageError(
            f"{camera} has no analyzed footage in that span. `forensics status` shows what it has."
        )
    with out.open("wb") as file:
        _encode(_pictures(snapshot, spans, tracks), file)


def _true_us(snapshot: Snapshot, row: RecordingRow, recorded_us: int) -> int:
    corrections = snapshot.corrections_of(row["camera"]) if row["is_dated"] else ()
    return int(corrected_us(np.array([recorded_us]), corrections)[0])


def _pictures(
    snapshot: Snapshot, spans: Sequence[tuple[RecordingRow, int, int]], tracks: Sequence[DrawnTrack]
) -> Iterator[tuple[int, Bytes]]:
    """Each finished picture, with the time from the one before."""
    zone, latest_us = zone_named(snapshot.manifest.settings.timezone), None
    for row, from_us, until_us in spans:
        scale = math.sqrt(PICTURE_PIXELS / (row["width"] * row["height"]))
        size = [round(row[side] * scale / 2) * 2 for side in ("width", "height")]
        own = [track for track in tracks if row["recording_id"] in track.recording_ids]
        for time_us, frame, turns in source_frames(snapshot.case, row, from_us, until_us):
            step_us = 0 if latest_us is None else abs(time_us - latest_us)
            if latest_us is not None and step_us < SHORTEST_STEP_US:
                continue
            width, height = size[::-1] if turns % 2 else size
            stored = frame.reformat(width, height, "bgr24").to_ndarray()
            picture = np.array(np.rot90(stored, turns), np.uint8, order="C")
            for track in own:
                if track.times_us[0] - LEAD_US <= time_us <= track.times_us[-1] + LEAD_US:
                    track.draw(picture, time_us, scale)
            caption = spell_time(to_datetime(_true_us(snapshot, row, time_us), zone))
            if not row["is_dated"]:
                caption = f"undated, {timedelta(seconds=time_us // SECOND_US)} into the file"
            latest_us = time_us
            yield min(step_us, LONGEST_STEP_US), with_caption(picture, caption)


def _encode(pictures: Iterable[tuple[int, Bytes]], out: BinaryIO) -> None:
    with av.open(out, "w", "mp4") as container:
        options = {"preset": "ultrafast", "crf": "24", "g": "20"}
        stream = container.add_stream("libx264", options=options)
        stream.codec_context.time_base = Fraction(1, 1000)
        shown_us = 0
        for step_us, picture in pictures:
            if not step_us:
                stream.height, stream.width = picture.shape[:2]
            shown_us += step_us
            frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
            frame.pts, frame.time_base = shown_us // 1000, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
