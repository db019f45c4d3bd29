import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

from forensics.behavior.drift import compare
from forensics.behavior.selection import halves
from tests.behavior.plaza import EAST, FPS, ROUTES, SOUTH, TURN, WEST, crowd, film, train, walk

PACING = [(-12, 3), (1, 3), *[(2.5, 4), (0.5, 4.5), (2, 2.5), (0, 3)] * 5, (12, 3)]
ACROSS = [(-12, 15), (4, 7), (2, 0)]
INCIDENTS = {
    "wrong way": ("wrong_way", {"corners": EAST[::-1]}),
    "off the path": ("unknown_path", {"corners": ACROSS}),
    "detour": ("unknown_path", {"corners": [(-12, 3), (0, 3), (3, 8), (6, 3), (12, 3)]}),
    "running": ("too_fast", {"corners": WEST, "speed": 3.5}),
    "creeping": ("too_slow", {"corners": WEST, "speed": 0.3}),
    "standing": ("stopping", {"corners": EAST, "wait_s": 30}),
    "pacing": ("stopping", {"corners": PACING, "speed": 0.8}),
    "turning back": ("turning_back", {"corners": [(12, 11), (0, 11), (12, 11.5)]}),
    "cyclist": ("too_fast", {"corners": EAST, "speed": 4, "size_m": (1.7, 1.8)}),
    "slow van": ("unusual_size", {"corners": WEST, "size_m": (5, 2.3)}),
}


@pytest.fixture(scope="module")
def model():
    return train(film(crowd(np.random.default_rng(1), 1000)))


@pytest.mark.parametrize("history", [25, 80, 400])
@pytest.mark.parametrize("incident", INCIDENTS)
def test_an_incident_in_the_history_ranks_first_with_its_reason(incident, history):
    rng = np.random.default_rng(history)
    code, how = INCIDENTS[incident]
    tracks = film([walk(rng, **how), *crowd(rng, history)])
    verdicts = train(tracks).judge(tracks)
    assert verdicts.score.argmax() == 0
    assert verdicts.is_anomaly[0]
    assert code in verdicts.reasons[0][:2]
    assert verdicts.is_anomaly[1:].mean() < 0.1


def test_a_stop_is_explained_with_its_length_and_moment(model):
    stander = walk(np.random.default_rng(0), EAST, wait_s=74)
    verdicts = model.judge(film([stander], prefix="new"))
    assert verdicts.reasons == [["stopping"]]
    assert verdicts.explanation[0].startswith(("Stood 74 s where most", "Stood 75 s where most"))
    assert abs(verdicts.oddest_point[0] - len(stander.ground) / 2) < 37 * FPS


def test_the_oncoming_lane_is_wrong_and_sets_the_usual_speed_and_size():
    rng = np.random.default_rng(0)
    car = {"speed": 6, "size_m": (4, 1.5), "spread_m": 0.1}
    lane, oncoming = [(-12, 3), (12, 3)], [(12, 4.5), (-12, 4.5)]
    traffic = [walk(rng, way, **car) for way in (lane, oncoming) * 40]
    verdicts = train(film(traffic)).judge(film([walk(rng, lane[::-1], **car)], prefix="new"))
    assert verdicts.reasons == [["wrong_way"]]
    model = train(film(traffic[::2] + crowd(rng, 40, [WEST])))
    assert model.judge(film([walk(rng, lane[::-1], **car)], prefix="new")).reasons == [
        ["wrong_way"]
    ]


def test_a_box_cut_short_at_the_picture_edge_is_no_odd_path(model):
    whole = film([walk(np.random.default_rng(0), WEST)], prefix="new")
    hidden = whole.height * np.clip(0.9 - whole.elapsed_s, 0, 1) * (whole.elapsed_s < 0.6)
    cut = replace(whole, y=whole.y - hidden, height=whole.height - hidden)
    assert model.judge(cut).score == pytest.approx(model.judge(whole).score, abs=0.1)


def test_waiting_is_normal_only_where_others_wait():
    rng = np.random.default_rng(0)
    queue = [walk(rng, WEST, wait_s=rng.uniform(10, 40)) for _ in range(100)]
    model = train(film(queue + crowd(rng, 200, [EAST, SOUTH])))
    waiters = film([walk(rng, route, wait_s=35) for route in (WEST, EAST)], prefix="new")
    assert model.judge(waiters).is_anomaly.tolist() == [False, True]


def test_turning_back_is_normal_on_a_route_that_turns_back():
    rng = np.random.default_rng(0)
    loop = [(-8, 16), (-8, 8), (-6, 8), (-6, 16)]
    model = train(film(crowd(rng, 300, [EAST, SOUTH] * 10 + [loop])))
    assert not model.judge(film(crowd(rng, 20, [loop], flaws=False), prefix="new")).is_anomaly.any()


