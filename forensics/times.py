"""Instants, zones and durations. An instant is whole microseconds since 1970-01-01 UTC."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from forensics.errors import UsageError

When = str | datetime
"""A time as a user gives it. Without an offset it is in the case's zone."""

SECOND_US = 1_000_000
HOUR_US = 3600 * SECOND_US
DAY_US = 24 * HOUR_US
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_UNIT_S = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DURATION_PART = r"(\d+(?:\.\d+)?)\s*(min|[smhdw]|$)\s*"
_NAMED_MONTH = [
    f"{date} {time}" for date in ("%d %b %Y", "%d %B %Y") for time in ("%H:%M:%S", "%H:%M")
]


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(
            f"{name!r} is not a time zone. Use a name such as Europe/London or UTC."
        ) from None


def to_us(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(microseconds=1)


def to_datetime(time_us: int, zone: ZoneInfo) -> datetime:
    return (EPOCH + timedelta(microseconds=time_us)).astimezone(zone)


def readings(moment: datetime, zone: ZoneInfo) -> tuple[int, int]:
    """The instants meant by a clock that has not yet changed for daylight saving, and one that has.

    They are equal except in the hour that a clock change repeats or skips.
    """
    if moment.tzinfo:
        return to_us(moment), to_us(moment)
    return to_us(moment.replace(tzinfo=zone, fold=0)), to_us(moment.replace(tzinfo=zone, fold=1))


def clock_change(moment: datetime, zone: ZoneInfo) -> Literal["", "ambiguous", "impossible"]:
    before, after = readings(moment, zone)
    return "" if before == after else "ambiguous" if before < after else "impossible"


def parse_time(text: str) -> datetime:
    """Read a time that can mean only one date. It has a zone only if the text gives an offset."""
    typed = re.sub(r"^(\d{4})[/.](\d\d)[/.](\d\d)", r"\1-\2-\3", " ".join(text.split()))
    typed = re.sub(r"(?<=[ T])\d\d?(\.\d\d){1,2}(?!\d)", lambda t: t[0].replace(".", ":"), typed)
    typed = re.sub(r"(?<=[ T])(\d:\d\d)", r"0\1", typed, count=1).replace(" UTC", "Z")
    for form in ("", *_NAMED_MONTH):
        try:
            moment = datetime.strptime(typed, form) if form else datetime.fromisoformat(typed)  # noqa: DTZ007
        except ValueError:
            continue
        # Python would take the 5 of 09.5 or 09:30.5 for tenths of a second.
        if 1900 < moment.year < 2200 and not re.search(r"[ T]\d\d(:?\d\d)?[.,]", typed):
            return moment
    raise UsageError(
        f"{text!r} is not a time written year first, which keeps day and month from being mixed "
        "up. Write it as 2026-03-14 09:30:00."
    )


def instant(when: When, zone: ZoneInfo) -> int:
    """The one instant that a user's time means."""
    moment = parse_time(when) if isinstance(when, str) else when
    if change := clock_change(moment, zone):
        happens = "happens twice" if change == "ambiguous" else "does not exist"
        options = " or ".join(str(moment.replace(tzinfo=zone, fold=fold)) for fold in (0, 1))
        raise UsageError(
            f"{moment} {happens} in {zone.key}, because the clocks change. Write {options}."
        )
    return readings(moment, zone)[0]


def _bound(when: When | None, zone: ZoneInfo, side: Literal["since", "until"]) -> int | None:
    """One end of a span, as wide as it can be read: a date as `until` takes in that whole day."""
    if when is None:
        return None
    moment = parse_time(when) if isinstance(when, str) else when
    if side == "until" and isinstance(when, str) and len(when.strip()) <= len("2026-03-14"):
        moment += timedelta(days=1)
    return (min if side == "since" else max)(readings(moment, zone))


def span_us(
    since: When | None, until: When | None, zone: ZoneInfo
) -> tuple[int | None, int | None]:
    since_us, until_us = _bound(since, zone, "since"), _bound(until, zone, "until")
    if since_us is not None and until_us is not None and since_us > until_us:
        raise UsageError(f"The span from {since} to {until} ends before it starts.")
    return since_us, until_us


def parse_duration_s(text: str) -> float:
    """Read 90, 90s, 1.5m, 1h30m or 28d."""
    typed = text.strip().lower()
    if not re.fullmatch(f"(?:{_DURATION_PART})+", typed):
        raise UsageError(f"{text!r} is not a duration. Write it as 45s, 2m30s, 1h or 28d.")
    return sum(float(count) * _UNIT_S[unit] for count, unit in re.findall(_DURATION_PART, typed))


def spell_duration(seconds: float) -> str:
    if round(seconds, 1) < 20:
        return f"{round(seconds, 1):g} s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(hours, "h"), (minutes, "min"), (0 if hours else rest, "s")]
    return " ".join(f"{count} {unit}" for count, unit in parts if count)


def spell_time(moment: datetime) -> str:
    """To the second, never rounded up, and with the offset that tells a repeated hour apart."""
    return moment.isoformat(" ", "seconds")
