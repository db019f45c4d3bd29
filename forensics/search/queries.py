"""Run a user's own SQL on the views, without letting it change the case."""

import duckdb
import pyarrow as pa

from forensics.errors import UsageError
from forensics.search.views import Snapshot, fetch, first_line


def run_sql(snapshot: Snapshot, query: str) -> pa.Table:
    with snapshot.connect() as database:
        try:
            # `query` takes one SELECT and nothing else. Checking the statement's type would not
            # do: a COPY inside a WITH has type SELECT, and could overwrite the case's files.
            return fetch(database, "FROM query(?)", query)
        except duckdb.IOException:
            raise
        except duckdb.Error as error:
            raise UsageError(f"The query cannot be run. {first_line(error)}") from None