def test_unseen_tracks_keep_to_the_stated_rate_whole_halved_or_hidden(model):
    walks = crowd(np.random.default_rng(2), 1000)
    whole = film(walks, prefix="new")
    hidden = film([replace(one, hidden=slice(30, 60)) for one in walks], prefix="new")
    guessed = replace(hidden, y=np.where(hidden.observed, hidden.y, 0))
    for tracks in (whole, *halves(whole), guessed):
        assert model.judge(tracks).is_anomaly.mean() <= 0.02


def test_a_higher_stated_rate_flags_more_and_is_kept():
    rng = np.random.default_rng(3)
    history, unseen = film(crowd(rng, 600)), film(crowd(rng, 1000), prefix="new")
    low, high = (train(history, false_alarm_rate=rate).judge(unseen) for rate in (0.01, 0.1))
    assert low.is_anomaly.mean() < high.is_anomaly.mean() <= 0.2


@pytest.mark.parametrize("incident", ["wrong way", "off the path", "detour", "turning back"])
def test_an_odd_route_does_not_become_normal_by_repetition(incident):
    rng = np.random.default_rng(4)
    code, how = INCIDENTS[incident]
    tracks = film([walk(rng, **how) for _ in range(15)] + crowd(rng, 1485))
    verdicts = train(tracks).judge(tracks)
    assert verdicts.is_anomaly[:15].all()
    assert all({"rare_route", code} <= set(reasons) for reasons in verdicts.reasons[:15])
    assert re.search("only 1[56] of 1,500", verdicts.explanation[0])


def test_routes_are_found_and_numbered_busiest_first():
    routes = [WEST] * 4 + [EAST] * 3 + [SOUTH] * 2 + [TURN]
    tracks = film(crowd(np.random.default_rng(5), 300, routes, flaws=False))
    model = train(tracks)
    assert model.judge(tracks).route.tolist() == [1, 1, 1, 1, 2, 2, 2, 3, 3, 4] * 30
    shares = [route.share for route in model.summary().routes]
    assert shares == pytest.approx([0.4, 0.3, 0.2, 0.1], abs=0.01)


def test_lanes_are_routes_even_where_tracks_start_anywhere_along_them():
    rng = np.random.default_rng(6)
    lanes = np.arange(400) % 2
    ends = rng.uniform(8, 12, (400, 2))
    walks = [
        walk(rng, [(-start, 3 + 1.2 * lane), (end, 3 + 1.2 * lane)], spread_m=0.2)
        for lane, (start, end) in zip(lanes, ends, strict=True)
    ]
    tracks = film(walks)
    assert normalized_mutual_info_score(lanes, train(tracks).judge(tracks).route) > 0.85


def test_only_a_recorded_quiet_hour_is_unusual():
    rng = np.random.default_rng(7)
    history = film([replace(one, hour=rng.uniform(8, 18)) for one in crowd(rng, 400)])
    visits = film([walk(rng, EAST, hour=hour) for hour in (3.2, 12.5, np.nan)], prefix="new")
    all_day = train(history, np.full(24, 3600.0)).judge(visits)
    assert all_day.reasons == [["unusual_hour"], [], []]
    office_hours = 3600.0 * np.isin(np.arange(24), range(8, 18))
    assert not train(history, office_hours).judge(visits).is_anomaly.any()


def test_scores_do_not_depend_on_the_units_of_time_or_length():
    tracks = film(crowd(np.random.default_rng(8), 150))
    lengths = {name: getattr(tracks, name) / 64 for name in ("x", "y", "width", "height")}
    scaled = replace(tracks, elapsed_s=tracks.elapsed_s / 128, **lengths)
    assert train(scaled).judge(scaled).score == pytest.approx(
        train(tracks).judge(tracks).score, abs=1e-3
    )


def test_thin_history_is_said_plainly(model):
    tracks = film(crowd(np.random.default_rng(9), 12))
    assert "Low confidence" in train(tracks).judge(tracks).explanation[0]
    assert "confidence" not in model.judge(tracks).explanation[0]
    assert model.summary().confidence == "high"


def test_drift_names_the_routes_that_came_and_went():
    rng = np.random.default_rng(10)
    old, again, new = (
        train(film(crowd(rng, 200, routes, flaws=False))).summary()
        for routes in (ROUTES, ROUTES, [EAST, EAST, WEST, TURN, SOUTH[::-1]])
    )
    unchanged, drift = compare(old, again), compare(old, new)
    assert (unchanged.appeared, unchanged.vanished, len(unchanged.kept)) == ((), (), 4)
    (came,), (went,) = drift.appeared, drift.vanished
    assert came.path[0][1] > came.path[-1][1]
    assert went.path[0][1] < went.path[-1][1]
    assert sorted(round(after.share, 1) for _, after in drift.kept) == [0.2, 0.2, 0.4]
    assert compare(replace(old, routes=()), new).appeared == new.routes
