"""`forensics search`: tracks by any criteria, strangest first."""

import sys
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forensics.cli.filter_options import filter_options
from forensics.cli.options import PATH, with_case
from forensics.cli.output import format_option, print_rows, say
from forensics.formats import counted
from forensics.times import spell_time

if TYPE_CHECKING:
    import pyarrow as pa

    from forensics.api import Case
    from forensics.search.filters import Found


TABLE_ROWS = 20

out_option = click.option(
    "--out", type=PATH, metavar="FILE", help="Write the result to a .csv, .json or .parquet file."
)


@click.command("search")
@with_case
@filter_options
@click.option("--events", is_flag=True, help="List the scene events themselves, not tracks.")
@click.option("--by-time", is_flag=True, help="Earliest first, rather than strangest first.")
@click.option(
    "--limit",
    type=int,
    metavar="N",
    help=f"At most this many. Default: {TABLE_ROWS} tracks in a table, else all.",
)
@format_option
@out_option
def command(
    case: "Case", events: bool, limit: int | None, format_name: str, out: Path | None, **wanted: Any
) -> None:
    """List tracks, strangest first, and say what was not examined.

    All that is given must hold. Where an option is repeated, any of its values may.
    """
    if events:
        table = case.events(limit=limit, **wanted)
        _deliver(case, table, format_name, out, list(map(_brief_event, _rows(table))))
        say(f"Found {counted(len(table), 'event')}. {case.search(limit=0, **wanted).coverage}")
        return
    is_table = format_name == "table" and out is None
    found = case.search(limit=TABLE_ROWS if limit is None and is_table else limit, **wanted)
    if is_table:
        show(found, format_name)
    else:
        _deliver(case, found.tracks, format_name, out, [])
        say(account(found))


def show(found: "Found", format_name: str) -> None:
    _print(found.tracks, format_name, list(map(_brief, _rows(found.tracks))))
    say(account(found))


def _deliver(
    case: "Case", table: "pa.Table", format_name: str, out: Path | None, brief: list[dict[str, Any]]
) -> None:
    from forensics.search.results import format_of, write_results

    if out is None:
        _print(table, format_name, brief)
        return
    chosen = format_of(out)
    with case.exporting(out) as temporary, temporary.open("wb") as file:
        write_results(table, chosen, file)
    say(f"Wrote {out}.")


def _print(table: "pa.Table", format_name: str, brief: list[dict[str, Any]]) -> None:
    from forensics.search.results import write_results

    if format_name != "table":
        write_results(table, "csv" if format_name == "csv" else "json", sys.stdout.buffer)
    elif brief:
        print_rows(brief, format_name)


def _rows(table: "pa.Table") -> list[dict[str, Any]]:
    from forensics.search.views import rows_of

    return rows_of(table)


def account(found: "Found") -> str:
    shown = (
        ""
        if len(found.tracks) == found.total
        else f", of which {len(found.tracks):,} are shown (see --limit)"
    )
    counts = f"Found {counted(found.total, 'track')}{shown}."
    return " ".join([counts, str(found.coverage), *found.cautions])


def _brief(row: dict[str, Any]) -> dict[str, object]:
    start: Any = _into_undated(row) if row["time_source"] == "undated" else row["start_time"]
    return {
        "track_id": row["track_id"],
        "camera": row["camera"],
        "start_time": f"{spell_time(start)} ({row['time_flag']})" if row["time_flag"] else start,
        "seconds": _seconds(row),
        **({"likeness": round(row["likeness"], 2)} if "likeness" in row else {}),
        "score": round(row["score"], 2),
        "flagged": row["is_anomaly"],
        "explanation": row["explanation"],
    }


def _brief_event(row: dict[str, Any]) -> dict[str, object]:
    start = row["start_time"] if row["is_dated"] else _into_undated(row)
    named = {name: row[name] for name in ("camera", "kind")}
    return named | {"start_time": start, "seconds": _seconds(row), "x": row["x"], "y": row["y"]}


def _into_undated(row: dict[str, Any]) -> str:
    source = Path(row["path"] or "import").name
    return f"{timedelta(seconds=int(row['media_s']))} into undated {source}"


def _seconds(row: dict[str, Any]) -> float:
    return float(round(row["end_time"].timestamp() - row["start_time"].timestamp(), 1))
