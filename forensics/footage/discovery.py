"""Find the recordings under the paths that a user gives."""

import os
from collections.abc import Iterator, Sequence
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


def find_recordings(paths: Sequence[Path]) -> list[Recording]:
    """Every video file in path order. A file named outright is taken whatever its suffix."""
    found: dict[str, Recording] = {}
    for path in paths:
        # Links are not resolved: the names that the user sees carry the camera and the time.
        top = Path(os.path.abspath(path))  # noqa: PTH100
        if not os.path.lexists(top):
            raise UsageError(
                f"{path} does not exist. Check the path, and that its disk is mounted."
            )
        recordings = _walk(top, frozenset()) if top.is_dir() else [_listed(top)]
        found |= {recording.path: recording for recording in recordings}
    if not found:
        raise UsageError(
            f"There is no video in {', '.join(map(str, paths))}: no file ends in .mp4, .mkv, .avi, "
            ".ts, .dav, .264 or the like. To try a file with another ending, name the file itself."
        )
    return [found[path] for path in sorted(found)]


def is_unchanged(recording: Recording) -> bool:
    try:
        status = os.stat(recording.path)  # noqa: PTH116 (called for every file of a case)
    except OSError:
        return False
    return (status.st_size, status.st_mtime_ns) == (recording.size_bytes, recording.modified_ns)


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Recording]:
    real = folder.resolve()
    if real in above:
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        yield Recording(_text(folder), problem=f"cannot be opened: {error.strerror}.")
        return
    for entry in entries:
        if entry.name.startswith("._"):  # macOS leaves one of these beside each file that it copies
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, above | {real})
        elif entry.name[entry.name.rfind(".") :].lower() in VIDEO_SUFFIXES:
            yield _listed(folder / entry.name)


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
