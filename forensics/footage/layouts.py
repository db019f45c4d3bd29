"""What a recording's path says about its camera and its start."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, timezone
from functools import cache
from pathlib import PurePath

from forensics.errors import UsageError

FIELDS = {
    "%Y": r"(?P<year>(?:19|20)\d\d)",
    "%y": r"(?P<short_year>\d\d)",
    "%m": r"(?P<month>\d\d)",
    "%d": r"(?P<day>\d\d)",
    "%H": r"(?P<hour>\d\d)",
    "%M": r"(?P<minute>\d\d)",
    "%S": r"(?P<second>\d\d)",
    "%f": r"(?P<fraction>\d{1,6})",
    "%p": r"(?P<half>[ap]m)",
    "%z": r"(?P<offset>Z(?![a-z])|[+-](?:0\d|1[0-4])[.:]?(?:00|30|45)(?!\d))",
    "%s": r"(?P<epoch>\d{10})",
    "{camera}": r"(?P<camera>[^/]+?)",
}

# Each pattern matches the end of a path without its suffix; the first match wins. Beside FIELDS,
# the groups are: `sub` for a low-resolution twin, `utc` for a clock that is always UTC, `summer`
# for a daylight-saving mark, and `label` for text that may or may not name a camera.
LAYOUTS = {
    "Frigate": r"%Y-%m-%d/%H/{camera}/%M\.%S(?P<utc>)",
    "Hikvision client": (
        r"(?P<camera>\d+\.\d+\.\d+\.\d+_\d+)_%Y%m%d%H%M%S(?P<fraction>\d{3})?(?:_.+)?"
    ),
    "Hikvision export": r"(?P<camera>[AD]\d\d+)_%Y%m%d%H%M%S(?:_[^/]+)?",
    "Hikvision card": r"{camera}/datadir\d+/hiv\d+",
    "Dahua card": r"%Y-%m-%d/{camera}/dav/\d\d/%H\.%M\.%S-[\d.]+\[[^/]*",
    "Dahua export": (
        r"(?P<label>[^/]*)_(?P<camera>ch\d+)_(?:main|(?P<sub>sub|extra)\d?)_%Y%m%d%H%M%S_\d+"
    ),
    "Axis card": r"(?P<camera>axis-[0-9a-f]{12})/(?:[^/]+/)+%Y%m%d_%H%M%S_[0-9a-f]{4}",
    "Reolink card": r"Rec(?:M|(?P<sub>S))\w\w_(?P<summer>(?:DST)?)%Y%m%d_%H%M%S_\d{6}_\w+",
    "UniFi remuxed": (
        r"(?P<camera>[0-9a-f]{12})_(?:0|(?P<sub>[12]))_[a-z]+_%Y-%m-%dT%H\.%M\.%S(?:\.%f)?%z"
    ),
    "Reolink FTP": r"(?P<camera>[^/]+?)_(?:00|(?P<channel>\d\d))_%Y%m%d%H%M%S",
    "UniFi export": (
        r"{camera} - (?P<month>\d\d?)-(?P<day>\d\d?)-%Y, (?P<hour>\d\d?)\.%M\.%S ?%p[^/]*"
    ),
    "Blue Iris": r"{camera}\.%Y%m%d_%H%M%S(?:%f)?(?P<offset>Z)?(?:[-_][^/]*)?",
    "Synology": r"{camera}/\d{8}[AP]M/[^/]*\d{8}-\d{6}-%s(?P<fraction>\d{3})?(?:-\d+)?",
    "ZoneMinder": r"events/{camera}/\d{4}-\d\d-\d\d/\d+/\d+-video",
    "Wyze": r"record/%Y%m%d/%H/%M",
    "Tapo": r"%Y%m%d_%H%M%S_tp\d+",
    "motionEye": r"%Y-%m-%d/%H-%M-%S",
    "Shinobi": r"%Y-%m-%dT%H-%M-%S",
    "date and time in the name": (
        r"(?P<label>[^/]*?)(?<!\d)%Y[-_.]?%m[-_.]?%d(?:[T_ .-]| at )?%H[-_.:h]?%M[-_.:m]?%S"
        r"(?:(?:[.,]|(?=\d{3}(?!\d)))(?P<fraction>\d+))?(?!\d)(?:[ _-]?%p(?![a-z]))?"
        r"(?:[ _-]?(?P<utc>UTC|GMT)(?![a-z]))?(?:[ _]?%z|(?P<hours>(?:\+|(?<=[CT])-)\d\d?)(?!\d))?"
        r"(?P<tail>[^/]*)"
    ),
}

# Folders that sort one camera's files, and so do not name it.
_SORTING_FOLDERS = re.compile(
    r"/(?:(?:19|20)\d\d(?:[01]\d(?:[0-3]\d(?:[AP]M|[-_]?[0-2]\d)?)?"
    r"|[-_./][01]?\d(?:[-_./][0-3]?\d)?)"
    r"|[0-3]?\d[-_.][0-3]?\d[-_.](?:19|20)\d\d|Mp4Record)(?=/|$)"
)
LONGEST_CLIP = timedelta(hours=6)


@dataclass(frozen=True)
class PathReading:
    layout: str
    camera: str
    origin: str
    """FOLDERS/CAMERA/LABEL. It tells apart cameras of one name, such as two recorders' D01."""
    start: datetime | None = None
    """Without a zone where the recorder's clock is local."""
    is_sub_stream: bool = False
    is_summer_time: bool | None = None


