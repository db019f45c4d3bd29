"""Run a user's own SQL on the views, without letting it change the case."""

import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

import duckdb
import pyarrow as pa

from forensics.errors import CaseError, UsageError
from forensics.search.results import BATCH_ROWS, ResultFormat, distinct, write_results
from forensics.search.views import Database, Snapshot, fetch, first_line, literal

# `query` takes one SELECT and nothing else. Checking the statement's type would not do: a COPY
# inside a WITH has type SELECT, and could overwrite the case's files.
ONLY_SELECT = "FROM query(?)"
REFUSED = 2


@dataclass(frozen=True)
class Limits:
    """For a query from someone who shares the machine with others."""

    seconds: float = 20
    rows: int = 10_000
    memory_mb: int = 2048
    answer_mb: int = 50


@dataclass(frozen=True)
class Answer:
    rows: pa.Table
    is_cut_short: bool


def run_sql(snapshot: Snapshot, query: str) -> pa.Table:
    with guarded(snapshot) as database:
        return fetch(database, ONLY_SELECT, query)


def stream_sql(snapshot: Snapshot, query: str, format_name: ResultFormat, out: BinaryIO) -> None:
    try:
        with guarded(snapshot) as database:
            # With a parameter, DuckDB would work out every row before it gave the first.
            rows = database.sql(ONLY_SELECT.replace("?", literal(query))).to_arrow_reader(
                BATCH_ROWS
            )
            write_results(rows, format_name, out)
    except duckdb.IOException as error:
        raise CaseError(f"A file of the case cannot be read. {first_line(error)}") from None


@contextmanager
def guarded(snapshot: Snapshot, settings: Collection[str] = ()) -> Iterator[Database]:
    with snapshot.connect(settings=settings) as database:
        try:
            yield database
        except duckdb.IOException:
            raise
        except (duckdb.Error, pa.ArrowInvalid, OSError) as error:
            # A fault that comes partway through a stream arrives as Arrow's, with no errno.
            if isinstance(error, OSError) and error.errno:
                raise
            raise UsageError(f"The query cannot be run. {first_line(error)}") from None


def run_limited(snapshot: Snapshot, query: str, limits: Limits) -> Answer:
    """In a process of its own, since DuckDB's own limits on time and memory can be overrun."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "forensics.search.query_process",
        str(snapshot.case.root),
    ]
    command += map(str, (limits.rows + 1, limits.memory_mb, limits.answer_mb))
    try:
        done = subprocess.run(
            command, input=query.encode(), capture_output=True, timeout=limits.seconds, check=False
        )
    except subprocess.TimeoutExpired:
        raise UsageError(
            f"The query was stopped after {limits.seconds:g} s. Narrow it, or use `forensics sql`."
        ) from None
    if done.returncode == REFUSED:
        raise UsageError(done.stdout.decode())
    if done.returncode:
        raise UsageError(
            f"The query failed, most likely by needing over {limits.memory_mb} MB of memory. "
            "Narrow it, or use `forensics sql`."
        )
    rows = pa.ipc.open_stream(done.stdout).read_all()
    rows = rows.rename_columns(distinct(rows.column_names))
    return Answer(rows.slice(0, limits.rows), len(rows) > limits.rows)
