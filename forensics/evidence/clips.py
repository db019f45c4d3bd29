"""Cut footage, whatever its codec, into H.264 that a browser plays, with tracks drawn on it."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from forensics.case_settings import check_range
from forensics.errors import FootageError, UsageError
from forensics.evidence.drawing import DrawnTrack, tracks_between, with_caption
from forensics.evidence.encoding import encode
from forensics.evidence.playback import SHORTEST_STEP_US, Size, pictures, pictures_at, viewing_size
from forensics.evidence.sources import Excerpt, Source, excerpts_between, is_there
from forensics.evidence.time_labels import frame_label
from forensics.records import Bytes
from forensics.records.case import FOREVER_US
from forensics.search.details import track_details
from forensics.search.views import Snapshot
from forensics.times import SECOND_US, When, instant, span_us, to_us, zone_named

LEAD_US = 3 * SECOND_US // 2
LONGEST_MOMENT_S = 120
AFFORDABLE_PIXELS = 320 * 1920 * 1080
"""The work of a quick clip, as pixels decoded: a little over a second for one core."""
SHOWING_COST = 5
"""Drawing and encoding a pixel takes about as long as decoding this many."""
SMALL_PIXELS = 640 * 360
SHORTEST_FULL_RATE_US = 4 * SECOND_US
SKIMMED_PIXELS = 14 * 1920 * 1080
MOST_SKIMMED = 40
SKIMMED_STEP_US = SECOND_US // 3


def track_clip(snapshot: Snapshot, track_id: str, whole: bool = False) -> bytes:
    """An MP4 of one visit.

    Unless `whole`, a visit that would be slow to cut is shown smaller, and if need be at the full
    rate only round its oddest moment. The rest is skimmed by its keyframes, and says so.
    """
    details = track_details(snapshot, track_id)
    if not details.recordings:
        raise UsageError("That track was imported, so it has no video.")
    track = DrawnTrack.of(details.points, "")
    rows = sorted(details.recordings.values(), key=lambda row: row["start_us"])
    sources = [Source.of(snapshot, row).checked() for row in list(filter(is_there, rows)) or rows]
    first_us, last_us = int(track.times_us[0]) - LEAD_US, int(track.times_us[-1]) + LEAD_US
    oddest_us = first_us + LEAD_US + to_us(details.row["oddest_time"])
    oddest_us -= to_us(details.row["start_time"])
    size, length_us = viewing_size(rows[0]), last_us - first_us
    if not whole and length_us > _affordable_us(sources[0], size):
        size = viewing_size(rows[0], SMALL_PIXELS)
        length_us = _affordable_us(sources[0], size)
    from_us = max(first_us, min(oddest_us - length_us // 2, last_us - length_us))
    until_us = min(last_us, from_us + length_us)
    skimmed_us = _skimmed_us(sources, range(first_us, last_us), range(from_us, until_us))

    def skim(span_us: range) -> Iterator[Bytes]:
        for source, times_us in zip(sources, skimmed_us, strict=True):
            wanted = [time_us for time_us in times_us if time_us in span_us]
            for time_us, picture in pictures_at(source, wanted, size) if wanted else ():
                yield finished(snapshot, source, time_us, picture, [track], "FAST FORWARD")

    def played() -> Iterator[tuple[int, Bytes]]:
        before = list(skim(range(first_us, from_us)))
        for at, picture in enumerate(before, -len(before)):
            yield from_us + at * SKIMMED_STEP_US, picture
        excerpts = [Excerpt.within(source, from_us, until_us) for source in sources]
        yield from drawn(snapshot, excerpts, [track], size)
        for at, picture in enumerate(skim(range(until_us, last_us))):
            yield until_us + at * SKIMMED_STEP_US, picture

    if not (clip := mp4(played())):
        raise FootageError(f"{rows[0]['path']} has no picture of that track that can be decoded.")
    return clip


def moment_clip(snapshot: Snapshot, camera: str, at: When, seconds: float) -> bytes | None:
    """An MP4 of a camera from a true time on, with its tracks drawn. None without footage."""
    [camera] = snapshot.chosen_cameras(camera)
    from_us, until_us = moment_us(snapshot, at, seconds)
    excerpts = excerpts_between(snapshot, camera, from_us, until_us)
    if sum(not excerpt.source.row["is_dated"] for excerpt in excerpts) > 1:
        raise UsageError(
            f"{camera} has several undated files, so a time does not say which is meant. Give "
            "their starts to `forensics analyze` with --list."
        )
    if not (excerpts := one_timeline(excerpts)):
        return None
    tracks = tracks_between(snapshot, camera, excerpts)
    return mp4(drawn(snapshot, excerpts, tracks, viewing_size(excerpts[0].source.row))) or None


def annotated_video(
    snapshot: Snapshot, camera: str, since: When | None, until: When | None, out: Path
) -> None:
    """A camera's footage with every track drawn on it."""
    [camera] = snapshot.chosen_cameras(camera)
    since_us, until_us = span_us(since, until, zone_named(snapshot.manifest.settings.timezone))
    until_us = FOREVER_US if until_us is None else until_us
    excerpts = excerpts_between(snapshot, camera, since_us or -FOREVER_US, until_us)
    if not excerpts:
        raise UsageError(
            f"{camera} has no analyzed footage in that span. `forensics status` shows what it has."
        )
    size = viewing_size(excerpts[0].source.row)
    for excerpt in excerpts:
        excerpt.source.checked()
    with out.open("wb") as file:
        encode(drawn(snapshot, excerpts, tracks_between(snapshot, camera, excerpts), size), file)


