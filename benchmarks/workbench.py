"""Reproduce the figures in docs/search.md, on a million tracks and 50 million points.

    python benchmarks/workbench.py FOLDER [--only searches|commands|pages]

The case is built in FOLDER (1.4 GB) the first time, and kept. Pages need playwright and chromium.
"""

import argparse
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from forensics import Case
from forensics.store.folder import JOURNAL

REPEATS = 5
REVIEWS = 50
WEEK: dict[str, Any] = {"camera": "camera 3", "since": "2026-02-09", "until": "2026-02-15"}
PLACES = {
    "rack": [(700, 600), (1100, 560), (1250, 700), (1050, 860), (720, 800)],
    "door": [(0, 550), (250, 550), (250, 850), (0, 850)],
    "gate": [(960, 400), (1000, 1050)],
}
PAGES = {
    "Search": ".card",
    "Activity": "text=Areas and lines",
    "Coverage": "text=last was examined.",
    "Models": "text=Route 1:",
    "Camera set-up": ".draw",
    "SQL": "text=One SELECT",
    "Overview": ".camera",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["searches", "commands", "pages"])
    arguments = parser.parse_args()
    case = _prepared(arguments.folder.absolute())
    print(f"{'':52}{'first s':>8}{'median s':>10}{'CPU s':>8}{'target s':>10}{'load':>6}")
    for part in (searches, commands, pages):
        if arguments.only in (None, part.__name__):
            part(case)


def _prepared(folder: Path) -> Case:
    case = Case(folder / "case")
    if not (case.path / JOURNAL).exists():
        if not (case.path / "manifest.json").exists() or not case.cameras():
            from workbench_case import build

            build(folder)
        for name, corners in PLACES.items():
            case.add_place(name, WEEK["camera"], corners)
        for track_id in case.search(limit=REVIEWS).tracks["track_id"].to_pylist():
            case.review(track_id, "confirmed")
    return case


def _report(name: str, target_s: float | None, times_s: list[float], cpu_s: float | None) -> None:
    median_s = statistics.median(times_s[1:])
    cpu, target = ("" if each is None else f"{each:.2f}" for each in (cpu_s, target_s))
    load = os.getloadavg()[0]
    print(f"{name:52}{times_s[0]:8.2f}{median_s:10.2f}{cpu:>8}{target:>10}{load:6.1f}", flush=True)


def _measure(name: str, target_s: float | None, work: Callable[[], object], repeats: int) -> None:
    """The first run apart, then the median of the repeats. CPU time includes child processes."""
    times_s, cpus_s = [], []
    for _ in range(1 + repeats):
        began, cpu_s = time.perf_counter(), sum(os.times()[:4])
        work()
        times_s.append(time.perf_counter() - began)
        cpus_s.append(sum(os.times()[:4]) - cpu_s)
    _report(name, target_s, times_s, statistics.median(cpus_s[1:]))


def _middle_of_an_hour(case: Case, count: int) -> list[str]:
    found = case.search(camera="camera 2", since="2026-02-11 13:30", by_time=True, limit=count)
    ids: list[str] = found.tracks["track_id"].to_pylist()
    return ids


def _full_page(case: Case, wanted: dict[str, Any]) -> None:
    assert len(case.search(limit=24, **wanted).tracks) == 24


def searches(case: Case) -> None:
    [example] = _middle_of_an_hour(case, 1)
    asked: dict[str, tuple[float | None, dict[str, Any]]] = {
        "all tracks, strangest first": (0.3, {}),
        "kind, colour and speed": (0.3, {"kind": "person", "color": "red", "min_speed": 1}),
        "flagged and not reviewed": (0.3, {"anomalies": True, "review": "unreviewed"}),
        "a reason, earliest first": (0.3, {"reason": "too_fast", "by_time": True}),
        "Tuesday nights": (0.3, {"weekday": "tuesday", "hours": "22:00-06:00"}),
        "direction": (0.3, {"direction": "left"}),
        "a camera's week: direction": (0.3, WEEK | {"direction": "left"}),
        "a camera's week: stayed in an area": (1, WEEK | {"area": "rack", "stayed": 2}),
        "a camera's week: crossed a line": (1, WEEK | {"line": "gate", "towards": "left"}),
        "a camera's week: from area to area": (1, WEEK | {"from_area": "door", "to_area": "rack"}),
        "like this, by appearance": (None, {"like": example}),
        "like this, by path, on its camera": (None, {"like_path": example}),
    }
    for name, (target_s, wanted) in asked.items():
        work = partial(_full_page, case, wanted)
        _measure(f"search: {name}", target_s, work, REPEATS if target_s else 2)
    _measure("activity of a camera's week", None, lambda: case.activity(**WEEK), 2)
    _measure("clip from the middle of an hour of 1080p", 2, lambda: case.clip(example), 2)


def commands(case: Case) -> None:
    def run(*words: str) -> None:
        command = [sys.executable, "-m", "forensics", *words, "--case", str(case.path)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    _measure("forensics search, whole process", 1, lambda: run("search", "--anomalies"), REPEATS)
    query = "FROM points LIMIT 1000000"
    _measure(
        "forensics sql, a million rows of CSV", None, lambda: run("sql", query, "--format=csv"), 1
    )


def pages(case: Case) -> None:
    """From a click until the page is drawn, in a dashboard that has just been started."""
    from playwright.sync_api import sync_playwright

    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "forensics", "dashboard", "--case", str(case.path)]
    screenless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    server = subprocess.Popen(
        [*command, f"--port={port}"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=screenless,
    )
    try:
        assert server.stderr and b"is at" in server.stderr.readline()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            times_s: dict[str, list[float]] = {}

            def timed(name: str, act: Callable[[], object], drawn: Callable[[], object]) -> None:
                began = time.perf_counter()
                act()
                drawn()
                times_s.setdefault(name, []).append(time.perf_counter() - began)
                page.wait_for_selector("[data-test-script-state=notRunning]")

            def shows(selector: str) -> Callable[[], object]:
                return partial(page.wait_for_selector, selector, state="attached")

            def click(selector: str) -> Callable[[], object]:
                return partial(page.locator(selector).first.dispatch_event, "click")

            for number in range(4):
                load = partial(page.goto, f"http://127.0.0.1:{port}")
                timed("loading the dashboard into a tab", load, shows(".camera"))
                for title, selector in PAGES.items():
                    link = f"[data-testid=stTopNavLink]:has-text('{title}')"
                    timed(f"page: {title}", click(link), shows(selector))
                query = f"camera=camera 2&since=2026-02-1{number} 13:30&by_time=1"
                page.goto(f"http://127.0.0.1:{port}/search?{query}")
                page.wait_for_selector(".card")
                playing = "document.querySelector('video')?.currentTime > 0"
                timed(
                    "clip: from the click to playing",
                    click(".card"),
                    partial(page.wait_for_function, playing),
                )
            for name, own_s in times_s.items():
                _report(name, {"page": 1.5, "clip": 2}.get(name[:4]), own_s, None)
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    main()
