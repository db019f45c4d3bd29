"""Archives as recorders and people leave them, and as they change."""

import shutil

import pytest

from forensics import Case, FootageError
from tests.footage_maker import Walk, film
from tests.support import about, column, everything, spans

WALK = [Walk(3, 8)]
ARCHIVE_SPANS = [(3, 8), (6, 11), (17, 23), (30, 35)]


def statuses(case):
    return column(case, "SELECT status FROM recordings ORDER BY status")


def test_visits_are_tracks_across_files_and_a_second_run_decodes_nothing(analyzed, archive):
    assert spans(analyzed) == about(ARCHIVE_SPANS)
    manifest = (analyzed.path / "manifest.json").read_bytes()
    without_a_cluster = Case(analyzed.path, scheduler="tcp://127.0.0.1:1")
    assert without_a_cluster.analyze(archive).decoded_s == 0
    assert (analyzed.path / "manifest.json").read_bytes() == manifest


def test_window_seams_leave_no_mark(case, archive):
    case.analyze(archive, timezone="UTC", window="5s")
    assert spans(case) == about(ARCHIVE_SPANS)


def test_a_day_at_a_time_gives_what_one_run_gives(case, footage, tmp_path, scheduler):
    walks = [Walk(2, 6), Walk(7, 14, -1), Walk(22, 27), Walk(33, 38)]
    names = ["20260314_235950", "20260315_000000", "20260315_000010", "20260317_120000"]
    decoded_s = []
    for number, name in enumerate(names):
        film(footage / f"gate/{name}.mp4", walks, 10, 10 * number)
        decoded_s.append(case.analyze(footage, timezone="UTC").decoded_s)
    at_once = Case(tmp_path / "at once", scheduler=scheduler)
    assert at_once.analyze(footage, timezone="UTC").tracks == 4
    assert everything(case) == everything(at_once)
    assert decoded_s[-1] == 10


def test_copies_and_sub_streams_count_once(case, footage):
    main = film(footage / "door/Mp4Record/2026-03-14/RecM02_20260314_090000_090010_A_B.mp4", WALK)
    film(main.with_name(main.name.replace("RecM", "RecS")), WALK, size=(96, 72))
    shutil.copytree(footage / "door", footage / "backup/door")
    assert case.analyze(footage, timezone="UTC").doubled_files == 3
    assert (spans(case), case.cameras()) == (about([(3, 8)]), ["door"])
    assert statuses(case) == ["analyzed", "copy", "sub_stream", "sub_stream"]


def test_a_sub_stream_is_used_where_it_is_all_there_is(case, footage):
    film(footage / "RecM02_20260314_090000_090010_A_B.mp4", WALK)
    film(footage / "RecS02_20260314_090100_090110_A_B.mp4", WALK, size=(96, 72))
    case.analyze(footage, timezone="UTC")
    assert spans(case) == about([(3, 8), (63, 68)])


def test_overlapping_exports_show_each_visit_once(case, footage):
    walks = [Walk(2, 6), Walk(12, 17, -1), Walk(23, 28)]
    film(footage / "gate/20260314_090000.mp4", walks, 20)
    film(footage / "gate/20260314_090010.mp4", walks, 20, 10.4, options={"crf": "30"})
    case.analyze(footage, timezone="UTC")
    assert spans(case) == about([(2, 6), (12, 17), (23, 28)], 0.8)
    assert spans(case, "coverage") == about([(0, 30)], 0.01)


def test_overlapping_files_that_show_different_visits_keep_them_all(case, footage):
    film(footage / "gate/20260314_090000.mp4", [Walk(3, 8)])
    film(footage / "gate/20260314_090000_1.mp4", [Walk(3, 8, -1)])
    case.analyze(footage, timezone="UTC")
    assert spans(case) == about([(3, 8), (3, 8)])


