import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from forensics import UsageError
from forensics.evidence import synopses
from forensics.evidence.cutouts import LONGEST_VISIT_US, STEP_US, replay_times_us
from forensics.evidence.drawing import DrawnTrack
from forensics.evidence.packing import collisions, pack
from tests.evidence.unpacking import frames, rgb
from tests.footage_maker import COLORS, WIDTH, Walk, film
from tests.support import column


@given(arrays(np.bool_, (12, 5)), arrays(np.bool_, st.tuples(st.integers(1, 12), st.just(5))))
def test_collisions_are_counted_as_by_the_slow_way(taken, footprint):
    starts = range(len(taken) - len(footprint) + 1)
    slow = [(taken[start:][: len(footprint)] & footprint).sum() for start in starts]
    assert collisions(taken.astype(np.float32), footprint).tolist() == slow


def test_sixty_visits_on_one_path_fit_in_under_a_minute_without_touching():
    walk = np.abs(np.arange(60) - np.linspace(0, 59, 100)[:, None]) < 2
    starts = pack([walk] * 60, synopses.USUAL_FRAMES)
    taken = np.zeros((synopses.USUAL_FRAMES, 60), int)
    for start in starts:
        taken[start : start + 100] += walk
    assert (taken.max(), starts) == (1, sorted(starts))
    assert len(taken) * STEP_US < 60e6


def test_a_long_wait_is_hurried_more_than_the_walk_to_it():
    times_us = np.arange(0, 600_000_001, 100_000)
    x = np.minimum(times_us / 1e6, 10) * 40
    places = np.column_stack([x, np.full((len(x), 3), (100, 16, 40))])
    shown_us = replay_times_us(DrawnTrack("", times_us, places, x >= 0, frozenset()))
    assert len(shown_us) == pytest.approx(LONGEST_VISIT_US / STEP_US, abs=1)
    assert shown_us[-1] > 590e6 and np.diff(shown_us)[-1] > 5 * np.diff(shown_us)[0]


def test_visits_play_together_each_labelled_with_its_true_time(case, footage, monkeypatch):
    walks = [Walk(2, 7, foot=60), Walk(12, 17, foot=130), Walk(22, 27, foot=60)]
    film(footage / "20260314_090000.mp4", walks[:2], 20)
    last = film(footage / "20260314_090020.mp4", walks, 10, 20)
    case.analyze(footage, timezone="UTC", camera="gate")
    case.correct_clock(camera="gate", slow="1h", reason="summer time")
    ids, labels, captions = column(case, "SELECT track_id FROM tracks"), [], set()
    monkeypatch.setattr(synopses, "draw_label", lambda _, *said: labels.append(said[:2]))
    monkeypatch.setattr(synopses, "with_caption", lambda p, *said: captions.add(said) or p)
    played = frames(case.synopsis(ids).mp4)
    assert 5 < played[-1].time < 8
    middle = rgb(played[len(played) // 2]).astype(int)
    areas = [(np.abs(middle - color).max(axis=2) < 40).mean() for color in COLORS]
    assert areas == pytest.approx([16 * 40 / (192 * 144)] * 3, rel=0.3)
    for text, (left, _, right, _) in labels:
        x = (left + right) / 2 * WIDTH / played[0].width
        assert text.startswith("10:00:")
        if 20 < x < WIDTH - 20:
            assert -0.2 < 2 + 5 * (x + 8) / (WIDTH + 16) - int(text[-2:]) % 10 < 1.2
    assert all("COMPOSITE" in remark for _, remark in captions)
    last.unlink()
    case.synopsis(ids)
    assert any("1 left out" in caption for caption, _ in captions)


def test_the_command_takes_a_search_of_one_camera(first_analysis, command, tmp_path):
    asked = "synopsis", "--case", first_analysis.path, "--out", tmp_path / "out.mp4"
    assert "one camera" in command(*asked)[2]
    status, _, said = command(*asked, "--camera", "gate", "--direction", "left")
    assert status == 0 and "of 1 track." in said
    assert frames(tmp_path / "out.mp4")[-1].time == pytest.approx(6, abs=0.7)
    with pytest.raises(UsageError, match="from 1 to 500"):
        first_analysis.synopsis([f"t{number}" for number in range(501)])
