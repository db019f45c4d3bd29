"""The sample archive's planted incidents are found, by an analysis that never sees their truth."""

import json

import pytest

from forensics import Case, UsageError
from forensics.pipeline.progress import Progress
from forensics.sample_case import make_sample_case
from tests.support import ROOT, column, rows

INCIDENTS = json.loads((ROOT / "sample_data/truth.json").read_text())["incidents"]


@pytest.mark.parametrize(
    "incident", [i for i in INCIDENTS if "reason" in i], ids=lambda i: i["kind"]
)
def test_a_planted_track_is_flagged_for_the_right_reason_in_its_cameras_top_five(
    demo: Case, incident
):
    point = incident["point"]
    [track_id] = column(
        demo,
        f"""SELECT track_id FROM points
        WHERE camera = '{incident["camera"]}'
            AND abs(epoch(time) - epoch('{point["time"]}'::TIMESTAMPTZ)) < 0.2
        ORDER BY abs(x - {point["x"]}) + abs(y - {point["y"]}) LIMIT 1""",
    )
    top = demo.search(camera=incident["camera"], limit=5).tracks.to_pylist()
    [track] = [row for row in top if row["track_id"] == track_id]
    assert (track["is_anomaly"], incident["reason"] in track["reasons"]) == (True, True)


def test_under_a_tenth_of_each_cameras_tracks_are_flagged(demo):
    shares = column(demo, "SELECT avg(is_anomaly::INT) FROM tracks GROUP BY camera")
    assert (len(shares), max(shares) < 0.1) == (3, True)


def test_the_left_bag_is_the_only_event(demo):
    [bag] = [incident for incident in INCIDENTS if "event" in incident]
    late = f"epoch(start_time) - epoch('{bag['start_time']}'::TIMESTAMPTZ)"
    [event] = rows(demo, f"SELECT *, {late} AS late_s FROM events")
    assert (event["camera"], event["kind"]) == (bag["camera"], bag["event"])
    assert event["late_s"] == pytest.approx(0, abs=5)
    assert (event["x"], event["y"]) == pytest.approx((bag["point"]["x"], bag["point"]["y"]), abs=10)


def test_the_demo_stays_out_of_a_real_case(analyzed):
    with pytest.raises(UsageError, match="is a real case"):
        make_sample_case(analyzed.path, Progress())
