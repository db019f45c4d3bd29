"""`forensics sql`: a query of the user's own."""

from typing import TYPE_CHECKING

import click

from forensics.cli.options import (
    with_case,
)
from forensics.cli.output import (
    format_option,
    print_table,
)

if TYPE_CHECKING:
    from forensics.api import Case


@click.command("sql")
@click.argument("query")
@with_case
@format_option
def command(case: "Case", query: str, format_name: str) -> None:
    """Run a read-only SQL query on the case.

    The views are tracks, points, events, nuisance, doubts, recordings, coverage and reviews.
    "DESCRIBE tracks" lists a view's columns.
    """
    print_table(case.sql(query), format_name)
