"""`forensics search`: tracks by camera and time, strangest first."""

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forensics.cli.options import (
    cameras_option,
    span_options,
    with_case,
)
from forensics.cli.output import (
    counted,
    format_option,
    print_rows,
    print_table,
    say,
)
from forensics.times import spell_time

if TYPE_CHECKING:
    from forensics.api import Case
    from forensics.search.filters import Found


TABLE_ROWS = 20


@click.command("search")
@with_case
@cameras_option
@span_options
@click.option("--anomalies", is_flag=True, help="Only the tracks that are flagged as unusual.")
@click.option("--by-time", is_flag=True, help="Earliest first, rather than strangest first.")
@click.option(
    "--limit",
    type=int,
    metavar="N",
    help=f"At most this many. Default: {TABLE_ROWS} in a table, else all.",
)
@format_option
def command(case: "Case", limit: int | None, format_name: str, **wanted: Any) -> None:
    """List tracks, strangest first, and say what was not examined."""
    found = case.search(
        limit=TABLE_ROWS if limit is None and format_name == "table" else limit, **wanted
    )
    show(found, format_name)


def show(found: "Found", format_name: str) -> None:
    if format_name != "table":
        print_table(found.tracks, format_name)
    elif len(found.tracks):
        print_rows([_brief(row) for row in found.tracks.to_pylist()], format_name)
    say(account(found))


def account(found: "Found") -> str:
    shown = (
        ""
        if len(found.tracks) == found.total
        else f", of which {len(found.tracks):,} are shown (see --limit)"
    )
    return f"Found {counted(found.total, 'track')}{shown}. {found.coverage}"


def _brief(row: dict[str, Any]) -> dict[str, object]:
    start = row["start_time"]
    if row["time_source"] == "undated":
        source = Path(row["path"] or "import").name
        start = f"{timedelta(seconds=int(row['media_s']))} into undated {source}"
    return {
        "track_id": row["track_id"],
        "camera": row["camera"],
        "start_time": f"{spell_time(start)} ({row['time_flag']})" if row["time_flag"] else start,
        "seconds": round(row["end_time"].timestamp() - row["start_time"].timestamp(), 1),
        "score": round(row["score"], 2),
        "flagged": row["is_anomaly"],
        "explanation": row["explanation"],
    }
