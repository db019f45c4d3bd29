"""What people do to an archive between runs must lose, double and re-date nothing."""

import shutil

import numpy as np
import pytest

from forensics import Case, Progress, UsageError
from tests.footage_maker import Walk, film
from tests.support import about, column, everything, spans

WALK = [Walk(3, 8)]


def tracks_by_camera(case):
    return dict(
        zip(
            *case.sql("SELECT camera, count(*) FROM tracks GROUP BY 1").to_pydict().values(),
            strict=True,
        )
    )


def config(folder, text):
    (folder / "c.toml").write_text(text)
    return folder / "c.toml"


def test_two_scenes_at_once_in_one_folder_are_two_cameras(case, footage):
    for start in ("090000", "090100"):
        for view in (0, 1):
            film(
                footage / f"nvr/20260314_{start}_{view}.mp4",
                WALK,
                view=view,
                from_s=int(start) % 7 / 99,
            )
        case.analyze(footage, timezone="UTC")
    film(footage / "nvr/20260314_090500_1.mp4", WALK, view=1)
    case.analyze(footage)
    assert tracks_by_camera(case) == {"nvr": 2, "nvr/view 2": 3}
    assert not column(case, "FROM events")


def test_like_paths_in_different_scenes_are_two_visits_even_under_one_name(case, footage):
    for view in (0, 1):
        film(footage / f"{view}/20260314_090000.mp4", WALK, view=view)
    assert case.analyze(footage, timezone="UTC", camera="both").tracks == 2


def test_a_misfiled_clip_takes_the_camera_of_its_new_folder(case, footage):
    film(footage / "gate/20260314_090000.mp4", WALK)
    stray = film(footage / "gate/20260314_091000.mp4", WALK, view=1)
    case.analyze(footage, timezone="UTC")
    film(footage / "till/20260314_092000.mp4", [Walk(2, 7)], view=1)
    stray.rename(footage / "till" / stray.name)
    case.analyze(footage)
    assert tracks_by_camera(case) == {"gate": 1, "till": 2}


def test_a_file_renamed_to_its_right_time_leaves_no_phantom(case, footage):
    path = film(footage / "gate/20260314_080000.mp4", WALK)
    case.analyze(footage, timezone="UTC")
    path.rename(path.with_name("20260314_090000.mp4"))
    case.analyze(footage)
    assert (spans(case), spans(case, "coverage")) == (about([(3, 8)]), [(0, 10)])


def test_a_file_exported_again_doubles_nothing(case, footage):
    walks = [Walk(2, 6), Walk(13, 18, -1), Walk(23, 28)]
    paths = [film(footage / f"gate/20260314_0900{s:02}.mp4", walks, 10, s) for s in (0, 10, 20)]
    case.analyze(footage, timezone="UTC")
    film(paths[1], walks, 10, 10, options={"crf": "28"})
    case.analyze(footage)
    assert spans(case) == about([(2, 6), (13, 18), (23, 28)])


def test_a_visit_through_clips_that_overlap_is_one_track(case, footage):
    for number, from_s in enumerate((0, 7, 14)):
        film(footage / f"export{number}/D01_202603140900{from_s:02}.mp4", [Walk(3, 21)], 10, from_s)
    case.analyze(footage, timezone="UTC")
    assert (case.cameras(), spans(case)) == (["D01"], about([(3, 21)], 0.6))
    assert np.diff(column(case, "SELECT x FROM points ORDER BY time")).min() > -1


def test_a_source_cut_short_later_keeps_its_tracks(case, footage):
    path = film(footage / "gate/20260314_090000.mkv", [Walk(1, 5), Walk(14, 19)], 20)
    case.analyze(footage, timezone="UTC")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    case.analyze(footage)
    assert spans(case) == about([(1, 5), (14, 19)])


def test_a_file_written_over_is_new_footage_even_if_it_opens_alike(case, footage):
    path = film(footage / "card/hiv00001.mp4", WALK)
    case.analyze(path, timezone="UTC", start="2026-03-14 09:00")
    film(path, [Walk(1, 12, -1)], 14)
    case.analyze(path)
    assert column(case, "SELECT time_source FROM tracks ORDER BY 1") == ["undated", "user"]


