"""Time the whole `forensics analyze` command beside its peers, one after another on the same cores.

    python benchmarks/speed.py SHARED SCRATCH [--dvr-scan] [--repeat N]

SHARED is the folder of public tools and data, whose scripts run through uv (`pip install uv`).
The two 1080p cameras are made in SCRATCH and kept. Run it on an otherwise idle machine.
"""

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from forensics import Case
from forensics.cli.output import print_rows

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    largest_process_mb: float


def measure(command: Command) -> Cost:
    """CPU time and memory are sampled, so that workers count even if nobody waits for them."""
    cpu_s: dict[int, float] = {}
    largest, began = 0, time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        root = psutil.Process(process.pid)
        while process.returncode is None:
            with contextlib.suppress(psutil.Error):
                for each in [root, *root.children(recursive=True)]:
                    cpu_s[each.pid] = sum(each.cpu_times()[:2])
                    largest = max(largest, each.memory_info().rss)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
        wall_s = time.perf_counter() - began
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode(errors='replace')}")
    return Cost(wall_s, sum(cpu_s.values()), largest / 1e6)


def visits_found(case: Case, truth: list[list[float]]) -> int:
    query = """
        SELECT epoch(t.start_time - r.start_time) AS start_s,
            epoch(t.end_time - r.start_time) AS end_s
        FROM tracks t JOIN recordings r USING (recording_id)
    """
    tracks = case.sql(query).to_pylist()
    return sum(
        any(abs(t["start_s"] - start_s) < 1.5 and abs(t["end_s"] - end_s) < 1.5 for t in tracks)
        for start_s, end_s, _ in truth
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--dvr-scan", action="store_true", help="time DVR-Scan too, which is slow")
    parser.add_argument("--repeat", type=int, default=1, help="keep the best of this many runs")
    options = parser.parse_args()

    def tool(name: str, *arguments: str | Path) -> Command:
        return ["uv", "run", "--quiet", options.shared / "tools" / name, *arguments]

    if not (options.scratch / "truth.json").exists():
        subprocess.run(tool("make_scenes.py", options.scratch, "--speed"), check=True)
    truth = json.loads((options.scratch / "truth.json").read_text())

    def commands(video: Path, out: Path) -> dict[str, Command]:
        ours: Command = [
            sys.executable,
            "-m",
            "forensics",
            "analyze",
            video,
            "--case",
            out / "case",
        ]
        dvr_scan: Command = ["uvx", "--from", "dvr-scan-headless", "dvr-scan", "-so", "-i", video]
        return {
            "forensics": ours,
            "peer": tool("peer_tracks.py", video, out / "peer.txt"),
            "decoding alone, one thread": tool("decode_floor.py", video),
        } | ({"DVR-Scan": dvr_scan} if options.dvr_scan else {})

    with tempfile.TemporaryDirectory() as folder:  # installs the peers and fills the kernel cache
        for command in commands(options.shared / "data/clips/motorway.avi", Path(folder)).values():
            measure(command)
    rows: list[dict[str, object]] = []
    for camera in ("quiet", "busy"):
        [video] = (options.scratch / camera).iterdir()
        costs: dict[str, list[Cost]] = {}
        for _ in range(options.repeat):
            with tempfile.TemporaryDirectory() as folder:
                for name, command in commands(video, Path(folder)).items():
                    costs.setdefault(name, []).append(measure(command))
                case = Case(Path(folder, "case"))
                size = sum(path.stat().st_size for path in case.path.rglob("*") if path.is_file())
                remark = f"case is {size / video.stat().st_size:.2%} of the footage"
                if camera in truth:
                    remark += (
                        f"; {visits_found(case, truth[camera])} of {len(truth[camera])} visits"
                    )
        best = {name: min(runs, key=lambda cost: cost.wall_s) for name, runs in costs.items()}
        rows += [
            {"camera": camera, "program": name}
            | {key: round(value, 1) for key, value in vars(cost).items()}
            | {"times_our_wall": round(cost.wall_s / best["forensics"].wall_s, 2)}
            | {"remark": remark if name == "forensics" else ""}
            for name, cost in best.items()
        ]
    print_rows(rows, "table")


if __name__ == "__main__":
    main()
