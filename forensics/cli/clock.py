"""`forensics clock`: correct a recorder's clock."""

from typing import TYPE_CHECKING, Any

import click

from forensics.cli.options import (
    author_option,
    cluster_options,
    span_options,
    with_case,
)
from forensics.cli.output import (
    format_option,
    print_rows,
    say,
)

if TYPE_CHECKING:
    from forensics.api import Case


@click.command("clock")
@with_case
@click.option(
    "--camera",
    multiple=True,
    metavar="NAME",
    help="Whose clock. Repeat it for a recorder's cameras.",
)
@click.option(
    "--reading",
    "readings",
    nargs=2,
    multiple=True,
    metavar="SHOWN TRUE",
    help="What the clock showed, and the true time then. Two readings give its drift too.",
)
@click.option("--fast", metavar="LENGTH", help="It was ahead by this much, as 2m30s.")
@click.option("--slow", metavar="LENGTH", help="It was behind by this much.")
@click.option("--gains", metavar="LENGTH", help="It gains this much a day.")
@click.option("--loses", metavar="LENGTH", help="It loses this much a day.")
@click.option("--at", metavar="TIME", help="What it showed when it was that fast or slow.")
@span_options
@click.option("--reason", default="", help="How the clock was checked. Required.")
@author_option
@cluster_options
@format_option
def command(case: "Case", format_name: str, **check: Any) -> None:
    """Correct a recorder's clock, or list the corrections.

    Every search and view then shows corrected time, with the recorded time beside it. --since and
    --until are by the recorder's clock. Where corrections overlap the newest holds, so --fast 0s
    takes one back.
    """
    if any(value for name, value in check.items() if name != "camera"):
        case.correct_clock(**check)
    rows = case.clock_corrections(check["camera"])
    if rows or format_name != "table":
        print_rows(rows, format_name)
    else:
        say("No clock has been corrected. `forensics clock --help` shows how.")
