"""Whatever the recorder did, a visit has its true time."""

import os
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import av
import numpy as np
import pytest

from forensics import UsageError
from tests.footage_maker import Walk, film
from tests.support import NINE, about, column, rows, spans

WALKS = [Walk(3, 8), Walk(12, 17, -1)]
AT_NINE = "gate/20260314_090000.mp4"


def test_the_frame_rate_drops_in_mid_file(case, footage):
    film(footage / AT_NINE, WALKS, fps=25, times_s=np.r_[0:10:0.04, 10:20:0.2])
    case.analyze(footage, timezone="UTC")
    assert spans(case) == about([(3, 8), (12, 17)])
    assert spans(case, "coverage") == about([(0, 20)], 0.01)


@pytest.mark.parametrize("header_fps", [90_000, Fraction(1, 50)])
def test_times_follow_the_packets_when_the_headers_rate_is_absurd(case, footage, header_fps):
    film(footage / "gate/20260314_090000.mkv", WALKS, 20, header_fps=header_fps)
    summary = case.analyze(footage, timezone="UTC")
    assert spans(case) == about([(3, 8), (12, 17)])
    assert (summary.problems, spans(case, "coverage")) == ({}, about([(0, 20)], 0.01))


def test_times_follow_the_packets_when_the_header_has_no_rate(case, footage):
    path = film(footage / "gate/20260314_090000.flv", WALKS, 20)
    path.write_bytes(path.read_bytes().replace(b"framerate", b"unheardof"))
    case.analyze(footage, timezone="UTC")
    assert spans(case) == about([(3, 8), (12, 17)])


@pytest.mark.parametrize("fps", [25, 10, 5])
def test_one_scene_gives_the_same_tracks_at_any_rate(case, footage, fps):
    film(footage / AT_NINE, WALKS, 20, fps=fps)
    case.analyze(footage, timezone="UTC")
    assert spans(case) == about([(3, 8), (12, 17)])
    assert column(case, "SELECT median(y) FROM points GROUP BY track_id") == about([100, 100], 3)


@pytest.mark.parametrize("real_s", [9.9, 10.4])
def test_files_whose_names_are_a_little_out_add_up_to_no_drift(case, footage, real_s):
    count = 200 if real_s < 10 else 12
    walks = [Walk(7, 13), Walk(57, 63), Walk(10 * count - 13, 10 * count - 7)]
    quiet = film(footage.with_name("quiet.mp4"), (), real_s, 100).read_bytes()
    for number in range(count):
        path = footage / f"gate/{NINE + timedelta(seconds=10 * number):%Y%m%d_%H%M%S}.mp4"
        if number in (0, 1, 5, 6, count - 2, count - 1):
            film(path, walks, real_s, 10 * number)
        else:
            path.write_bytes(quiet)
    case.analyze(footage, timezone="UTC")
    assert spans(case) == about([(walk.start_s, walk.end_s) for walk in walks])
    assert column(case, "SELECT status FROM coverage") == ["analyzed"]


def test_one_instant_lines_up_in_a_utc_layout_and_a_local_one(case, footage):
    film(footage / "2026-03-14/09/door/00.00.mp4", WALKS[:1])
    film(footage / "D01_20260314100000.mp4", WALKS[:1], view=1)
    case.analyze(footage, timezone="Europe/Berlin")
    assert spans(case) == about([(3, 8), (3, 8)])
    assert column(case, "SELECT hour(start_time) FROM tracks") == [10, 10]


def test_both_files_of_the_repeated_hour_are_kept_in_order_and_flagged(case, footage):
    film(footage / "gate/20261025_013000.mp4", [Walk(1, 5)])
    film(footage / "gate/20261025_013000 (1).mp4", [Walk(4, 9, -1)])
    assert case.analyze(footage, timezone="Europe/London").clock_change_files == 2
    first_time_round = datetime(2026, 10, 25, 0, 30, tzinfo=UTC)
    assert spans(case, zero=first_time_round) == about([(1, 5), (3604, 3609)])
    assert column(case, "SELECT time_flag FROM tracks") == ["ambiguous"] * 2


def test_a_files_own_date_says_which_time_round_it_is(case, footage):
    second_time_round = datetime(2026, 10, 25, 1, 30, tzinfo=UTC)
    path = film(footage / "gate/20261025_013000.mp4", [Walk(1, 5)])
    os.utime(path, (0, second_time_round.timestamp() + 10))
    case.analyze(footage, timezone="Europe/London")
    assert spans(case, zero=second_time_round) == about([(1, 5)])


def test_a_file_of_the_skipped_hour_is_kept_and_flagged(case, footage):
    film(footage / "gate/20260308_013000.mp4", [Walk(1, 5)])
    film(footage / "gate/20260308_023000.mp4", [Walk(4, 9)])
    case.analyze(footage, timezone="America/New_York")
    zero = datetime(2026, 3, 8, 6, 30, tzinfo=UTC)
    assert spans(case, zero=zero) == about([(1, 5), (3604, 3609)])
    assert column(case, "SELECT time_flag FROM recordings ORDER BY start_time") == [
        "",
        "impossible",
    ]


