"""The throwaway process of one limited query: SQL comes in, and an Arrow stream goes out."""

import os
import sys
from pathlib import Path


def main(root: str, rows: int, memory_mb: int, answer_mb: int) -> int:
    # Each thread's buffers would count against the limit, the more so the more cores there are.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import pyarrow as pa

    from forensics.errors import ForensicsError, UsageError
    from forensics.search.queries import ONLY_SELECT, REFUSED, guarded
    from forensics.search.views import Snapshot, fetch, read
    from forensics.store.folder import CaseFolder

    query = sys.stdin.buffer.read().decode()
    settings = (
        f"memory_limit = '{memory_mb // 2}MB'",
        "max_temp_directory_size = '0B'",
        "threads = 2",
    )

    def ask(snapshot: Snapshot) -> pa.Table:
        with guarded(snapshot, settings) as database:
            _limit_memory(memory_mb)
            return fetch(database, f"{ONLY_SELECT} LIMIT {rows:d}", query)

    try:
        table = read(CaseFolder(Path(root)), ask)
        if table.nbytes > answer_mb << 20:
            raise UsageError(
                f"The answer is over {answer_mb} MB. Narrow it, or use `forensics sql`."
            )
    except ForensicsError as error:
        sys.stdout.buffer.write(str(error).encode())
        return REFUSED
    with pa.ipc.new_stream(sys.stdout.buffer, table.schema) as stream:
        stream.write_table(table)
    return 0


def _limit_memory(memory_mb: int) -> None:
    """Only Linux enforces this. Elsewhere DuckDB's own limit is all there is."""
    if sys.platform == "linux":
        import resource

        # Arrow's allocator has by now reserved far more than it uses.
        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        most = data_pages * resource.getpagesize() + (memory_mb << 20)
        resource.setrlimit(
            resource.RLIMIT_DATA, (most, resource.getrlimit(resource.RLIMIT_DATA)[1])
        )
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], *map(int, sys.argv[2:])))
