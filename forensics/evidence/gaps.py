"""Choose the footage that shows a track, and account for every moment that it lacks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from forensics.evidence.originals import SourcePacket
from forensics.evidence.sources import Excerpt, Source, analyzed_recordings
from forensics.footage.coverage import NAMING_GAP_US
from forensics.search.details import TrackDetails
from forensics.search.views import Snapshot
from forensics.times import SECOND_US

MARGIN_US = 3 * SECOND_US
SHORTEST_GAP_US = 1000


@dataclass(frozen=True)
class Gap:
    """A span of recorded time without sound pictures."""

    from_us: int
    to_us: int
    kind: str
    """file gone, damaged, no frames, not recorded, or file join."""
    path: str = ""


def excerpts_of(snapshot: Snapshot, details: TrackDetails) -> list[Excerpt]:
    """The visit and a margin: from the files it was seen in, and where they end, from others."""
    times_us = details.points["time_us"].to_numpy()
    from_us, to_us = int(times_us.min()) - MARGIN_US, int(times_us.max()) + MARGIN_US
    own = list(details.recordings.values())
    if not own:
        return []
    with snapshot.connect(lambda *_: False) as database:
        rows = analyzed_recordings(database, details.row["camera"])
    excerpts = [Excerpt.within(Source.of(snapshot, row), from_us, to_us) for row in own]
    for row in rows if own[0]["is_dated"] else ():
        if row["is_dated"] and row["start_us"] < to_us and row["end_us"] > from_us:
            lacking = _uncovered(excerpts, max(from_us, row["start_us"]), min(to_us, row["end_us"]))
            excerpts += [Excerpt(Source.of(snapshot, row), *span) for span in lacking]
    return sorted(excerpts, key=lambda excerpt: excerpt.from_us)


def gaps_between(excerpts: Sequence[Excerpt]) -> list[Gap]:
    ends_us = excerpts[0].from_us, max(excerpt.to_us for excerpt in excerpts)
    return [
        Gap(from_us, to_us, "file join" if to_us - from_us < NAMING_GAP_US else "not recorded")
        for from_us, to_us in _uncovered(excerpts, *ends_us)
    ]


def gaps_within(excerpt: Excerpt, found: Sequence[SourcePacket]) -> list[Gap]:
    """Unlike coverage, this declares the loss of even one frame."""
    ordered = sorted(found, key=lambda packet: packet.media_us)
    from_us, to_us = excerpt.media_us
    edges_us = np.array([*(packet.media_us for packet in ordered), to_us])
    is_sound = np.array([True, *(bool(packet.picture_sha256) for packet in ordered), True])
    damaged = edges_us[np.flatnonzero(np.diff(is_sound))].reshape(-1, 2).tolist()
    holes = excerpt.source.index.holes_us.tolist()
    # A file may begin in the middle of a group of pictures.
    holes += [[from_us, int(edges_us[0])]] if edges_us[0] > from_us + SHORTEST_GAP_US else []
    start_us, path = excerpt.source.recording.start_us, excerpt.source.recording.path
    return [
        Gap(start_us + max(first_us, from_us), start_us + min(last_us, to_us), kind, path)
        for kind, spans in (("damaged", damaged), ("no frames", holes))
        for first_us, last_us in spans
        if max(first_us, from_us) < min(last_us, to_us)
    ]


def _uncovered(excerpts: Iterable[Excerpt], from_us: int, to_us: int) -> list[tuple[int, int]]:
    spans = []
    for start_us, end_us in [*sorted((e.from_us, e.to_us) for e in excerpts), (to_us, to_us)]:
        if min(start_us, to_us) - from_us >= SHORTEST_GAP_US:
            spans.append((from_us, min(start_us, to_us)))
        from_us = max(from_us, end_us)
    return spans
