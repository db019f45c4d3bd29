import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensics.behavior.neighbors import TURN_COST, find_neighbors
from forensics.behavior.outlines import STATIONS, outline
from forensics.behavior.scale import Scale, learn_scale
from forensics.behavior.shapes import shapes
from forensics.records.behavior import Trajectories
from tests.behavior.plaza import crowd, film

FLAT = Scale(0.0, 1.0, 0.0)
quick = settings(deadline=None, derandomize=True, max_examples=40)
angles = st.floats(0, 2 * np.pi)


def one_track(places, step_s=0.1):
    count = len(places)
    nothing = np.full(count, np.nan)
    columns = np.float32([np.arange(count) * step_s, places.real, places.imag, nothing, nothing])
    ids, hours = np.array(["a"]), np.float32([np.nan])
    return Trajectories(ids, hours, np.array([0, count]), *columns, np.ones(count, bool))


@quick
@given(angles, st.floats(0.5, 20), st.integers(20, 400))
def test_a_straight_walk_has_its_speed_and_heading_at_every_station(angle, speed, count):
    places = np.linspace(0, 20, count) * np.exp(1j * angle)
    stations = outline(one_track(places, 20 / (count - 1) / speed), FLAT)
    assert np.exp(stations.log_speed) == pytest.approx(speed, rel=0.01)
    assert stations.heading_x + 1j * stations.heading_y == pytest.approx(np.exp(1j * angle), 1e-3)
    assert shapes(stations).back.max() == 0


@quick
@given(angles, st.integers(10, 90), st.integers(30, 600))
def test_a_wait_is_timed_and_adds_no_length(angle, at, frames):
    walked = np.linspace(0, 20, 100) * np.exp(1j * angle)
    jitter = np.random.default_rng(at).normal(0, 0.03, (frames, 2)) @ [1, 1j]
    stations = outline(one_track(np.insert(walked, at, walked[at] + jitter)), FLAT)
    assert stations.stay_s.max() == pytest.approx(frames / 10, abs=0.5)
    assert stations.x == pytest.approx(outline(one_track(walked), FLAT).x, abs=0.3)


@quick
@given(angles, st.floats(5, 20))
def test_turning_back_is_measured_by_the_shorter_leg(angle, back):
    along = np.r_[np.arange(0, 20, 0.2), np.arange(20, 20 - back, -0.2)]
    found = shapes(outline(one_track(along * np.exp(1j * angle)), FLAT)).back.max()
    assert back - 4 < found <= back


def test_the_scale_follows_perspective():
    rows = np.float32([350, 650])
    scale = learn_scale(film(crowd(np.random.default_rng(0), 100)))
    assert scale.at(rows) == pytest.approx(rows / 12 * 1.7, rel=0.06)


def test_the_search_agrees_with_the_obvious_version():
    tracks = film(crowd(np.random.default_rng(0), 30, flaws=False))
    stations = outline(tracks, learn_scale(tracks))
    places, headings = stations.x + 1j * stations.y, stations.heading_x + 1j * stations.heading_y
    reach = np.hypot(np.gradient(stations.x, axis=1), np.gradient(stations.y, axis=1)) / 2
    costs = np.zeros((STATIONS, 30))
    for station in range(STATIONS):
        offset = (places[0, station] - places) / headings
        beside = np.abs(offset - np.clip(offset.real, -reach, reach)) / stations.unit[0, station]
        turn = 1 - (headings[0, station] / headings).real
        costs[station] = (beside**2 + TURN_COST * turn).min(axis=1)
    costs[:, 0] = np.inf

    near = find_neighbors(stations[:1], stations, np.array([0]))
    whole = (costs**2).mean(axis=0) ** 0.25
    assert near.whole[0].tolist() == np.argsort(whole)[: near.whole.shape[1]].tolist()
    assert near.whole_distance[0] == pytest.approx(whole[near.whole[0]], rel=1e-3)
    nearest = np.sqrt(np.sort(costs)[:, : near.local.shape[2]])
    assert near.local_distance[0] == pytest.approx(nearest, abs=0.01)