def read_path(path: str, own_patterns: Sequence[str] = ()) -> PathReading:
    pure = PurePath(unicodedata.normalize("NFC", path))
    stem = pure.with_suffix("").as_posix() if pure.name else pure.as_posix()
    for layout, pattern in _patterns(tuple(own_patterns)):
        if match := pattern.search(stem):
            groups = {name: text for name, text in match.groupdict().items() if text is not None}
            try:
                start = _start(groups)
            except ValueError:  # digits in the shape of a date that is none
                continue
            return _reading(layout, stem[: match.start()], groups, start)
    return _reading("", pure.parent.as_posix(), {}, None)


def _reading(
    layout: str, above: str, groups: dict[str, str], start: datetime | None
) -> PathReading:
    if start:  # a folder for the hour, below one for the date
        above = re.sub(rf"(\d{{4}}(?:\d{{4}}|(?:[-_./]\d\d?){{2}}))/0?{start.hour}$", r"\1", above)
    place = _SORTING_FOLDERS.sub("", above)
    camera = groups.get("camera")
    if camera is None:
        place, _, camera = place.rpartition("/")
    if "channel" in groups:
        camera += f"_{groups['channel']}"
    # An end time or a copy's number is no part of a camera's label.
    tail = re.sub(r"[-_ ]*(\d{6,}|\(\d+\)|copy)|^_\d+$", "", groups.get("tail", ""))
    label = (groups.get("label", "") + tail).strip("-_ .")
    summer = bool(groups["summer"]) if "summer" in groups else None
    origin = f"{place}/{camera}/{label}"
    return PathReading(layout, camera or "camera", origin, start, "sub" in groups, summer)


def _start(groups: dict[str, str]) -> datetime | None:
    fraction = timedelta(seconds=float("0." + groups.get("fraction", "0")))
    if "epoch" in groups:
        return datetime.fromtimestamp(int(groups["epoch"]), UTC) + fraction
    if "hour" not in groups:
        return None
    year = int(groups.get("year") or "20" + groups["short_year"])
    month, day, hour, minute, second = (
        int(groups.get(name, 0)) for name in ("month", "day", "hour", "minute", "second")
    )
    if "half" in groups:
        hour = hour % 12 + 12 * (groups["half"].lower() == "pm")
    start = datetime(year, month, day, hour, minute, second)  # noqa: DTZ001
    return start.replace(tzinfo=_zone(groups, start)) + fraction


def _zone(groups: dict[str, str], start: datetime) -> timezone | None:
    offset = groups.get("offset", "").upper()
    if "hours" in groups:
        return timezone(timedelta(hours=int(groups["hours"])))
    if offset in ("", "Z"):
        return UTC if offset or "utc" in groups else None
    ahead = timedelta(hours=int(offset[1:3]), minutes=int(offset[-2:]))
    # 090000-0930 may well end at 09:30. Read as local time it is right either way, as long as the
    # case is in the recorder's zone.
    length = (datetime.combine(start, time()) + ahead - start) % timedelta(days=1)
    if (
        "tail" in groups
        and "utc" not in groups
        and offset[0] == "-"
        and len(offset) == 5
        and length <= LONGEST_CLIP
    ):
        return None
    return timezone(-ahead if offset[0] == "-" else ahead)


@cache
def _patterns(own_patterns: tuple[str, ...]) -> list[tuple[str, re.Pattern[str]]]:
    own = [("your pattern", _compile(_translate(pattern))) for pattern in own_patterns]
    return [*own, *((layout, _compile(pattern)) for layout, pattern in LAYOUTS.items())]


def _compile(pattern: str) -> re.Pattern[str]:
    expanded = re.sub(r"%\w|\{camera\}", lambda field: FIELDS[field[0]], pattern)
    return re.compile(f"/{expanded}$", re.IGNORECASE)


def _translate(pattern: str) -> str:
    """A user's pattern, in which only FIELDS and * are special, as a regular expression."""
    bare = re.sub(r"\.(\*|[a-z]\w{1,4}|26[45]|3gp)$", "", pattern.strip("/"), flags=re.IGNORECASE)
    parts = re.split(r"(%.?|\{\w*\}|\*+)", unicodedata.normalize("NFC", bare))
    fields = [part for part in parts[1::2] if "*" not in part]
    for field in fields:
        if field not in FIELDS or fields.count(field) > 1:
            raise UsageError(
                f"The pattern {pattern!r} cannot use {field} there. "
                f"It may use * and, once each, {' '.join(FIELDS)}."
            )
    clock = {field.replace("%y", "%Y") for field in fields} - {"{camera}"}
    if not fields or (clock and "%s" not in clock and not clock >= {"%Y", "%m", "%d", "%H", "%M"}):
        raise UsageError(
            f"The pattern {pattern!r} must give {{camera}}, a whole time (%Y %m %d %H %M), or both."
        )
    return "".join(
        re.escape(part) if place % 2 == 0 else "[^/]*?" if "*" in part else part
        for place, part in enumerate(parts)
    )
