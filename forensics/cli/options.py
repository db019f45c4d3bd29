"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

PATH = click.Path(path_type=Path)

cameras_option = click.option(
    "--camera", multiple=True, metavar="NAME", help="Only this camera. May be repeated."
)
author_option = click.option(
    "--author", metavar="NAME", help="Who the journal names. Default: your login name."
)


def span_options(command: Command) -> Command:
    since = click.option(
        "--since", metavar="TIME", help='From this time on, as "2026-03-14 02:00".'
    )
    until = click.option(
        "--until", metavar="TIME", help="Up to this time. A date takes in its whole day."
    )
    return since(until(command))


def cluster_options(command: Command) -> Command:
    workers = click.option(
        "--workers", type=int, metavar="N", help="Local processes. Default: one a core."
    )
    scheduler = click.option(
        "--scheduler", metavar="ADDRESS", help="Use a running Dask cluster instead."
    )
    return workers(scheduler(command))


def with_case(command: Command) -> Command:
    """Hand a command its `Case`, made from --case and any cluster and author options."""

    @wraps(command)
    def call(case: Path, **options: Any) -> Any:
        from forensics.api import Case
        from forensics.cli.progress import ShownProgress

        settings = {name: options.pop(name, None) for name in ("workers", "scheduler", "author")}
        with ShownProgress() as progress:
            return command(Case(case, progress=progress, **settings), **options)

    return click.option("--case", type=PATH, required=True, metavar="DIR", help="The case folder.")(
        call
    )
