"""Replay a camera's visits together on its empty scene, each labelled with its own true time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from forensics.errors import FootageError, UsageError
from forensics.evidence.clips import mp4
from forensics.evidence.cutouts import STEP_US, Cutout, cut_out
from forensics.evidence.drawing import (
    COLORS,
    DrawnTrack,
    by_track,
    draw_label,
    label_box,
    with_caption,
)
from forensics.evidence.empty_scenes import SAMPLE_REACH_US, empty_scene
from forensics.evidence.packing import pack
from forensics.evidence.playback import Size, viewing_size
from forensics.evidence.sources import IF_MOVED, Source, analyzed_recordings, is_there
from forensics.evidence.time_labels import into_file
from forensics.formats import counted
from forensics.records import Bools, Bytes
from forensics.records.case import FOREVER_US
from forensics.search.views import Snapshot, fetch
from forensics.times import SECOND_US, spell_time, to_datetime, zone_named

MOST_TRACKS = 500
USUAL_FRAMES = 55 * SECOND_US // STEP_US
MOST_AT_ONCE = 12
"""On average. With more to show than that, the synopsis runs longer than usual."""
CELL_PIXELS = 16
TITLE = "COMPOSITE of visits from different times"

Labeller = Callable[[Cutout], str]


@dataclass(frozen=True)
class Synopsis:
    mp4: bytes
    shown: int
    left_out: int
    """Tracks whose footage has gone, or that never had any."""

    def __str__(self) -> str:
        lacking = f" It leaves out {self.left_out:,} more, for want of their footage." * bool(
            self.left_out
        )
        return f"A composite of {counted(self.shown)}.{lacking}"


def synopsis(snapshot: Snapshot, track_ids: Sequence[str]) -> Synopsis:
    camera, tracks = _tracks(snapshot, track_ids)
    with snapshot.connect(lambda *_: False) as database:
        rows = {row["recording_id"]: row for row in analyzed_recordings(database, camera)}
    used = rows.keys() & {key for track in tracks for key in track.recording_ids}
    if not used:
        raise UsageError("Those tracks were imported, so they have no video.")
    sources = {key: Source.of(snapshot, rows[key]) for key in sorted(used) if is_there(rows[key])}
    size = viewing_size(rows[min(used)])
    visits = [visit for visit in cut_out(tracks, sources, size) if visit]
    if not visits:
        raise FootageError(f"The footage of those tracks is no longer there. {IF_MOVED}")
    visits.sort(key=lambda visit: visit[0].source.true_us(visit[0].time_us))
    label, caption = _wording(snapshot, visits, len(tracks))
    moves_us = snapshot.manifest.cameras[camera].moves_us
    views: dict[object, list[list[Cutout]]] = defaultdict(list)
    for visit in visits:
        row = visit[0].source.row
        view = bisect_right(moves_us, visit[0].time_us) if row["is_dated"] else row["recording_id"]
        views[view, row["width"], row["height"]].append(visit)

    def replays() -> Iterator[Bytes]:
        for own in views.values():
            scene = _scene(snapshot, own[len(own) // 2][0], list(sources.values()), moves_us, size)
            for picture in _replay(own, scene, label):
                yield with_caption(picture, caption, "COMPOSITE: not at the same time")

    film = mp4(((at * STEP_US, picture) for at, picture in enumerate(replays())), TITLE)
    return Synopsis(film, len(visits), len(tracks) - len(visits))


def _tracks(snapshot: Snapshot, track_ids: Sequence[str]) -> tuple[str, list[DrawnTrack]]:
    ids = sorted({track_id.strip().lower() for track_id in track_ids})
    if not 0 < len(ids) <= MOST_TRACKS:
        raise UsageError(
            f"A synopsis shows from 1 to {MOST_TRACKS} tracks, not {len(ids):,}. Change the search."
        )
    chosen = "WHERE track_id IN (SELECT unnest(?::VARCHAR[]))"
    with snapshot.connect() as database:
        query = f"SELECT track_id, camera, start_us FROM stored_tracks {chosen}"
        found = database.execute(query, [ids]).fetchall()
    if unknown := set(ids) - {row[0] for row in found}:
        raise UsageError(
            f"The case has no track {min(unknown)!r}. `forensics search` lists their ids."
        )
    if len(cameras := sorted({row[1] for row in found})) > 1:
        raise UsageError(f"A synopsis shows one camera. Choose from: {', '.join(cameras)}.")
    with snapshot.connect(
        lambda name, part: (
            name == cameras[0] and any(part.start_us <= row[2] <= part.end_us for row in found)
        )
    ) as database:
        points = fetch(database, f"FROM stored_points {chosen} ORDER BY track_id, elapsed_s", ids)
    return cameras[0], [DrawnTrack.of(own, "") for own in by_track(points)]


def _wording(
    snapshot: Snapshot, visits: Sequence[list[Cutout]], asked: int
) -> tuple[Labeller, str]:
    zone = zone_named(snapshot.manifest.settings.timezone)
    ends = (cutout for visit in visits for cutout in (visit[0], visit[-1]))
    true_us = sorted(end.source.true_us(end.time_us) for end in ends if end.source.row["is_dated"])
    moments = [to_datetime(time_us, zone) for time_us in true_us]
    form = "%H:%M:%S" if len({moment.date() for moment in moments}) == 1 else "%d %b %H:%M:%S"
    form += " %z" if len({moment.utcoffset() for moment in moments}) > 1 else ""

    def label(cutout: Cutout) -> str:
        if not cutout.source.row["is_dated"]:
            return f"undated {into_file(cutout.time_us)}"
        return to_datetime(cutout.source.true_us(cutout.time_us), zone).strftime(form)

    caption = f"{counted(len(visits))}, "
    caption += f"{spell_time(moments[0])} to {moments[-1]:{form}}" if moments else "undated"
    if asked > len(visits):
        caption += f"; {asked - len(visits)} left out, footage gone"
    return label, caption


def _scene(
    snapshot: Snapshot, like: Cutout, sources: Sequence[Source], moves_us: Sequence[int], size: Size
) -> Bytes:
    """The empty scene round one cutout's time, in the same view."""
    row, at_us = like.source.row, like.time_us
    edges_us = [-FOREVER_US, *(moves_us if row["is_dated"] else ()), FOREVER_US]
    view = bisect_right(edges_us, at_us)
    from_us = max(edges_us[view - 1], at_us - SAMPLE_REACH_US)
    to_us = min(edges_us[view], at_us + SAMPLE_REACH_US)
    alike = [s.row for s in sources if s.row["is_dated"] and s.row["width"] == row["width"]]
    scene = empty_scene(snapshot, alike if row["is_dated"] else [row], from_us, to_us, size)
    return np.zeros((size[1], size[0], 3), np.uint8) if scene is None else scene