@pytest.mark.parametrize("seconds_before", [10, 14])
def test_a_visit_across_midnight_is_one_track(case, footage, seconds_before):
    walks = [Walk(1, 5), Walk(7, 17, -1), Walk(22, 26)]
    midnight = datetime(2026, 3, 15, tzinfo=UTC)
    zero = midnight - timedelta(seconds=seconds_before)
    for from_s in (0, 10, 20):
        name = f"gate/{zero + timedelta(seconds=from_s):%Y%m%d_%H%M%S}.mp4"
        film(footage / name, walks, 10, from_s)
    case.analyze(footage, timezone="UTC")
    assert spans(case, zero=zero) == about([(1, 5), (7, 17), (22, 26)])
    assert spans(case, "coverage", zero) == about([(0, 30)], 0.01)


def test_the_users_word_beats_the_path_and_the_path_beats_the_container(case, footage, tmp_path):
    stamped = {"creation_time": "2026-03-14T07:00:00Z"}
    for name in ("a/20260314_080000.mp4", "b/20260314_080000.mp4", "c/clip.mp4"):
        film(footage / name, WALKS[:1], metadata=stamped)
    film(footage / "d/clip.mp4", WALKS[:1])
    (tmp_path / "list.csv").write_text(
        "file,camera,start\na\\20260314_080000.mp4,,2026-03-14 09:00"
    )
    assert case.analyze(footage, timezone="UTC", list=tmp_path / "list.csv").undated_files == 1
    expected = [("user", NINE), ("path", NINE.replace(hour=8)), ("metadata", NINE.replace(hour=7))]
    expected.append(("undated", datetime.fromtimestamp(0, UTC)))
    for _ in range(2):  # the word holds in a later run that does not repeat it
        found = rows(case, "SELECT time_source, start_time FROM recordings ORDER BY camera")
        assert [tuple(row.values()) for row in found] == expected
        case.analyze(footage)


def test_an_axis_recording_is_dated_by_the_file_beside_it(case, footage):
    path = film(footage / "axis-ACCC8E000001/20260314/10/x/y/20260314_100000_25CE.mkv", WALKS[:1])
    path.with_suffix(".xml").write_text("<B><StartTime>2026-03-14T09:00:00.250000Z</StartTime></B>")
    case.analyze(footage, timezone="Asia/Tokyo")
    assert spans(case, "recordings") == about([(0.25, 10.25)], 0.001)


def test_a_wrong_zone_is_put_right_without_decoding(analyzed, archive):
    before = spans(analyzed)
    with pytest.raises(UsageError, match=r"would re-date .*yard"):
        analyzed.analyze(archive / "gate", timezone="Asia/Kolkata")
    assert analyzed.analyze(archive, timezone="Asia/Kolkata").decoded_s == 0
    assert spans(analyzed, zero=NINE - timedelta(hours=5.5)) == about(before, 1e-6)


def test_a_camera_may_have_a_zone_of_its_own(analyzed, archive, tmp_path):
    (tmp_path / "c.toml").write_text('[cameras.yard]\ntimezone = "Europe/Berlin"')
    analyzed.analyze(archive, config=tmp_path / "c.toml")
    assert spans(analyzed) == about([(-3594, -3589), (3, 8), (17, 23), (30, 35)])


def test_a_new_case_takes_and_prints_the_machines_zone(archive, tmp_path, command, monkeypatch):
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "America/Lima")
    status, out, err = command("analyze", archive, "--case", tmp_path / "new", "--dry-run")
    assert (status, "America/Lima" in err) == (0, True)
    assert "2026-03-14 09:00:20-05:00" in out
    assert not (tmp_path / "new").exists()


def test_a_pause_inside_a_file_is_missing_time(case, footage):
    times_s = np.r_[0:10:0.1, 100:110:0.1]
    film(footage / "gate/20260314_090000.mkv", [Walk(3, 8), Walk(103, 108)], times_s=times_s)
    assert not case.analyze(footage, timezone="UTC").problems
    assert spans(case) == about([(3, 8), (103, 108)])
    assert spans(case, "coverage", where="status = 'missing'") == about([(10, 100)], 0.01)


def test_a_change_of_size_and_pixel_format_loses_nothing(case, footage):
    first = film(footage / "gate/20260314_090000.ts", WALKS, 14)
    other = footage.with_name("second.ts")
    film(other, WALKS, 6, 14, size=(384, 288), pixel_format="yuv422p10le")
    first.write_bytes(first.read_bytes() + other.read_bytes())
    assert not case.analyze(footage, timezone="UTC").problems
    assert spans(case) == about([(3, 8), (12, 17)])


def test_long_runs_of_audio_packets_lose_nothing(case, footage):
    silent = film(footage.with_name("silent.mkv"), WALKS, 20)
    (footage / "gate").mkdir(parents=True)
    with av.open(silent) as source, av.open(footage / "gate/20260314_090000.mkv", "w") as out:
        video = out.add_stream_from_template(source.streams.video[0])
        sound = out.add_stream("pcm_s16le", 8000, layout="mono")
        for number, packet in enumerate(filter(lambda p: p.size, source.demux())):
            packet.stream = video
            out.mux(packet)
            for tick in range(800 if number % 50 == 0 else 0):
                frame = av.AudioFrame.from_ndarray(np.zeros((1, 1), np.int16), "s16", "mono")
                frame.sample_rate, frame.pts = 8000, number * 800 + tick
                out.mux(sound.encode(frame))
    assert not case.analyze(footage, timezone="UTC").problems
    assert spans(case) == about([(3, 8), (12, 17)])
