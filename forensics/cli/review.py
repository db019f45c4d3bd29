"""`forensics review`: a person's word on a track."""

from typing import TYPE_CHECKING

import click

from forensics.cli.options import (
    author_option,
    with_case,
)

if TYPE_CHECKING:
    from forensics.api import Case
    from forensics.pipeline.reviewing import Verdict


@click.command("review")
@click.argument("track_ids", nargs=-1, required=True, metavar="TRACK_ID...")
@with_case
@click.option(
    "--as",
    "verdict",
    type=click.Choice(["confirmed", "normal", "open"]),
    help="The verdict. `open` takes one back.",
)
@click.option("--note", default="", help="Anything worth keeping with it.")
@author_option
def command(case: "Case", track_ids: tuple[str, ...], verdict: "Verdict | None", note: str) -> None:
    """Mark tracks as confirmed or normal, or cite them.

    The next training leaves out confirmed anomalies and learns the tracks marked normal. With or
    without a verdict, each track is kept as it now is, so that its score can always be reproduced.
    """
    for track_id in track_ids:
        made = case.review(track_id, verdict, note)
        click.echo(
            f"{made.track_id}: {verdict or 'cited'}, with score {made.score:.3f} by model "
            f"{made.model}."
        )