def moment_us(snapshot: Snapshot, at: When, seconds: float) -> tuple[int, int]:
    check_range("The length, in seconds,", seconds, 0.5, LONGEST_MOMENT_S)
    from_us = instant(at, zone_named(snapshot.manifest.settings.timezone))
    return from_us, from_us + round(seconds * SECOND_US)


def one_timeline(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """The excerpts that can still be played, less what an earlier one shows too."""
    kept: list[Excerpt] = []
    for excerpt in excerpts:
        if kept and not excerpt.source.row["is_dated"]:  # all undated files start at zero
            continue
        from_us = max(excerpt.from_us, kept[-1].to_us) if kept else excerpt.from_us
        if from_us < excerpt.to_us and is_there(excerpt.source.row):
            kept.append(replace(excerpt, from_us=from_us))
    return kept


def drawn(
    snapshot: Snapshot,
    excerpts: Sequence[Excerpt],
    tracks: Sequence[DrawnTrack],
    size: Size,
    remark: str = "",
) -> Iterator[tuple[int, Bytes]]:
    """Each finished picture, with its recorded time."""
    for excerpt in excerpts:
        if excerpt.from_us < excerpt.to_us:
            source = excerpt.source
            own = [track for track in tracks if source.row["recording_id"] in track.recording_ids]
            for time_us, picture in pictures(excerpt, size):
                yield time_us, finished(snapshot, source, time_us, picture, own, remark)


def finished(
    snapshot: Snapshot,
    source: Source,
    time_us: int,
    picture: Bytes,
    tracks: Iterable[DrawnTrack],
    remark: str,
) -> Bytes:
    """The picture with the tracks of its moment and its caption."""
    scale = np.divide(picture.shape[1::-1], (source.row["width"], source.row["height"]))
    for track in tracks:
        if track.times_us[0] - LEAD_US <= time_us <= track.times_us[-1] + LEAD_US:
            track.draw(picture, time_us, scale)
    return with_caption(picture, frame_label(snapshot, source, time_us), remark)


def mp4(timed_pictures: Iterable[tuple[int, Bytes]], title: str = "") -> bytes:
    """Empty if there are no pictures."""
    out = io.BytesIO()
    return out.getvalue() if encode(timed_pictures, out, title=title) else b""


def _affordable_us(source: Source, size: Size) -> int:
    step_us = source.recording.duration_us / len(source.index.times_us)
    frame_pixels = source.row["width"] * source.row["height"]
    frame_pixels += SHOWING_COST * math.prod(size) / math.ceil(SHORTEST_STEP_US / step_us)
    return max(SHORTEST_FULL_RATE_US, round(step_us * AFFORDABLE_PIXELS / frame_pixels))


def _skimmed_us(sources: Sequence[Source], visit_us: range, played_us: range) -> list[list[int]]:
    """For each source, the keyframes that stand for the rest of the visit."""
    found = [
        (number, time_us)
        for number, source in enumerate(sources)
        for media_us in np.unique(source.index.times_us[source.index.keyframes]).tolist()
        if (time_us := source.recording.start_us + media_us) in visit_us
        if time_us not in played_us and media_us >= 0
    ]
    affordable = SKIMMED_PIXELS // (sources[0].row["width"] * sources[0].row["height"])
    count = min(len(found), MOST_SKIMMED, max(2, affordable))
    chosen = [found[at] for at in np.linspace(0, len(found) - 1, count).round().astype(int)]
    return [[us for own, us in chosen if own == number] for number in range(len(sources))]