def test_a_sub_stream_fills_in_for_a_damaged_main_stream(case, footage):
    walks = [Walk(1, 5), Walk(14, 19)]
    main = film(footage / "RecM02_20260314_090000_090020_A_B.mkv", walks, 20, size=(384, 288))
    main.write_bytes(main.read_bytes()[: main.stat().st_size // 2])
    film(footage / "RecS02_20260314_090000_090020_A_B.mkv", walks, 20)
    case.analyze(footage, timezone="UTC")
    assert spans(case) == about([(1, 5), (14, 19)])
    assert column(case, "SELECT status FROM coverage") == ["analyzed"]


def test_the_users_word_passes_to_copies_and_to_new_files_of_the_folder(case, footage):
    film(footage / "usb/20260314_090000.mp4", WALK)
    case.analyze(footage, timezone="UTC", camera="Back gate")
    shutil.copytree(footage / "usb", footage / "nas")
    film(footage / "usb/20260314_091000.mp4", [Walk(2, 7)])
    case.analyze(footage)
    assert tracks_by_camera(case) == {"Back gate": 2}


def test_links_count_once_and_what_is_passed_over_is_mentioned(case, footage, scheduler):
    path = film(footage / "gate/20260314_090000.mp4", WALK)
    (footage / "latest.mp4").symlink_to(path)
    (footage / "current").symlink_to(path.parent)
    (footage / "loop").symlink_to("loop")
    (footage / "gate/20260314_090010.mp4.part").write_bytes(bytes(10**5))
    progress, said = Progress(), []
    progress.say = said.append
    summary = Case(case.path, scheduler=scheduler, progress=progress).analyze(
        footage, timezone="UTC"
    )
    assert (tracks_by_camera(case), list(summary.problems)) == (
        {"gate": 1},
        [str(footage / "loop")],
    )
    assert "090010.mp4.part" in " ".join(said)


def test_another_sites_zone_or_config_re_dates_nothing(case, footage, tmp_path):
    film(footage / "one/gate/20260314_100000.mp4", WALK)
    film(footage / "two/till/20260314_090000.mp4", WALK, view=1)
    berlin = config(tmp_path, "[cameras.gate]\ntimezone = 'Europe/Berlin'")
    case.analyze(footage / "one", timezone="UTC", config=berlin)
    case.analyze(footage / "two", config=config(tmp_path, "[cameras.till]\nsensitivity = 1.1"))
    assert spans(case) == about([(3, 8)] * 2)
    shutil.rmtree(footage / "two")
    with pytest.raises(UsageError, match=r"would re-date .*till"):
        case.analyze(footage / "one", timezone="America/New_York")


def test_a_clock_correction_cannot_leak_into_another_camera(analyzed, archive, tmp_path):
    analyzed.correct_clock(camera="gate", fast="10m", reason="checked")
    joined = config(tmp_path, "[cameras.gate]\nname = 'G'\n[cameras.yard]\nname = 'G'")
    with pytest.raises(UsageError, match="which clock corrections apply to yard"):
        analyzed.analyze(archive, config=joined)
    analyzed.correct_clock(camera="gate", fast="0s", reason="to join them")
    assert analyzed.analyze(archive, config=joined).cameras == 1


def test_a_lost_file_of_the_case_is_made_again(analyzed, archive):
    before = everything(analyzed)
    next(analyzed.path.glob("tracks/*.points.parquet")).unlink()
    assert analyzed.analyze(archive).decoded_s == 0
    assert everything(analyzed) == before


def test_a_time_lapse_does_not_pass_for_examined(case, footage):
    film(footage / "gate/20260314_090000.mkv", times_s=np.arange(10) * 60)
    assert not case.analyze(footage, timezone="UTC").problems
    assert (
        case.search(since="2026-03-14 09:00:10", until="2026-03-14 09:00:50").coverage.unexamined_s
        == 40
    )
