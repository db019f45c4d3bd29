"""Recognise a newly read file as a known one that has moved, been renamed or grown."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from forensics.footage.layouts import read_path
from forensics.footage.views import any_same_view
from forensics.records.footage import Recording

KEYFRAME_SIZE_BYTES = 4


def absorb(
    known: Sequence[Recording], arrivals: Sequence[Recording], patterns: Sequence[str]
) -> list[Recording]:
    """Add newly read files. One that was known under another path or length takes its place."""
    kept = dict(enumerate(known))
    absent: dict[str, list[int]] = defaultdict(list)
    for number, old in kept.items():
        if old.absence:
            absent[old.path].append(number)
            absent[old.fingerprint].append(number)
    pairs: list[tuple[Recording | None, Recording]] = []
    for new in arrivals:
        earlier = [*absent[new.path], *(absent[new.fingerprint] if new.fingerprint else [])]
        earlier = [n for n in earlier if n in kept and _succeeds(kept[n], new, patterns)]
        # Among files with equal bytes, one of the same name is the likeliest to be this one.
        earlier.sort(key=lambda number: _name(kept[number]) != _name(new))
        pairs.append((kept.pop(earlier[0]) if earlier else None, new))

    # A folder that has moved whole is still its camera. Files sorted out of one are not.
    places = defaultdict(set)
    if moves := [(old, new) for old, new in pairs if old]:
        for was, now in [*moves, *((each, each) for each in kept.values() if not each.absence)]:
            places[was.origin].add(read_path(now.path, patterns).origin)
    hints = _Hints(known)
    added = [
        _heir(old, new, len(places[old.origin]) == 1, patterns)
        if old
        else hints.apply(new, patterns)
        for old, new in pairs
    ]
    return [*kept.values(), *added]


def _name(recording: Recording) -> str:
    return PurePath(recording.path).name


def _succeeds(old: Recording, new: Recording, patterns: Sequence[str]) -> bool:
    # A dry run has no hashes, and goes by the fingerprint.
    if (new.sha256 == old.sha256) if new.sha256 else (new.fingerprint == old.fingerprint):
        was, now = (read_path(path, patterns).start for path in (old.named_as, new.path))
        is_renamed = old.modified_ns == new.modified_ns
        return was is None or now is None or now == was or is_renamed
    has_grown = (
        new.size_bytes > old.size_bytes
        and (new.first_view, new.container_start) == (old.first_view, old.container_start)
        # The last keyframe may have been only half written.
        and new.keyframe_sizes.startswith(old.keyframe_sizes[:-KEYFRAME_SIZE_BYTES])
        and not new.problem
    )
    return old.path == new.path and (bool(old.problem) or has_grown)


def _heir(old: Recording, new: Recording, moved_whole: bool, patterns: Sequence[str]) -> Recording:
    was, now = (read_path(path, patterns).start for path in (old.named_as, new.path))
    heir = replace(
        new,
        named_as=new.path,
        given_camera=old.given_camera,
        given_start=old.given_start,
        sidecar_start=new.sidecar_start or old.sidecar_start,
    )
    if old.path == new.path or (moved_whole if now == was else now is None):
        return replace(heir, named_as=old.named_as, origin=old.origin, path_camera=old.path_camera)
    return heir


class _Hints:
    """What the user once said of other files, and so meant for a new one too."""

    def __init__(self, known: Sequence[Recording]) -> None:
        self._by_content = {
            (r.fingerprint, _name(r)): r for r in known if r.given_camera or r.given_start
        }
        self._by_origin = defaultdict(list)
        for recording in known:
            self._by_origin[recording.origin].append(recording)
        self._cameras = {
            origin: own[0].given_camera
            for origin, own in self._by_origin.items()
            if len({recording.given_camera for recording in own}) == 1
        }

    def apply(self, new: Recording, patterns: Sequence[str]) -> Recording:
        new = replace(new, named_as=new.path)
        if new.fingerprint and (original := self._by_content.get((new.fingerprint, _name(new)))):
            return replace(
                new, given_camera=original.given_camera, given_start=original.given_start
            )
        origin = read_path(new.path, patterns).origin
        if camera := self._cameras.get(origin):
            views = [each.first_view for each in self._by_origin[origin] if each.first_view]
            if not (views and new.first_view) or any_same_view(views, [new.first_view]):
                return replace(new, given_camera=camera)
        return new
