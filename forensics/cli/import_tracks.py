"""`forensics import`: trajectories from another tracker."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from forensics.cli.options import (
    PATH,
    cluster_options,
    with_case,
)
from forensics.cli.output import next_command, say
from forensics.formats import counted

if TYPE_CHECKING:
    from forensics.api import Case


@click.command("import")
@click.argument("file", type=PATH)
@with_case
@click.option(
    "--camera", required=True, metavar="NAME", help="The camera that the tracks are from."
)
@click.option(
    "--fps", type=float, metavar="N", help="Frames a second, for frame numbers. Default: 25."
)
@click.option(
    "--timezone", metavar="ZONE", help="The zone of the file's times. Default: the case's."
)
@cluster_options
def command(case: "Case", file: Path, camera: str, fps: float | None, timezone: str | None) -> None:
    """Add and score tracks from another tracker.

    FILE is MOT text, or CSV or Parquet with the columns track_id, frame or time, x and y, and
    optionally width and height.
    """
    imported = case.import_tracks(file, camera, fps=fps, timezone=timezone)
    if imported.assumed_fps:
        say(
            f"Frame numbers were timed at {imported.assumed_fps:g} a second. If that is wrong, "
            "import again with --fps."
        )
    if not imported.is_dated:
        say("The tracks have no date, so their times count from 1970-01-01.")
    again = (
        f" ({imported.already_there:,} more were there already)" if imported.already_there else ""
    )
    click.echo(
        f"Imported {counted(imported.tracks, 'track')}{again}. Flagged on this camera: "
        f"{imported.anomalies:,}."
    )
    say(f"Next: {next_command('search', case.path)}")
