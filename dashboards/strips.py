"""A row of bars over time, with what was examined beneath it. Each bar can be clicked."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from math import isnan
from xml.etree.ElementTree import Element
from zoneinfo import ZoneInfo

from panels import tag
from wording import moment

from forensics.records import Doubles, Integers
from forensics.times import DAY_US, SECOND_US, to_datetime

TALLEST = 68
ROUND_S = {
    *(count * unit for count in (1, 2, 5, 10, 15, 30) for unit in (1, 60)),
    *(hours * 3600 for hours in (1, 2, 3, 4, 6, 12)),
}
MOST_TICKS = 9


def strip(
    camera: str,
    edges: Sequence[datetime],
    heights: Integers,
    flagged: Integers,
    examined: Doubles,
    noun: str,
) -> Element:
    """A click gives the camera and the span of a search."""
    steps, scale = [], TALLEST / max(1, heights.max())
    for since, until, count, odd, share in zip(
        edges, edges[1:], heights.tolist(), flagged.tolist(), examined.tolist(), strict=False
    ):
        seen = "unknown" if isnan(share) else "" if share == 1 else "partly" if share else "not"
        hint = f"{moment(since)}: {count:,} {noun}" + f", {odd:,} flagged" * bool(odd)
        hint += f". {int(share * 100)}% examined" if share < 1 else ""
        red = max(4, odd * scale) if odd else 0
        blue = max(2, count * scale - red) if count > odd else 0
        steps.append(
            tag(
                "button.step",
                tag("span.bar.red", style=f"height: {red:.1f}px") if red else None,
                tag("span.bar", style=f"height: {blue:.1f}px"),
                tag(f"span.seen.{seen}"),
                title=hint,
                pick={"camera": camera, "since": str(since), "until": str(until), "by_time": True},
            )
        )
    return tag("div", tag("div.steps", *steps), _ticks(edges))


def times(edges_us: Integers, zone: ZoneInfo) -> list[datetime]:
    return [to_datetime(us, zone) for us in edges_us.tolist()]


def legend(*entries: tuple[str, str]) -> Element:
    seen = [("seen", "Examined"), ("seen.partly", "Partly examined"), ("seen.not", "Not examined")]
    return tag(
        "div.legend", *(tag("span", tag(f"i.{look}"), text) for look, text in [*entries, *seen])
    )


def _ticks(edges: Sequence[datetime]) -> Element:
    count = len(edges) - 1
    step_us = round((edges[1].timestamp() - edges[0].timestamp()) * SECOND_US)
    fitting = [steps for steps in range(1, 31) if count / steps <= MOST_TICKS]
    # Ticks that fall on round times, or a whole number of days apart, are the easiest to read.
    every = next((n for n in fitting if _is_round(n * step_us)), fitting[0])
    local_us = (edges[0].hour * 3600 + edges[0].minute * 60 + edges[0].second) * SECOND_US
    ticks, day = [], None
    for number in range(-local_us % min(every * step_us, DAY_US) // step_us, count, every):
        time = edges[number]
        clock = f"{time:%H:%M:%S}" if every * step_us % (60 * SECOND_US) else f"{time:%H:%M}"
        if 0 <= time.timestamp() < 365 * 86400:
            text = str(timedelta(seconds=int(time.timestamp())))
        elif every * step_us >= DAY_US:
            text = f"{time:%a %d %b}" if count * step_us < 180 * DAY_US else f"{time:%d %b %Y}"
        else:
            text = clock if time.date() == day else f"{time:%a %d %b} {clock}"
        day = time.date()
        if number < 0.95 * count:
            ticks.append(tag("span", text, style=f"left: {100 * number / count:.2f}%"))
    return tag("div.ticks", *ticks)


def _is_round(length_us: int) -> bool:
    seconds = length_us // SECOND_US
    return seconds % 86400 == 0 or seconds in ROUND_S
