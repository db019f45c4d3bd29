"""The one filter behind the command line, job files, Python and the dashboard."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from math import isfinite
from typing import Any

from forensics.case_settings import Typed
from forensics.errors import UsageError
from forensics.times import When

Names = str | Sequence[str] | None
"""One name, or several of which any may hold."""

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
COLORS = (
    *("black", "grey", "white", "red", "orange", "brown"),
    *("yellow", "green", "blue", "purple", "pink"),
)
"""The detector's `COLOR_NAMES`. Importing those would make `forensics --help` load numpy."""
CHOICES: dict[str, Sequence[str]] = {
    "weekday": WEEKDAYS,
    "reason": (
        *("unknown_path", "rare_route", "wrong_way", "too_fast", "too_slow", "stopping"),
        *("turning_back", "unusual_size", "unusual_hour"),
    ),
    "direction": tuple(DIRECTIONS),
    "towards": tuple(DIRECTIONS),
    "kind": ("person", "group", "vehicle", "other"),
    "color": COLORS,
    "upper_color": COLORS,
    "lower_color": COLORS,
    "review": ("unreviewed", "confirmed", "normal", "noted"),
    "event": (
        *("object_left", "object_taken", "light_change", "infrared_switch"),
        *("camera_moved", "camera_covered", "camera_defocused"),
    ),
}
RANGES = ("speed", "dwell", "size")
EVENT_REACH_S = 15


@dataclass(frozen=True, kw_only=True)
class Filter(Typed):
    """Which tracks to find. All that is given must hold."""

    saved: str | None = None
    """A saved search to start from. What else is given replaces its values."""
    camera: Names = None
    since: When | None = None
    until: When | None = None
    """A track is found if any of it lies in the span. Times without a zone are in the case's."""
    hours: str | None = None
    """A time of day such as "22:00-06:00"."""
    weekday: Names = None
    """Hours that pass midnight belong to the day on which they begin."""
    anomalies: bool = False
    min_score: float | None = None
    reason: Names = None
    route: int | Sequence[int] | None = None
    direction: Names = None
    """Which way it went across the picture, from where it began to where it ended."""
    min_speed: float | None = None
    max_speed: float | None = None
    """In usual heights a second. People walk at about 0.8."""
    min_dwell: float | None = None
    max_dwell: float | None = None
    """Seconds in view."""
    min_size: float | None = None
    max_size: float | None = None
    """Its height over the usual height at that place."""
    kind: Names = None
    color: Names = None
    """Of either half."""
    upper_color: Names = None
    lower_color: Names = None
    review: Names = None
    event: Names = None
    """In view within `EVENT_REACH_S` of the start or the end of such a scene event."""
    area: str | None = None
    stayed: float | None = None
    """Seconds in `area`, in one visit."""
    line: str | None = None
    towards: str | None = None
    """Which way across the picture it crossed `line`."""
    from_area: str | None = None
    to_area: str | None = None
    like: str | None = None
    """A track: find those that look most like it, on any camera."""
    like_path: str | None = None
    """A track: find those on its camera whose path is most like its own."""
    track: Names = None
    by_time: bool = False
    """Earliest first, rather than strangest or most alike first."""
    limit: int | None = None
    skip: int = 0

    def given(self) -> dict[str, Any]:
        """The fields that are set, in values that JSON can hold."""
        values = {
            field.name: (getattr(self, field.name), field.default) for field in fields(Filter)
        }
        return {
            name: value.isoformat() if isinstance(value, datetime) else value
            for name, (value, default) in values.items()
            if value != default and value not in ((), [])
        }

    def chosen(self, name: str) -> list[str]:
        """The values of a field that has `CHOICES`. A misspelling must not pass for "nobody"."""
        return [_choice(name, word, CHOICES[name]) for word in listed(getattr(self, name))]

    def check(self) -> None:
        if min(self.limit or 0, self.skip) < 0:
            raise UsageError("The limit cannot be negative.")
        for name, value in self.given().items():
            if name in CHOICES:
                self.chosen(name)
            if isinstance(value, float) and not isfinite(value):
                raise UsageError(f"{name} must be a number, not {value}.")
        for name in RANGES:
            least, most = getattr(self, f"min_{name}"), getattr(self, f"max_{name}")
            if least is not None and most is not None and least > most:
                raise UsageError(f"The least {name}, {least:g}, is above the greatest, {most:g}.")
        if self.stayed is not None and self.area is None:
            raise UsageError("Say in which area they stayed. For time in view, use dwell.")
        if self.towards is not None and self.line is None:
            raise UsageError("Say which line they crossed. For the way they went, use direction.")
        if (self.from_area is None) != (self.to_area is None):
            raise UsageError("Give both the area they went from and the area they went to.")
        if self.like is not None and self.like_path is not None:
            raise UsageError("Search for a like appearance or for a like path, not for both.")


def listed(value: Any) -> list[Any]:
    return [] if value is None else [value] if isinstance(value, str | int) else list(value)


def _choice(name: str, word: str, known: Collection[str]) -> str:
    typed = word.strip().lower().replace(" ", "_").replace("-", "_").replace("gray", "grey")
    for each in known:
        if typed == each or (name == "weekday" and len(typed) > 2 and each.startswith(typed)):
            return each
    raise UsageError(f"{word!r} is no {name.replace('_', ' ')}. Choose from: {', '.join(known)}.")
