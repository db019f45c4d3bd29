"""`forensics areas`: name the areas and lines that searches can ask about."""

from typing import TYPE_CHECKING

import click

from forensics.cli.options import author_option, with_case
from forensics.cli.output import format_option, print_rows, say
from forensics.errors import UsageError

if TYPE_CHECKING:
    from forensics.api import Case

COLUMNS = ("name", "camera", "shape", "corners", "author")


@click.command("areas")
@with_case
@click.option("--camera", metavar="NAME", help="Whose picture.")
@click.option("--add", metavar="NAME", help="Add an area or a line, with --camera and --corners.")
@click.option(
    "--corners",
    metavar='"X,Y X,Y..."',
    help="In pixels from the picture's top left. Two make a line, and more an area.",
)
@click.option("--remove", metavar="NAME", help="Remove one. The journal still holds it.")
@author_option
@format_option
def command(
    case: "Case",
    camera: str | None,
    add: str | None,
    corners: str | None,
    remove: str | None,
    format_name: str,
) -> None:
    """List, add or remove named areas and lines.

    They are easier to draw in the dashboard. Mark the ground: it is the feet that are followed.
    """
    if (add is None) != (corners is None) or (add is not None and camera is None):
        raise UsageError("To add one, give --add, --camera and --corners together.")
    try:
        points = [[float(each) for each in pair.split(",")] for pair in (corners or "").split()]
    except ValueError:
        raise UsageError(f'{corners!r} is no list of corners. Write it as "10,20 90,20".') from None
    if remove is not None:
        case.remove_place(remove)
    if add is not None and camera is not None:
        case.add_place(add, camera, points)
    rows = [
        {name: getattr(place, name) for name in COLUMNS}
        | {"corners": " ".join(f"{x:g},{y:g}" for x, y in place.corners)}
        for place in case.places(camera)
    ]
    if rows or format_name != "table":
        print_rows(rows, format_name, COLUMNS)
    else:
        say("There are no areas or lines. `forensics areas --help` shows how to add one.")
