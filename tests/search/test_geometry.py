import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensics.search.geometry import Paths, crossings, inside, visits

MARGIN = 4
SEEDS = st.integers(0, 2**32 - 1)
# Whole numbers, so that points often lie exactly on edges and corners.
POINT = st.tuples(st.integers(0, 12), st.integers(0, 12))
TRACKS = st.lists(st.lists(POINT, min_size=1, max_size=8), min_size=1, max_size=5)
POLYGONS = st.lists(POINT, min_size=3, max_size=6, unique=True)
LINES = st.lists(POINT, min_size=2, max_size=2, unique=True)


def paths_of(tracks):
    x, y = np.concatenate(tracks).astype(np.float32).T
    return Paths(np.cumsum([0, *map(len, tracks)]), x, y)


def stays(tracks, corners, step_s=10):
    elapsed_s = np.concatenate([step_s * np.arange(len(t), dtype=np.float32) for t in tracks])
    found = visits(paths_of(tracks), elapsed_s, np.array(corners, float))
    return list(zip(found.track.tolist(), found.from_s.tolist(), found.to_s.tolist(), strict=True))


def crossed(tracks, line, margin=MARGIN):
    track, way = crossings(paths_of(tracks), np.float32(margin), np.array(line, float))
    return list(zip(track.tolist(), way.tolist(), strict=True))


def beside_a_line(seed, along, across):
    """A line at any angle, and a track given in shares of its length and in pixels off it."""
    random = np.random.default_rng(seed)
    first, angle = random.uniform(0, 500, 2), random.uniform(0, 2 * np.pi)
    unit = np.array([np.cos(angle), np.sin(angle)])
    length = unit * random.uniform(50, 300)
    track = first + np.outer(along, length) + np.outer(across, [-unit[1], unit[0]])
    return [track], [first, first + length]


@given(SEEDS)
def test_wobbling_on_a_line_is_not_crossing_it(seed):
    wobble = np.random.default_rng(seed).uniform(-0.9 * MARGIN, 0.9 * MARGIN, 60)
    for across in (wobble, [-50, *wobble, -50], [50, *wobble]):
        assert crossed(*beside_a_line(seed, np.linspace(0.1, 0.9, len(across)), across)) == []


@given(SEEDS, st.sampled_from([-1, 1]))
def test_passing_through_counts_once_however_unsteadily(seed, way):
    random = np.random.default_rng(seed)
    across = [-20 * way, *random.uniform(-0.9 * MARGIN, 0.9 * MARGIN, seed % 30), 20 * way]
    along = random.uniform(0.02, 0.98, len(across))
    assert crossed(*beside_a_line(seed, along, across)) == [(0, way)]


@given(SEEDS)
def test_going_round_an_end_is_not_crossing(seed):
    beyond = np.random.default_rng(seed).uniform(0.01, 1)
    for end in (-beyond, 1 + beyond):
        assert crossed(*beside_a_line(seed, [0.5, end, end, 0.5], [-30, -30, 30, 30])) == []


@given(SEEDS)
def test_a_toe_over_the_line_and_then_round_its_end_is_not_crossing(seed):
    along, across = [0.5, 0.5, 0.6, 1.2, 1.2], [-30, 2, -2, -2, 30]
    assert crossed(*beside_a_line(seed, along, across)) == []


@given(TRACKS, LINES)
def test_a_track_walked_backwards_crosses_the_other_way(tracks, line):
    backwards = crossed([track[::-1] for track in tracks], line, 0.7)
    assert sorted(crossed(tracks, line, 0.7)) == sorted((n, -way) for n, way in backwards)


@given(TRACKS, POLYGONS)
def test_a_track_is_judged_alike_alone_and_among_others(tracks, corners):
    for judge in (lambda t: stays(t, corners), lambda t: crossed(t, corners[:2], 0.7)):
        alone = [(n, *rest) for n, track in enumerate(tracks) for _, *rest in judge([track])]
        assert judge(tracks) == alone


@given(POLYGONS, SEEDS)
def test_inside_agrees_with_opencv(corners, seed):
    places = np.random.default_rng(seed).uniform(0, 12, (50, 2))
    depths = np.array([cv2.pointPolygonTest(np.float32(corners), p, True) for p in places.tolist()])
    clear = abs(depths) > 1e-3
    assert (inside(places, np.array(corners, float)) == (depths > 0))[clear].all()


@given(st.lists(POINT, min_size=1, max_size=8), POLYGONS)
def test_the_time_in_an_area_agrees_with_sampling_it_finely(track, corners):
    steps = np.linspace(0, len(track) - 1, 20_000)
    places = np.column_stack([np.interp(steps, range(len(track)), a) for a in np.transpose(track)])
    sampled_s = inside(places, np.array(corners, float)).mean() * steps[-1] * 10_000
    found_s = sum(to_s - from_s for _, from_s, to_s in stays([track], corners, 10_000))
    assert found_s == pytest.approx(sampled_s, abs=100)


SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]


def test_a_step_that_leaps_over_an_area_enters_it():
    assert stays([[(-10, 5), (30, 5)]], SQUARE) == [pytest.approx((0, 2.5, 5))]


def test_a_brief_step_outside_does_not_end_a_stay_and_a_long_one_does():
    track = [(9, 5), (9, 5), (11, 5), (9, 5), (9, 5)]
    assert stays([track], SQUARE, step_s=1) == [(0, 0, 4)]
    assert len(stays([track], SQUARE, step_s=10)) == 2