def _replay(visits: Sequence[list[Cutout]], scene: Bytes, label: Labeller) -> Iterator[Bytes]:
    length = max(USUAL_FRAMES, sum(map(len, visits)) // MOST_AT_ONCE, *map(len, visits))
    starts = pack([_footprint(visit, scene, label) for visit in visits], length)
    frames: dict[int, list[tuple[Cutout, int]]] = defaultdict(list)
    for number, (visit, start) in enumerate(zip(visits, starts, strict=True)):
        for at, cutout in enumerate(visit, start):
            frames[at].append((cutout, number))
    for at in sorted(frames):
        picture = scene.copy()
        nearest_last = sorted(frames[at], key=lambda pair: pair[0].box[3])
        layers = [(cutout, *cutout.layers(scene)) for cutout, _ in nearest_last]
        # Whole boxes go down first, so that nobody is lost for looking like the scene; then the
        # figures, so that no box's own ground covers a neighbour.
        for cutout, pixels, edge, _ in layers:
            cutout.lay(picture, pixels, edge)
        for cutout, pixels, _, matte in layers:
            cutout.lay(picture, pixels, matte)
        for cutout, number in nearest_last:
            color = COLORS[number % len(COLORS)]
            cv2.rectangle(picture, cutout.box[:2], cutout.box[2:], color, 2)
            draw_label(picture, label(cutout), cutout.box, color)
        yield picture


def _footprint(visit: Sequence[Cutout], scene: Bytes, label: Labeller) -> Bools:
    """The cells that a visit and its label cover in each frame."""
    cells = np.zeros((len(visit), *(side // CELL_PIXELS + 1 for side in scene.shape[:2])), np.bool_)
    text = label(visit[0])
    for own, cutout in zip(cells, visit, strict=True):
        for box in (cutout.box, label_box(scene, text, cutout.box)):
            left, top, right, bottom = (side // CELL_PIXELS for side in box)
            own[top : bottom + 1, left : right + 1] = True
    return cells.reshape(len(visit), -1)
