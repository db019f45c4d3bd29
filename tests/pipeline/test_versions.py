"""Training, versions and reviews, on imported tracks of a corridor."""

from datetime import timedelta

import numpy as np
import pytest

from forensics import UsageError
from tests.footage_maker import Walk, film
from tests.support import NINE, column, rows

EAST, WEST, SOUTH = ((0, 100), (400, 100)), ((400, 200), (0, 200)), ((200, 0), (260, 400))


def add(case, folder, day, **routes):
    """Import a day's walks. Each keyword is the ids' prefix, and gives a route and a count."""
    chance, lines = np.random.default_rng(day), ["track_id,time,x,y"]
    for name, (route, count) in routes.items():
        for number in range(count):
            start = NINE + timedelta(days=day, seconds=chance.uniform(0, 3600))
            path = np.linspace(*route, 20) + chance.normal(0, 4, 2) + chance.normal(0, 0.5, (20, 2))
            step = timedelta(seconds=chance.uniform(0.45, 0.55))
            lines += [
                f"{name}{number},{start + at * step},{x},{y}" for at, (x, y) in enumerate(path)
            ]
    (folder / f"{day}.csv").write_text("\n".join(lines))
    case.import_tracks(folder / f"{day}.csv", "hall", timezone="UTC")


def odd_ids(case):
    return column(
        case, "SELECT track_id FROM tracks WHERE source_id LIKE 'odd%' ORDER BY source_id"
    )


def scores(case):
    return rows(case, "SELECT track_id, score, is_anomaly, explanation FROM tracks ORDER BY 1")


def test_a_rolling_span_reports_drift_and_can_be_rolled_back(case, tmp_path):
    add(case, tmp_path, 0, east=(EAST, 60), west=(WEST, 60))
    [first] = case.train()
    add(case, tmp_path, 10, east=(EAST, 60), south=(SOUTH, 60))
    assert case.models()[-1]["version"] == first.new.version  # an asked-for model is left alone
    before = scores(case)
    [change] = case.train(last="5d")
    assert change.new.track_count == 120
    assert [round(route.path[-1][1], -2) for route in change.drift.appeared] == [400]
    assert [round(route.path[-1][1], -2) for route in change.drift.vanished] == [200]
    assert case.compare_models("hall", first.new.version, change.new.version).drift == change.drift
    assert scores(case) != before
    cited = before[0]
    assert case.explain(cited["track_id"], first.new.version)["score"] == cited["score"]
    case.use_model("hall", first.new.version, "the works are over")
    assert scores(case) == before
    assert (case.journal()[-1].author, case.journal()[-1].reason) == (
        "tester",
        "the works are over",
    )


def test_incident_periods_and_confirmed_anomalies_are_left_out(case, tmp_path):
    add(case, tmp_path, 0, east=(EAST, 60), odd=(SOUTH, 1))
    add(case, tmp_path, 1, crowd=(WEST, 40))
    case.review(odd_ids(case)[0], "confirmed")
    [change] = case.train(exclude=["2026-03-15 08:00/2026-03-15 11:00"])
    assert change.new.track_count == 60
    assert case.train(forget_exclusions=True)[0].new.track_count == 100
    case.use_model("hall", change.new.version)
    assert case.train()[0].new.track_count == 60
    assert column(
        case, "SELECT bool_and(is_anomaly) FROM tracks WHERE source_id NOT LIKE 'east%'"
    ) == [True]
    with pytest.raises(UsageError, match="No track is left"):
        case.train(since="2030-01-01")


def test_tracks_marked_normal_are_learnt(case, tmp_path):
    add(case, tmp_path, 0, east=(EAST, 150), west=(WEST, 150), odd=(SOUTH, 3))
    flagged = "SELECT count(*) FROM tracks WHERE source_id LIKE 'odd%' AND is_anomaly"
    assert column(case, flagged) == [3]
    case.review(odd_ids(case)[0], "normal", "the cleaner")
    case.train()
    assert column(case, flagged) == [0]


def test_a_review_and_its_score_outlive_re_analysis(analyzed, archive, tmp_path):
    [track] = rows(analyzed, "FROM tracks WHERE camera = 'yard'")
    analyzed.review(track["track_id"], "confirmed", "=the one")
    (tmp_path / "c.toml").write_text("[cameras.yard]\nname = 'Yard'\nsensitivity = 0.9")
    analyzed.analyze(archive, config=tmp_path / "c.toml")
    [now] = column(analyzed, "SELECT track_id FROM tracks WHERE camera = 'Yard'")
    assert now != track["track_id"]
    assert rows(analyzed, "SELECT track_id, verdict, note, author FROM reviews") == [
        {"track_id": now, "verdict": "confirmed", "note": "=the one", "author": "tester"}
    ]
    assert analyzed.explain(track["track_id"], track["model"])["score"] == track["score"]


def test_a_moved_camera_starts_afresh(case, footage):
    walks = [Walk(3, 8), Walk(23, 28, foot=60)]
    first = film(footage / "gate/20260314_090000.ts", walks, 15)
    second = film(footage.with_name("after.ts"), walks, 15, 15, view=1)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    case.analyze(footage, timezone="UTC")
    [change] = case.train()
    assert column(case, "SELECT kind FROM events") == ["camera_moved"]
    assert len(change.new.views_from_us) == 2
    assert column(case, "SELECT len(nearest_normal) FROM tracks") == [0, 0]


def test_a_camera_moved_between_files_starts_afresh(case, footage):
    film(footage / "gate/20260314_090000.mp4", [Walk(3, 8)])
    film(footage / "gate/20260314_090010.mp4", [Walk(3, 8)], view=1)
    case.analyze(footage, timezone="UTC")
    assert column(case, "SELECT kind FROM events") == ["camera_moved"]
    assert len(case.train()[0].new.views_from_us) == 2
