import json
import shutil
import subprocess
import sys

import pytest

from forensics.cli.main import COMMANDS
from tests.support import ROOT, finish, start


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("analyze nowhere --case new", "nowhere does not exist"),
        ("analyze papers --case new", "There is no video in papers"),
        ("analyze clip.mp4", "Missing option '--case'"),
        ("analyze clip.mp4 --case papers", "holds other files"),
        ("analyze clip.mp4 --case clip.mp4", "is a file"),
        ("analyze clip.mp4 --case new --wokers 2", "No such option"),
        ("analyze clip.mp4 --case new --workers 0", "from 1 to"),
        ("analyze clip.mp4 --case new --workers 1 --scheduler x", "not both"),
        ("analyze clip.mp4 --case new --window soon", "not a duration"),
        ("analyze clip.mp4 --case new --window 1s", "from 5 to 3600"),
        ("analyze clip.mp4 --case new --timezone Mars/Base", "not a time zone"),
        ("analyze clip.mp4 --case new --detector magic", "no detector named 'magic'"),
        ("analyze clip.mp4 --case new --config none.toml", "No such file"),
        ("analyze clip.mp4 --case new --start 2026-03-14", "no time of day"),
        ("analyze clip.mp4 --case new --pattern %Y", "a whole time"),
        ("search --case papers", "is not a case"),
        ("dashboard --case new", "is not a case"),
        ("train --case new", "is not a case"),
        ("import papers/notes.txt --case new --camera a", "no column named"),
        ("run papers/notes.txt", "not valid TOML"),
        ("analyse", "No such command"),
    ],
)
def test_a_wrong_call_gets_one_line_and_leaves_nothing(
    command, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/notes.txt").write_text("no video here")
    (tmp_path / "clip.mp4").write_text("nor here")
    status, out, err = command(*arguments.split())
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["clip.mp4", "notes.txt", "papers"]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("zone = 'UTC'", "zone is not a known key"),
        ("[cameras.gate]\nsensitivty = 2", "cameras.gate.sensitivty is not a known key"),
        ("[cameras.gate]\nsensitivity = 40", "sensitivity must be from 0.25 to 4"),
        (
            "[cameras.gate]\nsensitivity = 'high'",
            "cameras.gate.sensitivity: Input should be a valid number",
        ),
        ("[cameras.gate]\nignore = [[[0, 0], [640, 0], [0, 360]]]", "shares of the picture"),
        ("[[files]]\nfile = '20260314_090000.mp4'\ncamera = 'a'", "Give its folder too"),
        ("[[files]]\nfile = 'other.mp4'\nstart = 2026-03-14T09:00:00", "None of the listed files"),
    ],
)
def test_a_faulty_config_names_its_fault(command, archive, tmp_path, config, cause):
    (tmp_path / "c.toml").write_text(config)
    status, _, err = command(
        "analyze", archive, "--case", tmp_path / "new", "--config", tmp_path / "c.toml", "--dry-run"
    )
    assert (status, cause in err) == (2, True)


def test_a_dry_run_shows_what_was_understood(command, archive, tmp_path):
    shutil.copy(archive / "yard/20260314_090000.mp4", tmp_path / "Tor 1 am 14.03.26 um 0905.mp4")
    (tmp_path / "c.toml").write_text(
        "timezone = 'Europe/Berlin'\npatterns = ['{camera} am %d.%m.%y um %H%M']\n"
        "[cameras.'Tor 1']\nname = 'Gate'"
    )
    arguments = (
        "--case",
        tmp_path / "new",
        "--config",
        tmp_path / "c.toml",
        "--dry-run",
        "--format",
        "json",
    )
    [row] = json.loads(command("analyze", tmp_path, *arguments)[1])
    assert (row["camera"], row["time_source"]) == ("Gate", "path")
    assert row["start_time"] == "2026-03-14T09:05:00.000000+01:00"


def test_a_scheduler_that_is_not_there_is_named(command, archive, tmp_path, monkeypatch):
    monkeypatch.setattr("forensics.pipeline.cluster.CONNECT_TIMEOUT_S", 0.5)
    status, _, err = command(
        "analyze", archive, "--case", tmp_path / "new", "--scheduler", "127.0.0.1:1"
    )
    assert (status, "No Dask scheduler answers at 127.0.0.1:1" in err) == (1, True)


@pytest.mark.parametrize("address", ["tls://127.0.0.1:1", "smoke://127.0.0.1:1"])
def test_an_address_that_cannot_work_ends_without_a_traceback(archive, tmp_path, address):
    status, _, err = finish(
        start("analyze", archive, "--case", tmp_path / "new", "--scheduler", address)
    )
    assert (status, address in err) == (1, True)


def test_a_case_from_a_later_release_asks_for_an_upgrade(command, analyzed):
    manifest = analyzed.path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    status, _, err = command("search", "--case", analyzed.path)
    assert (status, "Upgrade forensics" in err) == (1, True)


def test_the_shipped_jobs_run(command, archive, tmp_path, scheduler):
    shutil.copytree(archive, tmp_path / "footage")
    outputs = {}
    for name in ("incident", "nightly", "retrain"):
        text = command("run", "--example", name)[1]
        assert text == (ROOT / f"jobs/{name}.toml").read_text()
        text = text.replace("09:01", "09:00:16").replace("09:02", "09:00:25")
        (tmp_path / "job.toml").write_text(f"scheduler = '{scheduler}'\n{text}")
        status, outputs[name], _ = command("run", tmp_path / "job.toml")
        assert status == 0
    assert len((tmp_path / "incident-tracks.csv").read_text().splitlines()) == 2
    assert "48 h was not examined" in outputs["nightly"]
    assert "routes_appeared" in outputs["retrain"]


def test_the_everyday_commands_print_what_they_should(command, analyzed, scheduler):
    case, cluster = ("--case", analyzed.path), ("--scheduler", scheduler)
    track_id = command("search", *case, "--camera", "yard")[1].splitlines()[1].split()[0]
    assert "explanation" in command("explain", track_id, *case)[1]
    assert "normal, with score" in command("review", track_id, "--as", "normal", *case)[1]
    assert json.loads(command("train", *case, *cluster, "--format", "json")[1])[0]["version"] == 2
    listed = command("models", *case, *cluster, "--camera", "gate", "--use", 1, "--format", "json")[
        1
    ]
    assert [row["in_use"] for row in json.loads(listed)] == [True, False]
    cameras = json.loads(command("status", *case, "--format", "json")[1])
    assert [(row["camera"], row["analyzed_s"], row["tracks"]) for row in cameras] == [
        ("gate", 40, 3),
        ("yard", 20, 1),
    ]


def test_help_lists_every_command_without_loading_the_libraries():
    script = "import sys\nfrom forensics.cli.main import run\nrun(['--help'])\nprint(*sys.modules)"
    words = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stdout.split()
    assert set(COMMANDS) <= set(words)
    assert not {"numpy", "dask", "duckdb", "pyarrow", "numba", "streamlit", "pydantic"} & set(words)