@pytest.mark.parametrize(
    ("first", "second", "cameras"),
    [
        ("north/D01_20260314090000", "south/D01_20260314090010", ["north/D01", "south/D01"]),
        ("x/front_20260314_090000", "x/back_20260314_090010", ["x/back", "x/front"]),
        ("01/20260314_090000", "1/20260314_090010", ["01", "1"]),
        ("gate/20260314_090000", "gate/20260314_090010", ["gate"]),
    ],
)
def test_different_views_are_never_joined(case, footage, first, second, cameras):
    film(footage / f"{first}.mp4", [Walk(6, 14)])
    film(footage / f"{second}.mp4", [Walk(6, 14)], from_s=10, view=1)
    case.analyze(footage, timezone="UTC")
    assert (case.cameras(), spans(case)) == (cameras, about([(6, 10), (10, 14)]))


def test_adjacent_files_of_different_empty_views_make_no_track(case, footage):
    film(footage / "gate/20260314_090000.mp4")
    film(footage / "gate/20260314_090010.mp4", view=1)
    assert case.analyze(footage, timezone="UTC").tracks == 0


def test_one_camera_is_recognised_in_a_second_export(case, footage):
    film(footage / "monday/D01_20260314090000.mp4", [Walk(6, 14)])
    case.analyze(footage / "monday", timezone="UTC")
    film(footage / "usb/D01_20260314090010.mp4", [Walk(6, 14)], from_s=10)
    case.analyze(footage / "usb")
    assert (case.cameras(), spans(case)) == (["D01"], about([(6, 14)]))


def test_an_archive_that_moved_is_found_again(case, archive, footage, tmp_path):
    shutil.copytree(archive / "gate", footage)
    case.analyze(footage, timezone="UTC")
    before, track_id = everything(case), column(case, "SELECT track_id FROM tracks")[0]
    moved = shutil.copytree(footage, tmp_path / "elsewhere/renamed", copy_function=shutil.copyfile)
    shutil.rmtree(footage)
    with pytest.raises(FootageError, match="no longer there"):
        case.clip(track_id)
    assert case.analyze(moved).decoded_s == 0
    assert everything(case) == before
    assert sorted(column(case, "SELECT path FROM recordings")) == sorted(map(str, moved.iterdir()))
    assert case.clip(track_id)


def test_tracks_stay_when_the_recorder_deletes_their_footage(case, footage, tmp_path):
    walks = [Walk(3, 8), Walk(17, 23, -1), Walk(44, 49), Walk(63, 68)]
    files = [footage / f"gate/20260314_090{name}.mp4" for name in ("000", "020", "040", "100")]
    for number, file in enumerate(files[:2]):
        film(file, walks, 20, 20 * number)
    case.analyze(footage, timezone="UTC")
    files[0].unlink()
    for number, file in enumerate(files[2:], 2):
        film(file, walks, 20, 20 * number)
    (tmp_path / "c.toml").write_text("[cameras.gate]\nname = 'Gate'\nsensitivity = 1.1")
    for choices in ({}, {"window": "10s"}, {"config": tmp_path / "c.toml"}):
        assert not case.analyze(footage, **choices).problems
        assert spans(case) == about([(walk.start_s, walk.end_s) for walk in walks])
        assert spans(case, "coverage", where="status = 'analyzed'") == about([(0, 80)], 0.01)
    assert column(case, "SELECT is_present FROM recordings ORDER BY path") == [False, *[True] * 3]


def test_a_file_that_grew_replaces_its_earlier_self(case, footage):
    path = film(footage / "gate/20260314_090000.ts", [Walk(3, 8), Walk(13, 18)], 20)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 376 * 188])
    assert case.analyze(footage, timezone="UTC").tracks == 1
    path.write_bytes(whole)
    case.analyze(footage)
    assert (spans(case), statuses(case)) == (about([(3, 8), (13, 18)]), ["analyzed"])


