"""`forensics demo`: the main job on sample footage."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from forensics.cli import analyze, dashboard, search
from forensics.cli.options import (
    PATH,
)
from forensics.cli.output import (
    next_command,
    say,
)

if TYPE_CHECKING:
    pass


@click.command("demo")
@click.option(
    "--case",
    "path",
    type=PATH,
    default="demo-case",
    show_default=True,
    metavar="DIR",
    help="Where to put the sample case.",
)
@click.option("--no-dashboard", is_flag=True, help="Stop after the analysis.")
def command(path: Path, no_dashboard: bool) -> int:
    """Make sample footage, analyze it, and open the dashboard."""
    from forensics.api import Case
    from forensics.cli.progress import ShownProgress
    from forensics.sample_case import make_sample_case

    case = Case(path)
    with ShownProgress() as progress:
        status = analyze.report(case, make_sample_case(case.path, progress))
    search.show(case.search(anomalies=True), "table")
    if no_dashboard:
        say(f"Next: {next_command('dashboard', case.path)}")
    else:
        dashboard.serve(case, None)
    return status
