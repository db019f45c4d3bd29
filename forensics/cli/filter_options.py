"""An option for each criterion of a search."""

from typing import Any

import click

from forensics.cli.options import Command, cameras_option, span_options
from forensics.search.criteria import CHOICES, EVENT_REACH_S
from forensics.times import parse_duration_s


def _seconds(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    return None if text is None else parse_duration_s(text)


def _option(name: str, metavar: str, meaning: str, **more: Any) -> Command:
    known = CHOICES.get(name.replace("-", "_"))
    if known and not meaning.endswith("."):
        meaning = f"{meaning}: {', '.join(known)}."
    if metavar == "N":
        more["type"] = float
    elif metavar == "LENGTH":
        more["callback"] = _seconds
    more.setdefault("multiple", bool(known))
    return click.option(f"--{name}", metavar=metavar, help=meaning, **more)


_OPTIONS = (
    _option("saved", "NAME", "Start from a saved search."),
    cameras_option,
    span_options,
    _option("hours", "FROM-TO", "A time of day, as 22:00-06:00."),
    _option("weekday", "DAY", "As tue. Hours that pass midnight belong to the day they begin."),
    click.option("--anomalies", is_flag=True, help="Only the tracks that are flagged as unusual."),
    _option("min-score", "N", "At least this strange."),
    _option("reason", "CODE", "Why it is odd"),
    _option("route", "NUMBER", "On this route of its camera's model.", type=int, multiple=True),
    _option("direction", "WAY", "Which way it went across the picture"),
    _option("min-speed", "N", "In usual heights a second. People walk at about 0.8."),
    _option("max-speed", "N", "Likewise."),
    _option("min-dwell", "LENGTH", "In view for at least this long, as 30s."),
    _option("max-dwell", "LENGTH", "In view for at most this long."),
    _option("min-size", "N", "Its height over the usual height at that place."),
    _option("max-size", "N", "Likewise."),
    _option("kind", "KIND", "What it seems to be"),
    _option("color", "NAME", "Of either half"),
    _option("upper-color", "NAME", "Of the upper half."),
    _option("lower-color", "NAME", "Of the lower half."),
    _option("review", "STATE", "What reviewers have said"),
    _option("event", "KIND", f"In view within {EVENT_REACH_S} s of the start or end of an event"),
    _option("area", "NAME", "Entered this area. `forensics areas` names areas and lines."),
    _option("stayed", "LENGTH", "Stayed in that area for at least this long."),
    _option("line", "NAME", "Crossed this line."),
    _option("towards", "WAY", "Crossed that line going", multiple=False),
    _option("from-area", "NAME", "Went from this area..."),
    _option("to-area", "NAME", "...to this one."),
    _option("like", "TRACK_ID", "Leads: the tracks, on any camera, that look most like this one."),
    _option("like-path", "TRACK_ID", "Leads: the tracks whose path is most like this one's."),
    _option("track", "TRACK_ID", "Only this track.", multiple=True),
)


def filter_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