def test_a_file_that_the_recorder_wrote_over_keeps_its_old_tracks(case, footage):
    path = footage / "card/datadir0/hiv00000.mp4"
    for hour in (9, 10):
        stamp = {"creation_time": f"2026-03-14T{hour:02}:00:00Z"}
        film(path, [Walk(hour + 3, hour + 8)], from_s=hour, metadata=stamp)
        case.analyze(footage, timezone="UTC")
    assert spans(case) == about([(3, 8), (3603, 3608)])


def test_one_bad_file_stops_nothing_and_its_loss_is_listed(
    archive, footage, case, command, scheduler
):
    shutil.copytree(archive, footage)
    cut = film(footage / "yard/20260314_090020.mkv", [Walk(1, 5)], 20, view=1)
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    (footage / "yard/20260314_090100.mp4").write_text(
        "ffconcat version 1.0\nfile 20260314_090000.mp4"
    )
    (footage / "yard/old.ubv").write_bytes(bytes(range(256)))
    (footage / "yard/link.mp4").symlink_to("nowhere")
    arguments = ["--case", case.path, "--scheduler", scheduler, "--timezone", "UTC"]
    for _ in range(2):
        status, _, err = command("analyze", footage, *arguments)
        assert status == 3
        for cause in ("is damaged or cut off", "is a playlist", "needs converting", "No such file"):
            assert cause in err
    assert spans(case) == about(sorted([*ARCHIVE_SPANS, (21, 25)]))
    damaged = spans(case, "coverage", where="status = 'damaged'")
    assert damaged == [(pytest.approx(28, abs=3), 40), (60, 61)]
    assert "was not examined" in str(case.search(camera="yard").coverage)
    assert "20260314_090020.mkv" in command("status", "--case", case.path)[1]


def test_pictures_past_the_limit_are_refused(case, footage, monkeypatch):
    film(footage / "wide.mkv", seconds=0.3, size=(16384, 16))
    monkeypatch.setattr("forensics.footage.container.MAX_SIDE", 16000)
    [row] = case.dry_run(footage)
    assert (row["status"], "16384x16, over the limit" in row["note"]) == ("unreadable", True)


ODD_NAMES = ["a b [1]", 'it\'s "q"', "Café", "01", "1", "=1+1", "v=9", "50%20*", "x:y"]


def test_odd_names_stay_as_they_are(tmp_path, archive, scheduler):
    footage = tmp_path / "the [best] 'one'"
    for name in ODD_NAMES:
        shutil.copytree(archive / "yard", footage / name.replace("é", "e\u0301"))
    (tmp_path / "camera=1/it's a case1").mkdir(parents=True)
    case = Case(tmp_path / "camera=1/it's a case[1]", scheduler=scheduler)
    case.analyze(footage, timezone="UTC")
    for name in ODD_NAMES:
        case.correct_clock(camera=name, fast="1s", reason=name) if "'" in name else None
        [row] = case.search(camera=name).tracks.to_pylist()
        assert row["camera"] == name
        assert case.export_tracks(name, tmp_path / "out [1].csv") == 1
    assert case.clip(row["track_id"])


def test_ignored_regions_make_no_tracks(case, footage, tmp_path):
    film(footage / "gate/20260314_090000.mp4", [Walk(1, 5, foot=60), Walk(5, 9, foot=135)])
    (tmp_path / "c.toml").write_text(
        "[cameras.gate]\nignore = [[[0, 0], [1, 0], [1, 0.5], [0, 0.5]]]"
    )
    case.analyze(footage, timezone="UTC", config=tmp_path / "c.toml")
    assert spans(case) == about([(5, 9)])
    assert "ignored regions of gate" in case.search().cautions[0]


def test_superseded_files_go_once_no_reader_can_want_them(analyzed, archive):
    def count():
        return len(list(analyzed.path.glob("[tsw]*/**/*.parquet")))

    first = count()
    analyzed.analyze(archive, window="61s")
    assert count() > first
    analyzed.analyze(archive, window="60s")
    analyzed.analyze(archive)
    assert (count(), spans(analyzed)) == (first, about(ARCHIVE_SPANS))
