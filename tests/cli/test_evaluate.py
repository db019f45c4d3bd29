import csv
import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from forensics.cli.evaluate import command
from forensics.errors import UsageError

TRUTH = "1,1,0,0,10,20,1\n2,1,2,0,10,20,1\n2,2,50,0,10,20,0\n"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, **files):
    for name, text in files.items():
        Path(name).write_text(text)
    return CliRunner().invoke(command, line, catch_exceptions=False)


def test_tracks_in_molinas_table_against_mot_text():
    tracks = "1 7 0 10 0 20 1\n2 7 2 12 0 20 2\n3 7 4 14 0 20 3\n"
    result = run("tracks truth tracks --format json", truth=TRUTH, tracks=tracks)
    (got,) = json.loads(result.stdout)
    assert (got["hota"], got["mota"], got["idf1"], got["overlap_percent"]) == (100, 100, 100, 100)
    assert "Molina's table" in result.stderr
    assert "where the truth ends, were left out: 1" in result.stderr


def test_a_tracker_that_found_nothing_scores_zero():
    lines = run("tracks truth tracks", truth=TRUTH, tracks="").stdout.splitlines()
    assert ["hota", "0"] in [line.split() for line in lines]


def test_an_empty_truth_is_refused():
    with pytest.raises(UsageError, match="truth has no boxes"):
        run("tracks truth tracks", truth="", tracks=TRUTH)


def test_masks():
    for folder, levels in (("truth", [255, 255, 0]), ("masks", [255, 0, 0])):
        Path(folder).mkdir()
        cv2.imwrite(f"{folder}/1.png", np.array([levels], np.uint8))
    (got,) = csv.DictReader(run("masks truth masks --format csv").stdout.splitlines())
    assert (got["recall"], got["precision"]) == ("0.5", "1.0")


def test_anomalies():
    truth = "source_id,label\n1,0\n2,1\n3,0\n"
    scores = "source_id,score,is_anomaly\n1,0.5,false\n2,3,true\n"
    result = run("anomalies truth scores --format json", truth=truth, scores=scores)
    (got,) = json.loads(result.stdout)
    assert (got["auc"], got["false_alarm_rate"], got["miss_rate"], got["tracks"]) == (1, 0, 0, 3)
    assert "no score count as the least strange: 1" in result.stderr


@pytest.mark.parametrize("verb", ["tracks", "masks", "anomalies"])
def test_a_missing_path_is_named(verb):
    with pytest.raises(UsageError, match="absent cannot be read"):
        run(f"{verb} absent other")


def test_help_needs_no_heavy_library():
    check = "import sys, forensics.cli.evaluate; print({'cv2', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
