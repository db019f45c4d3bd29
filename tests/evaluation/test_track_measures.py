from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensics.evaluation.molina import measure_molina
from forensics.evaluation.tracks import measure_tracks
from tests.evaluation.perturbed_tracks import perturbed, track_boxes

# HOTA, MOTA, IDF1 and switches that TrackEval 1.3.0 gave for `perturbed(seed)`.
TRACKEVAL = {
    0: (30.332788046, 21.978021978, 39.875389408, 17),
    1: (51.308480832, 55.172413793, 53.566229985, 52),
    2: (20.730353961, 19.444444444, 30.508474576, 4),
    3: (56.758743142, 66.785714286, 65.406427221, 16),
    4: (60.425746006, 78.906250000, 57.249070632, 10),
    5: (34.835672017, 40.175953079, 45.768025078, 56),
}
WALK = [(frame, 1, frame, 0, 10, 20) for frame in range(1, 11)]


@pytest.mark.parametrize("seed", TRACKEVAL)
def test_agrees_with_trackeval(seed):
    got = measure_tracks(*perturbed(seed))
    assert (got.hota, got.mota, got.idf1, got.switches) == pytest.approx(TRACKEVAL[seed], abs=1e-8)


def test_a_track_cut_in_half():
    halves = track_boxes([(frame, frame > 5, *box) for frame, _, *box in WALK])
    got = measure_tracks(track_boxes(WALK), halves)
    assert (got.hota, got.mota, got.idf1) == pytest.approx((100 * 0.5**0.5, 90, 50))
    assert (got.switches, got.tracks, got.true_tracks) == (1, 2, 1)
    assert measure_molina(track_boxes(WALK), halves).commutations == 1


@pytest.mark.parametrize("rows", [[], [(1, 1, 500, 500, 10, 10)], [(1, 1, 0, 0, 0, 0)]])
def test_nothing_found(rows):
    got = measure_tracks(track_boxes(WALK), track_boxes(rows))
    assert (got.hota, got.idf1, got.missed_boxes, got.false_boxes) == (0, 0, 10, len(rows))
    molina = measure_molina(track_boxes(WALK), track_boxes(rows))
    assert (molina.overlap_percent, molina.ghost_boxes) == (None, len(rows))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 10_000))
def test_the_truth_itself_is_perfect(seed):
    truth, _ = perturbed(seed)
    got = measure_tracks(truth, truth)
    assert (got.hota, got.mota, got.idf1, got.switches) == pytest.approx((100, 100, 100, 0))
    assert astuple(measure_molina(truth, truth)) == pytest.approx((0, 0, 0, 100, 0, 1, 0))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 10_000))
def test_row_order_ids_and_the_origin_do_not_matter(seed):
    def disguised(tracks):
        rows = tracks.where(np.random.default_rng(seed).permutation(len(tracks)))
        moved = rows.boxes + np.array([-300, 70, 0, 0])
        return replace(rows, frames=rows.frames + 1000, identities=7 - rows.identities, boxes=moved)

    pair = perturbed(seed)
    expected = astuple(measure_tracks(*pair))
    assert astuple(measure_tracks(*map(disguised, pair))) == pytest.approx(expected)


def test_molina_keeps_the_better_of_two_tracks_and_counts_ghosts():
    truth = track_boxes([(1, 1, 0, 0, 10, 10), (2, 1, 0, 0, 10, 10), (2, 2, 50, 0, 10, 10)])
    wide, piece, ghost = (1, 5, 0, 0, 20, 10), (1, 6, 0, 0, 2, 2), (1, 7, 90, 90, 5, 5)
    lower = (2, 6, 0, 4, 10, 10)
    got = measure_molina(truth, track_boxes([piece, wide, ghost, lower]))
    assert (got.area_error_percent, got.overlap_percent) == pytest.approx((50, 55))
    assert (got.x_error_px, got.y_error_px) == (2.5, 2)
    assert (got.commutations, got.tracks_per_object, got.ghost_boxes) == (1, 1.5, 1)
