"""Ways to drive the product and to read back what it found."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
NINE = datetime(2026, 3, 14, 9, tzinfo=UTC)

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the public footage and tools in ../shared are absent"
)


def rows(case, query):
    return case.sql(query).to_pylist()


def column(case, query):
    return case.sql(query).column(0).to_pylist()


def spans(case, view="tracks", zero=NINE, where="true"):
    """(start, end) of each row, in seconds from `zero`."""
    found = rows(case, f"FROM {view} WHERE {where} ORDER BY start_time, camera")
    return [
        tuple(row[end].timestamp() - zero.timestamp() for end in ("start_time", "end_time"))
        for row in found
    ]


def about(expected, within_s=0.5):
    return [pytest.approx(span, abs=within_s) for span in expected]


def everything(case):
    """All that a case says about what happened, in a form that two cases can be compared by."""
    queries = (
        "SELECT * EXCLUDE (model) FROM tracks ORDER BY track_id",
        "FROM points ORDER BY ALL",
        "FROM events ORDER BY ALL",
        "FROM coverage ORDER BY ALL",
    )
    return [
        case.sql(query).to_string(preview_cols=0) + repr(rows(case, query)) for query in queries
    ]


def start(*arguments, patch=None, **options):
    """Start the command as a process. `patch` is a folder with a sitecustomize.py for it."""
    environment = os.environ | {"TZ": "UTC"} | ({"PYTHONPATH": str(patch)} if patch else {})
    environment.pop("FORENSICS_DEBUG", None)
    return subprocess.Popen(
        [sys.executable, "-m", "forensics", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=environment,
        start_new_session=True,
        **options,
    )


def finish(process):
    out, err = process.communicate(timeout=300)
    assert "Traceback" not in err
    return process.returncode, out, err


def sitecustomize(folder, code):
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(code)
    return folder


def wait_until(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def dask_cluster(folder, workers=2, patch=None):
    """A scheduler and its workers, started as a user would, on loopback."""
    from distributed import Client

    address = f"tcp://127.0.0.1:{(port := free_port())}"
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [[*dask, "scheduler", "--port", str(port), *local]]
    commands += [[*dask, "worker", address, "--nthreads", "1", *local]] * workers
    environment = os.environ | ({"PYTHONPATH": str(patch)} if patch else {})
    with (folder / "dask.log").open("w") as log:
        processes = [
            subprocess.Popen(command, stdout=log, stderr=log, cwd=folder, env=environment)
            for command in commands
        ]
    try:
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address
    finally:
        for process in reversed(processes):
            process.terminate()
        for process in processes:
            process.wait(60)
