"""Camera pictures, clips, moments and previews."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from forensics import UsageError
from forensics.api import verify
from forensics.case_settings import CameraSettings
from forensics.evidence import clips
from tests.evidence.unpacking import frames
from tests.footage_maker import HEIGHT, WIDTH, Walk, film, picture
from tests.support import column

EVERYWHERE = ((0, 0), (1, 0), (1, 1), (0, 1))


@pytest.fixture
def captions(monkeypatch):
    said, draw = [], clips.with_caption
    monkeypatch.setattr(clips, "with_caption", lambda p, *s: said.append(s) or draw(p, *s))
    return said


def test_the_picture_is_the_empty_scene_and_outlasts_the_footage(case, footage, long_walk):
    made = case.picture("gate")
    shown = cv2.imdecode(np.frombuffer(made.jpeg, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
    assert (made.width, made.height) == (WIDTH, HEIGHT)
    assert np.abs(shown - picture(0, []).astype(int)).max() < 30
    shutil.rmtree(footage)
    assert case.picture("gate") == made
    assert case.moment("gate", "2026-03-14 09:00:05") is None


def test_a_moment_is_in_true_time_also_where_the_clock_was_set_within_a_file(analyzed, captions):
    analyzed.correct_clock(camera="gate", slow="10m", since="2026-03-14 09:00:12", reason="set")
    assert len(frames(analyzed.moment("gate", "2026-03-14 09:10:18", 4))) == 40
    assert captions[0][0] == "2026-03-14 09:10:18+00:00 (corrected)"
    assert captions[-1][0] == "2026-03-14 09:10:21+00:00 (corrected)"
    assert len(frames(analyzed.moment("gate", "2026-03-14 09:00:10"))) == 20
    assert analyzed.moment("gate", "2026-03-14 09:00:18") is None


def test_undated_footage_says_so(case, footage, captions):
    case.analyze(film(footage / "clip.mp4", [Walk(2, 6)], 8), timezone="UTC")
    case.clip(*column(case, "SELECT track_id FROM tracks"))
    assert captions[-1][0] == "undated, 0:00:07 into the file"
    case.analyze(film(footage / "other.mp4", [Walk(1, 3)], 4))
    with pytest.raises(UsageError, match="several undated files"):
        case.moment(*case.cameras(), "1970-01-01 00:00:01")


def test_a_visit_that_is_slow_to_decode_is_skimmed_and_says_so(
    case, long_walk, captions, monkeypatch
):
    monkeypatch.setattr(
        clips, "AFFORDABLE_PIXELS", 50 * (WIDTH * HEIGHT + clips.SHOWING_COST * clips.SMALL_PIXELS)
    )
    played = frames(case.clip(long_walk))
    remarks, times = [remark for _, remark in captions], [time for time, _ in captions]
    assert remarks.count("") == pytest.approx(50, abs=1) and "FAST FORWARD" in remarks
    assert times == sorted(times) and times[0][17:19] <= "04" and times[-1][17:19] >= "20"
    assert played[-1].time < 8
    assert len(frames(case.clip(long_walk, whole=True))) == pytest.approx(190, abs=12)


def test_a_preview_follows_the_settings_and_stores_nothing(first_analysis, captions):
    before = sorted(first_analysis.path.rglob("*"))
    assert len(frames(first_analysis.preview("yard", CameraSettings(), seconds=7))) == 70
    assert captions[-1][1] == "PREVIEW: 1 found"
    first_analysis.preview("yard", CameraSettings(ignore=(EVERYWHERE,)), "2026-03-14 09:00:05", 7)
    assert captions[-1][1] == "PREVIEW: 0 found"
    assert sorted(first_analysis.path.rglob("*")) == before
    with pytest.raises(UsageError, match="no footage at that time"):
        first_analysis.preview("yard", CameraSettings(), "2026-03-15 09:00")


def test_setting_up_analyzes_that_camera_again_under_any_name(analyzed):
    analyzed.set_up_camera("yard", CameraSettings(name="back yard"))
    ignoring = replace(analyzed.camera_settings("back yard"), ignore=(EVERYWHERE,))
    summary = analyzed.set_up_camera("back yard", ignoring)
    assert (summary.decoded_s, summary.tracks) == (20, 3)
    assert analyzed.cameras() == ["back yard", "gate"]
    assert analyzed.camera_settings("back yard") == ignoring
    entry = [each for each in analyzed.journal() if each.action == "settings"][-1]
    assert (entry.author, len(entry.details["after"]["ignore"])) == ("tester", 1)
    assert verify(analyzed.path).problems == []
