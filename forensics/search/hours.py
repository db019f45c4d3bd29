"""Turn a time of day and weekdays into spans of true time, whatever the clocks do meanwhile."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from forensics.errors import UsageError
from forensics.search.criteria import WEEKDAYS, Filter
from forensics.times import readings, to_datetime

_CLOCK = r"\s*([01]?\d|2[0-4])(?::([0-5]\d))?\s*"
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Hours:
    zone: ZoneInfo
    opens: timedelta
    closes: timedelta
    """From the midnight before it opens."""
    weekdays: frozenset[int]

    def spans_us(self, since_us: int, until_us: int) -> list[tuple[int, int]]:
        """In order and apart, each without its last instant. They reach a week past `until_us`.

        A time that a clock change repeats or skips is read as widely as it can be.
        """
        spans: list[tuple[int, int]] = []
        first, last = (to_datetime(us, self.zone).date() for us in (since_us, until_us))
        for number in range(-1, (last - first).days + 8):
            midnight = datetime.combine(first + number * _DAY, time())
            if midnight.weekday() in self.weekdays:
                from_us = min(readings(midnight + self.opens, self.zone))
                if spans and from_us <= spans[-1][1]:
                    from_us = spans.pop()[0]
                spans.append((from_us, max(readings(midnight + self.closes, self.zone))))
        return spans


def hours_of(wanted: Filter, zone: ZoneInfo) -> Hours | None:
    days = wanted.chosen("weekday")
    if wanted.hours is None and not days:
        return None
    opens, closes = timedelta(), _DAY
    if wanted.hours is not None:
        found = re.fullmatch(f"{_CLOCK}[-\u2013]{_CLOCK}", wanted.hours)
        numbers = [int(each) for each in found.groups("0")] if found else [0] * 4
        opens, closes = (timedelta(hours=h, minutes=m) for h, m in (numbers[:2], numbers[2:]))
        if opens == closes or opens >= _DAY or closes > _DAY:
            raise UsageError(f"{wanted.hours!r} is not a time of day. Write it as 22:00-06:00.")
    weekdays = frozenset(map(WEEKDAYS.index, days or WEEKDAYS))
    return Hours(zone, opens, closes if closes > opens else closes + _DAY, weekdays)
