import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensics.footage.coverage import BEST_FIRST, flatten
from forensics.footage.timestamps import MPEG_WRAP_S, find_holes, repair
from forensics.records.footage import Span

TRUE_S = np.arange(100) / 10
PLACES = st.integers(10, 90)


@given(PLACES, st.floats(3, 40_000))
def test_a_clock_that_leaps_back_is_carried_on(place, leap_s):
    for wrapped_s in (0, MPEG_WRAP_S):
        stamps_s = TRUE_S + (np.arange(100) >= place) * (wrapped_s - leap_s)
        times_s, restarts = repair(stamps_s, 0.1, "mpegts")
        assert (times_s, restarts) == (pytest.approx(TRUE_S), [place])


@given(PLACES, st.floats(1, 40_000))
def test_a_pause_is_kept_and_is_a_hole(place, pause_s):
    stamps_s = TRUE_S + (np.arange(100) >= place) * pause_s
    times_s, _ = repair(stamps_s, 0.1, "mpegts")
    assert times_s == pytest.approx(stamps_s)
    [hole] = find_holes(np.round(times_s * 1e6).astype(np.int64)) / 1e6
    assert hole == pytest.approx([place / 10, place / 10 + pause_s], abs=1e-5)


@given(
    PLACES, st.floats(-1e5, 1e5).filter(lambda error: abs(error) > 3), st.sets(PLACES, max_size=20)
)
def test_wild_and_absent_stamps_are_filled_in(place, error_s, absent):
    stamps_s = TRUE_S.copy()
    stamps_s[place] += error_s
    stamps_s[list(absent)] = np.nan
    assert repair(stamps_s, 0.1, "mpeg")[0] == pytest.approx(TRUE_S)


def test_a_slower_rate_is_no_hole():
    steps_us = [40_000] * 50 + [2_000_000] * 20 + [40_000] * 50
    assert not len(find_holes(np.cumsum(steps_us)))


SPANS = st.builds(
    lambda start, length, status: Span(start * 10**6, (start + length) * 10**6, status),
    st.integers(0, 30),
    st.integers(1, 10),
    st.sampled_from(BEST_FIRST),
)


@given(st.lists(SPANS, min_size=1, max_size=8))
def test_each_second_gets_exactly_the_best_status_that_it_has(spans):
    flat = flatten(spans)
    for at_us in range(min(s.start_us for s in spans), max(s.end_us for s in spans), 10**6):
        given_ones = [s.status for s in spans if s.start_us <= at_us < s.end_us]
        best = min(given_ones, key=BEST_FIRST.index, default="missing")
        assert [s.status for s in flat if s.start_us <= at_us < s.end_us] == [best]
