"""One scene in every container, codec and state of damage."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from forensics import Case
from tests.support import SHARED, about, needs_shared, rows, spans

pytestmark = needs_shared

LEAVE_NO_TRACE = ("truncated.ts", "garbage.h264", "starts_mid_gop.ts")
CAUSES = {
    "no_moov.mp4": "has no index",
    "empty.mp4": "is empty",
    "text.mp4": "holds text",
    "noise.h264": "not in a known video format",
    "still.avi": "still picture",
    "playlist.mp4": "is a playlist",
    "raw_no_rate.265": "--fps",
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    subprocess.run([sys.executable, SHARED / "tools/make_awkward.py", folder], check=True)
    return folder, json.loads((folder / "truth.json").read_text())


@pytest.mark.parametrize("window", ["60s", "6s"])
def test_all_files_behave_as_their_truth_says(corpus, case, tmp_path, window, subtests):
    folder, truth = corpus
    listing = ["file,camera,start", *(f"{name},{name}," for name in truth["files"])]
    (tmp_path / "list.csv").write_text("\n".join(listing))
    summary = case.analyze(folder, list=tmp_path / "list.csv", timezone="UTC", window=window)
    assert summary.files == len(truth["files"]) == 51
    recordings = {row["camera"]: row for row in rows(case, "FROM recordings")}
    for name, facts in truth["files"].items():
        with subtests.test(name):
            check(case, name, facts, truth["objects"], recordings[name])


def check(case: Case, name, facts, walkers, recording):
    zero = datetime.fromisoformat(facts.get("wall_clock_start", "1970-01-01")).replace(tzinfo=UTC)
    found = spans(case, zero=zero, where=f"camera = '{name}'")
    if name in CAUSES:
        assert (recording["status"], found) == ("unreadable", [])
        assert CAUSES[name] in recording["note"]
        return
    assert facts["expect"] != "refuse"
    lost_from_s, lost_to_s = facts.get("lost_s", (99, 99))

    def in_file(scene_s):
        slipped_s = facts.get("later_times_off_s", 0) * (scene_s > lost_to_s)
        return scene_s - facts.get("file_starts_at_scene_s", 0) + slipped_s

    seen = [walker for walker in walkers if walker["name"] in facts["objects"]]
    assert found == about([(in_file(w["enter_s"]), in_file(w["exit_s"])) for w in seen])
    lost = spans(case, "coverage", zero, f"camera = '{name}' AND status <> 'analyzed'")
    if facts["expect"] == "same":
        assert (recording["status"], lost) == ("analyzed", [])
    elif name not in LEAVE_NO_TRACE:
        # The fragmented file's last header promises no more than 14 s.
        assert lost == about([(lost_from_s, 14 if "frag" in name else lost_to_s)])
        assert recording["status"] == "partial"


def test_a_raw_stream_is_analyzed_once_its_rate_is_given(corpus, case, tmp_path):
    file = corpus[0] / "raw_no_rate.265"
    assert case.analyze(file, camera="raw", timezone="UTC").problems
    (tmp_path / "cameras.toml").write_text("[cameras.raw]\nfps = 10")
    assert not case.analyze(file, config=tmp_path / "cameras.toml").problems
    zero = datetime.fromtimestamp(0, UTC)
    assert spans(case, zero=zero) == about([(4, 8), (9, 13), (14, 18)])
    (tmp_path / "cameras.toml").write_text("[cameras.raw]")
    case.analyze(file, fps=20, config=tmp_path / "cameras.toml")
    case.analyze(corpus[0] / "raw.h264", camera="other", fps=5)
    case.analyze(file)
    assert spans(case, zero=zero, where="camera = 'raw'") == about([(2, 4), (4.5, 6.5), (7, 9)])
    assert len(rows(case, "FROM recordings")) == 2
