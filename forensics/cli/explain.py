"""`forensics explain`: one track's score, worked out afresh."""

from typing import TYPE_CHECKING

import click

from forensics.cli.options import (
    with_case,
)
from forensics.cli.output import (
    format_option,
    print_rows,
)

if TYPE_CHECKING:
    from forensics.api import Case


@click.command("explain")
@click.argument("track_id")
@with_case
@click.option(
    "--model", type=int, metavar="VERSION", help="By this model. Default: the one in use."
)
@format_option
def command(case: "Case", track_id: str, model: int | None, format_name: str) -> None:
    """Say why a track has its score, or reproduce an earlier one."""
    verdict = case.explain(track_id, model)
    upright = [{"what": name, "value": value} for name, value in verdict.items()]
    print_rows(upright if format_name == "table" else [verdict], format_name)
