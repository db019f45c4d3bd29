"""`forensics run`: carry out a job file."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from forensics.bundled import bundled
from forensics.cli import analyze, search, train
from forensics.cli.options import (
    PATH,
)
from forensics.cli.output import (
    printable,
)
from forensics.errors import UsageError
from forensics.formats import write_csv

if TYPE_CHECKING:
    from forensics.api import Case
    from forensics.job_files import SearchStep


@click.command("run")
@click.argument("job_file", type=PATH, required=False, metavar="JOB.toml")
@click.option(
    "--example",
    type=click.Choice(["incident", "nightly", "retrain"]),
    help="Print a job file to start from.",
)
def command(job_file: Path | None, example: str | None) -> int:
    """Analyze, train and search as a job file says."""
    if example and not job_file:
        click.echo((bundled("jobs") / f"{example}.toml").read_text(encoding="utf-8"), nl=False)
        return 0
    if example or not job_file:
        raise UsageError("Give a job file, or else --example to print one.")
    from forensics.api import Case
    from forensics.cli.progress import ShownProgress
    from forensics.job_files import read_job

    job, status = read_job(job_file), 0
    with ShownProgress() as progress:
        case = Case(job.case, workers=job.workers, scheduler=job.scheduler, progress=progress)
        if job.analyze:
            status = analyze.report(case, case.analyze(**vars(job.analyze)))
        if job.train:
            train.show(case.train(**vars(job.train)), "table")
        if job.search:
            _search(case, job.search)
    return status


def _search(case: "Case", step: "SearchStep") -> None:
    found = case.search(
        **{name: value for name, value in vars(step).items() if name not in ("last", "out")}
    )
    if step.out is None:
        search.show(found, "table")
        return
    with (
        case.exporting(step.out) as temporary,
        temporary.open("w", encoding="utf-8", newline="") as file,
    ):
        write_csv(file, found.tracks.column_names, found.tracks.to_pylist())
    click.echo(printable(f"{search.account(found)} Wrote {step.out}."))
