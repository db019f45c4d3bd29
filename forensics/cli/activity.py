"""`forensics activity`: counts over time, at areas and lines, and from entry to exit."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

import click

from forensics.cli.filter_options import filter_options
from forensics.cli.options import with_case
from forensics.cli.output import format_option, print_rows, say
from forensics.formats import counted
from forensics.times import to_datetime, zone_named

if TYPE_CHECKING:
    from forensics.api import Case
    from forensics.search.activity import Presence

COLUMNS = {
    "time": ["start", "arrived", "most_at_once", "share_examined"],
    "place": ["place", "what", "tracks", "times", "mean_stay_s"],
    "flow": ["origin", "destination", "tracks"],
}


@click.command("activity")
@with_case
@click.option(
    "--by",
    type=click.Choice(list(COLUMNS)),
    default="time",
    help="Count by steps of time, by area and line, or from entry to exit. Default: time.",
)
@filter_options
@format_option
def command(case: "Case", by: str, format_name: str, **wanted: Any) -> None:
    """Count one camera's tracks, or those that a search finds."""
    activity = case.activity(**wanted)
    rows = {
        "time": [row for each in activity.presence for row in _steps(each, case.timezone)],
        "place": [vars(count) for count in activity.counts],
        "flow": [
            {name: getattr(flow, name) for name in COLUMNS["flow"]} for flow in activity.flows
        ],
    }
    print_rows(rows[by], format_name, COLUMNS[by])
    kinds = "".join(f", {count:,} {kind}" for kind, count in activity.kinds.items())
    say(f"{counted(sum(activity.kinds.values()), 'track')} in all{kinds}. {activity.coverage}")


def _steps(presence: "Presence", timezone: str) -> list[dict[str, Any]]:
    starts = [
        to_datetime(us, zone_named(timezone))
        if presence.is_dated
        else f"{timedelta(microseconds=us)} into undated footage"
        for us in presence.edges_us[:-1].tolist()
    ]
    figures = (
        each.tolist() for each in (presence.arrived, presence.most_at_once, presence.examined)
    )
    return [
        dict(zip(COLUMNS["time"], row, strict=True)) for row in zip(starts, *figures, strict=True)
    ]
