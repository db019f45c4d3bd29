"""`forensics synopsis`: the tracks of a search, replayed together."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forensics.cli.export import out_option
from forensics.cli.filter_options import filter_options
from forensics.cli.options import with_case
from forensics.cli.output import say
from forensics.errors import UsageError

if TYPE_CHECKING:
    from forensics.api import Case


@click.command("synopsis")
@with_case
@out_option
@click.option("--limit", type=int, metavar="N", help="Only this many, strangest first.")
@filter_options
def command(case: "Case", out: Path, **wanted: Any) -> None:
    """Replay one camera's matching tracks together, as a short MP4."""
    found = case.search(**wanted)
    for caution in found.cautions:
        say(caution)
    if not (track_ids := found.tracks["track_id"].to_pylist()):
        raise UsageError(f"No track matches, so nothing was written. {found.coverage}")
    with case.exporting(out) as temporary:
        made = case.synopsis(track_ids)
        temporary.write_bytes(made.mp4)
    say(f"Wrote {out}. {made} {found.coverage}")
