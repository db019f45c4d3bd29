"""Tell apart cameras that the paths give one name, and recognise one camera in several places.

Two recorders both have a D01, but two exports of one D01 lie in two folders as well. So footage of
one name from another place is the same camera only if it shares a file with it, or shows the same
scene without having been recorded at the same time.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count

from forensics.footage.dating import claimed_start
from forensics.footage.layouts import PathReading
from forensics.footage.views import any_same_view
from forensics.records.footage import Recording
from forensics.times import EPOCH, to_us

Sighting = tuple[Recording, PathReading]


@dataclass
class _Camera:
    origin: str
    name: str = ""
    views: list[bytes] = field(default_factory=list)
    fingerprints: set[str] = field(default_factory=set)
    spans_us: list[tuple[int, int]] = field(default_factory=list)

    def add(self, sightings: Sequence[Sighting]) -> None:
        for recording, path in sightings:
            if recording.first_view:
                self.views.append(recording.first_view)
                self.fingerprints.add(recording.fingerprint)
                moment, _ = claimed_start(recording, path)
                if moment and not path.is_sub_stream:
                    start_us = to_us(moment.replace(tzinfo=moment.tzinfo or EPOCH.tzinfo))
                    insort(self.spans_us, (start_us, start_us + max(1, recording.duration_us)))

    def is_also(self, other: "_Camera") -> bool:
        if not (self.views and other.views) or self.fingerprints & other.fingerprints:
            return True
        at_once = any(map(self._was_recording, other.spans_us))
        return not at_once and any_same_view(self.views, other.views)

    def _was_recording(self, span_us: tuple[int, int]) -> bool:
        start_us, end_us = span_us
        place = bisect_left(self.spans_us, span_us)
        return any(
            2 * (min(end, end_us) - max(start, start_us)) > min(end - start, end_us - start_us)
            for start, end in self.spans_us[max(0, place - 1) : place + 1]
        )


def name_cameras(sightings: Sequence[Sighting], moved_to: dict[str, str]) -> list[Recording]:
    """Fill in `path_camera` where it is not settled. `moved_to` gives new origins' cameras."""
    settled = dict(moved_to)
    by_name: dict[str, dict[str, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
    for recording, path in sightings:
        by_name[path.camera][path.origin].append((recording, path))
        if recording.path_camera and recording.origin == path.origin:
            settled[path.origin] = recording.path_camera
    for name, origins in by_name.items():
        if not origins.keys() <= settled.keys():
            settled |= _settle(name, origins, settled)
    return [
        recording
        if (recording.origin, recording.path_camera) == (path.origin, settled[path.origin])
        else replace(recording, origin=path.origin, path_camera=settled[path.origin])
        for recording, path in sightings
    ]


def _settle(
    name: str, origins: dict[str, list[Sighting]], settled: dict[str, str]
) -> dict[str, str]:
    cameras: list[_Camera] = []
    chosen: dict[str, _Camera] = {}

    def surest_first(origin: str) -> tuple[bool, bool, str]:
        return origin not in settled, not any(r.first_view for r, _ in origins[origin]), origin

    for origin in sorted(origins, key=surest_first):
        alone = _Camera(origin, settled.get(origin, ""))
        alone.add(origins[origin])
        same = (c for c in cameras if (c.name == alone.name if alone.name else c.is_also(alone)))
        chosen[origin] = camera = next(same, alone)
        if camera is alone:
            cameras.append(alone)
        else:
            camera.add(origins[origin])
    taken = set(settled.values())
    for camera in cameras:
        if not camera.name:
            rivals = [other.origin for other in cameras if other is not camera]
            base = _qualified(name, camera.origin, rivals)
            names = chain([base], (f"{base} ({number})" for number in count(2)))
            camera.name = next(each for each in names if not rivals or each not in taken)
            taken.add(camera.name)
    return {origin: camera.name for origin, camera in chosen.items()}


def _qualified(name: str, origin: str, rivals: list[str]) -> str:
    """The name with the parts of its origin that its rivals lack."""
    *folders, _, label = origin.split("/")
    others = [rival.split("/") for rival in rivals]
    elsewhere = {folder for other in others if other[:-2] != folders for folder in other[:-2]}
    own = [folder for folder in folders if folder not in elsewhere][-1:] if elsewhere else []
    needs_label = any(other[-1] != label for other in others)
    return "/".join(filter(None, [*own, name, label * needs_label]))
