"""`forensics searches`: keep a search under a name."""

import shlex
from typing import TYPE_CHECKING, Any

import click

from forensics.cli.filter_options import filter_options
from forensics.cli.options import author_option, with_case
from forensics.cli.output import format_option, print_rows, say
from forensics.errors import UsageError
from forensics.search.criteria import Filter

if TYPE_CHECKING:
    from forensics.api import Case


@click.command("searches")
@with_case
@click.option("--save", metavar="NAME", help="Save the criteria that are given, under this name.")
@click.option("--remove", metavar="NAME", help="Remove one. The journal still holds it.")
@filter_options
@author_option
@format_option
def command(
    case: "Case", save: str | None, remove: str | None, format_name: str, **wanted: Any
) -> None:
    """List, save or remove searches. `forensics search --saved NAME` runs one."""
    if save is None and Filter(**wanted).given():
        raise UsageError("Give those criteria a name, with --save.")
    if remove is not None:
        case.remove_search(remove)
    if save is not None:
        case.save_search(save, **wanted)
    rows = [
        {"name": saved.name, "criteria": _as_options(saved.criteria), "author": saved.author}
        for saved in case.searches()
    ]
    if rows or format_name != "table":
        print_rows(rows, format_name, ["name", "criteria", "author"])
    else:
        say("No search has been saved. `forensics searches --help` shows how.")


def _as_options(criteria: dict[str, Any]) -> str:
    words = []
    for name, given in criteria.items():
        for value in given if isinstance(given, list) else [given]:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(words)
