"""Job files: what to analyze, train and search, written down so that it can be run again."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from forensics.case_settings import Typed
from forensics.config import read_toml, validate
from forensics.errors import UsageError
from forensics.requests import Choices, Lesson
from forensics.search.criteria import Filter
from forensics.times import parse_duration_s


@dataclass(frozen=True, kw_only=True)
class SearchStep(Filter):
    last: str | None = None
    """In place of `since`: this long before the job runs, such as "24h"."""
    out: Path | None = None
    """A CSV file to write, rather than printing a table."""


@dataclass(frozen=True)
class Job(Typed):
    case: Path
    workers: int | None = None
    scheduler: str | None = None
    analyze: Choices | None = None
    train: Lesson | None = None
    search: SearchStep | None = None


def read_job(path: Path) -> Job:
    """Paths in the file count from its own folder, so that it runs the same from cron."""
    job = validate(Job, read_toml(path), path)
    if not (job.analyze or job.train or job.search):
        raise UsageError(f"{path} asks for nothing. Add an [analyze], [train] or [search] section.")

    def placed(written: str | Path) -> Path:
        return path.parent / Path(written).expanduser()

    if choices := job.analyze:
        paths = [choices.paths] if isinstance(choices.paths, str | Path) else choices.paths
        config, listed = (placed(each) if each else None for each in (choices.config, choices.list))
        job = replace(
            job,
            analyze=replace(choices, paths=list(map(placed, paths)), config=config, list=listed),
        )
    if search := job.search:
        if search.last and search.since:
            raise UsageError(f"{path}: give search either since or last, not both.")
        since = (
            datetime.now(UTC) - timedelta(seconds=parse_duration_s(search.last))
            if search.last
            else search.since
        )
        until = search.until or (datetime.now(UTC) if search.last else None)
        job = replace(
            job,
            search=replace(search, since=since, until=until, out=search.out and placed(search.out)),
        )
    return replace(job, case=placed(job.case))
