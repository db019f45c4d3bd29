"""Find the recordings under the paths that a user gives."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from forensics.errors import UsageError
from forensics.records.footage import Recording

CLOSED_CONTAINERS = {".ubv": "UniFi Protect", ".bvr": "Blue Iris"}
VIDEO_SUFFIXES = frozenset(
    [
        *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".flv", ".wmv", ".asf"),
        *(".ts", ".m2ts", ".mts", ".mpg", ".mpeg", ".ps", ".vob", ".dav", ".mjpg", ".mjpeg"),
        *(".264", ".h264", ".265", ".h265", ".hevc"),
        *CLOSED_CONTAINERS,
    ]
)
NEVER_VIDEO = (".jpg", ".jpeg", ".png", ".xml", ".txt", ".json", ".csv", ".pdf", ".parquet", ".npz")
SMALLEST_VIDEO_BYTES = 50_000


def find_recordings(paths: Sequence[Path], passed_over: list[str] | None = None) -> list[Recording]:
    """Every video file in path order. A file named outright is taken whatever its suffix.

    `passed_over` gets the other files that are large enough to be video.
    """
    found: dict[str, Recording] = {}
    walk = _Walk([] if passed_over is None else passed_over)
    for path in paths:
        # Links are not resolved: the names that the user sees carry the camera and the time.
        top = Path(os.path.abspath(path))  # noqa: PTH100
        if not os.path.lexists(top):
            raise UsageError(
                f"{path} does not exist. Check the path, and that its disk is mounted."
            )
        recordings = walk.through(top) if top.is_dir() else [_listed(top)]
        found |= {recording.path: recording for recording in recordings}
    if not found:
        raise UsageError(
            f"There is no video in {', '.join(map(str, paths))}: no file ends in .mp4, .mkv, .avi, "
            ".ts, .dav, .264 or the like. To try a file with another ending, name the file itself."
        )
    # A link such as latest.mp4 is a second name for a file that is found anyway.
    direct = {os.path.realpath(path) for path in found.keys() - walk.linked} if walk.linked else ()
    doubles = {path for path in walk.linked if os.path.realpath(path) in direct}
    return [found[path] for path in sorted(found.keys() - doubles)]


def is_unchanged(recording: Recording) -> bool:
    try:
        status = os.stat(recording.path)  # noqa: PTH116 (called for every file of a case)
    except OSError:
        return False
    return (status.st_size, status.st_mtime_ns) == (recording.size_bytes, recording.modified_ns)


@dataclass
class _Walk:
    passed_over: list[str]
    linked: set[str] = field(default_factory=set)
    """The recordings that were reached through a link."""

    def through(
        self, folder: Path, above: frozenset[str] = frozenset(), by_link: bool = False
    ) -> Iterator[Recording]:
        real = os.path.realpath(folder)
        if real in above:
            return
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            # Named as a file within it, so that the loss is put down to the folder's own camera.
            yield Recording(_text(folder / "*"), problem=f"cannot be opened: {error.strerror}.")
            return
        for entry in entries:
            path, is_link = folder / entry.name, entry.is_symlink()
            if entry.name.startswith("._"):  # macOS leaves one beside each file that it copies
                continue
            if os.path.isdir(path):  # noqa: PTH112 (which, unlike the others, never raises)
                yield from self.through(path, above | {real}, by_link or is_link)
            elif path.suffix.lower() in VIDEO_SUFFIXES or (is_link and not os.path.exists(path)):  # noqa: PTH110
                self.linked |= {str(path)} if by_link or is_link else set()
                yield _listed(path)
            elif (
                path.suffix.lower() not in NEVER_VIDEO
                and _listed(path).size_bytes > SMALLEST_VIDEO_BYTES
            ):
                self.passed_over.append(_text(path))


def _listed(path: Path) -> Recording:
    if _text(path) != str(path):
        return Recording(_text(path), problem="has a name that is not UTF-8 text. Rename it.")
    try:
        status = path.stat()
    except OSError as error:
        return Recording(str(path), problem=f"cannot be opened: {error.strerror}.")
    problem = "" if path.is_file() else "is a device or a pipe, not a file."
    return Recording(str(path), status.st_size, status.st_mtime_ns, problem=problem)


def _text(path: Path) -> str:
    return str(path).encode(errors="backslashreplace").decode()
