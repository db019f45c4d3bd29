"""`forensics models`: list, compare and roll back model versions."""

from typing import TYPE_CHECKING

import click

from forensics.cli.options import (
    author_option,
    cluster_options,
    with_case,
)
from forensics.cli.output import (
    format_option,
    print_rows,
)
from forensics.cli.train import show
from forensics.errors import UsageError

if TYPE_CHECKING:
    from forensics.api import Case


@click.command("models")
@with_case
@click.option(
    "--camera", metavar="NAME", help="Only this camera. Needed to compare or to roll back."
)
@click.option(
    "--compare", type=int, nargs=2, metavar="OLD NEW", help="Show the drift between two versions."
)
@click.option("--use", type=int, metavar="VERSION", help="Roll back, or forward, to this version.")
@click.option("--reason", default="", help="Why, for the journal.")
@author_option
@cluster_options
@format_option
def command(
    case: "Case",
    camera: str | None,
    compare: tuple[int, int] | None,
    use: int | None,
    reason: str,
    format_name: str,
) -> None:
    """List, compare or roll back the cameras' models."""
    if camera is None and (compare or use is not None):
        raise UsageError("Say whose models, with --camera.")
    if camera is not None and use is not None:
        case.use_model(camera, use, reason)
    if camera is not None and compare:
        show([case.compare_models(camera, *compare)], format_name)
    else:
        print_rows(case.models(camera), format_name)
