# ruff: noqa: E501 (the examples read best one to a line)
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensics.errors import UsageError
from forensics.footage.layouts import LAYOUTS, read_path

AXIS = "axis-ACCC8E000001/20190510/08/20190510_084109_D60B_ACCC8E000001/20190510_09"
PLAIN = "date and time in the name"
EXAMPLES = [
    ("Frigate", "2023-04-26/17/front_door/06.56.mp4", "front_door", "2023-04-26 17:06:56Z"),
    ("Hikvision export", "D01_20210520120026.mp4", "D01", "2021-05-20 12:00:26"),
    ("Hikvision client", "192.0.2.64_01_20211024150610309.mp4", "192.0.2.64_01", "2021-10-24 15:06:10.309"),
    ("Hikvision card", "datadir0/hiv00007.mp4", "site", None),
    ("Dahua card", "2018-05-19/001/dav/10/10.36.45-10.45.00[R][0@0][0].dav", "001", "2018-05-19 10:36:45"),
    ("Dahua card", "2018-05-19/001/dav/23/23.50.00-00.10.00[M][0@0][0].dav", "001", "2018-05-19 23:50:00"),
    ("Dahua export", "NVR_ch1_main_20230131000000_20230131010000.dav", "ch1", "2023-01-31 00:00:00"),
    ("Axis card", f"{AXIS}/20190510_090616_25CE.mkv", "axis-ACCC8E000001", "2019-05-10 09:06:16"),
    ("Reolink card", "Mp4Record/2023-04-26/RecS02_DST20230426_145918_150032_2B14808_32F1DF.mp4", "site", "2023-04-26 14:59:18"),
    ("Reolink FTP", "front_00_20260502050106.mp4", "front", "2026-05-02 05:01:06"),
    ("Reolink FTP", "2026/05/02/nvr_03_20260502050106.mp4", "nvr_03", "2026-05-02 05:01:06"),
    ("UniFi remuxed", "FCECDA000001_0_rotating_2022-04-02T12.34.58-07.00.mp4", "FCECDA000001", "2022-04-02 12:34:58-07:00"),
    ("UniFi remuxed", "FCECDA000001_2_rotating_2022-04-02T12.34.58Z.mp4", "FCECDA000001", "2022-04-02 12:34:58Z"),
    ("UniFi export", "Front Door - 2-9-2020, 11.21.12pm.mp4", "Front Door", "2020-02-09 23:21:12"),
    ("UniFi export", "Front Door - 12-19-2020, 12.01.02am.mp4", "Front Door", "2020-12-19 00:01:02"),
    ("Blue Iris", "drive.20260824_203931Z.mp4", "drive", "2026-08-24 20:39:31Z"),
    ("Synology", "Hall/20170307AM/Hall20170307-084321-1488897801.mp4", "Hall", "2017-03-07 14:43:21Z"),
    ("ZoneMinder", "events/1/2024-01-15/12345/12345-video.mp4", "1", None),
    ("Wyze", "record/20210601/14/05.mp4", "site", "2021-06-01 14:05:00"),
    ("Tapo", "20231010_002359_tp00001.mp4", "site", "2023-10-10 00:23:59"),
    ("motionEye", "Camera1/2024-03-15/11-00-01.mp4", "Camera1", "2024-03-15 11:00:01"),
    ("Shinobi", "videos/group/monitor/2024-03-15T11-00-00.mp4", "monitor", "2024-03-15 11:00:00"),
    (PLAIN, "gate/20260314_090000.mp4", "gate", "2026-03-14 09:00:00"),
    (PLAIN, "gate/2026-03-14/09/VID_20260314_090000 (1).mp4", "gate", "2026-03-14 09:00:00"),
    (PLAIN, "2026-03-14/01/20260314090000-091500.mp4", "01", "2026-03-14 09:00:00"),
    (PLAIN, "2001/2026-03-14 at 09.00.00 PM.mov", "2001", "2026-03-14 21:00:00"),
    (PLAIN, "gate/20260314_090000-0930.mp4", "gate", "2026-03-14 09:00"),
    (PLAIN, "gate/20260314_233000-0000.mp4", "gate", "2026-03-14 23:30"),
    (PLAIN, "gate/20260314_090000-0500.mp4", "gate", "2026-03-14 09:00-05:00"),
    (PLAIN, "gate/20260314_090000Zone2.mp4", "gate", "2026-03-14 09:00"),
    (PLAIN, "gate/2026-03-14_09-00-00_PM.mp4", "gate", "2026-03-14 21:00"),
    (PLAIN, "gate/20260314_090000PM_1.mp4", "gate", "2026-03-14 21:00"),
    (PLAIN, "gate/20260314_090000_UTC.mp4", "gate", "2026-03-14 09:00Z"),
    (PLAIN, "gate/20260314_090000_GMT-3.mp4", "gate", "2026-03-14 09:00-03:00"),
    (PLAIN, "gate/2026-03-14T09:00:00.123456+02:00.mp4", "gate", "2026-03-14 09:00:00.123456+02:00"),
    (PLAIN, "gate/2026-03-14T09-00-00+02.mp4", "gate", "2026-03-14 09:00+02:00"),
    (PLAIN, "gate/2026-03-14T09_00_00 +0200.mp4", "gate", "2026-03-14 09:00+02:00"),
    (PLAIN, "gate/2026/3/14/9/20260314_090000.mp4", "gate", "2026-03-14 09:00"),
    (PLAIN, "gate/14-03-2026/20260314_090000.mp4", "gate", "2026-03-14 09:00"),
    (PLAIN, "gate/2026031409/20260314_090000250.mp4", "gate", "2026-03-14 09:00:00.250"),
    ("", "gate/20261399_090000.mp4", "gate", None),
    ("", "gate/clip 7.mp4", "gate", None),
]  # fmt: skip


@pytest.mark.parametrize(("layout", "path", "camera", "start"), EXAMPLES)
def test_a_recorders_path_gives_its_camera_and_start(layout, path, camera, start):
    reading = read_path(f"/mnt/site/{path}")
    assert (reading.layout, reading.camera) == (layout, camera)
    assert reading.start == (start and datetime.fromisoformat(start))
    assert reading.is_sub_stream == ("RecS" in path or "_2_" in path)


def test_every_layout_has_an_example():
    assert {layout for layout, *_ in EXAMPLES} >= set(LAYOUTS)


MOMENTS = st.datetimes(datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2068-01-01"))
FORMS = ["%d-%m-%Y (%H.%M.%S)", "%y%m%d/%H%M%S", "[%m_%d_%Y] %Hh%Mm%Ss", "%S%M%H%d%m%Y"]


@given(MOMENTS, st.sampled_from(FORMS), st.sampled_from(["01", "Café (2)", "a.b"]))
def test_a_users_pattern_reads_what_strftime_writes(moment, form, camera):
    reading = read_path(f"/x/{camera}+rec7+{moment:{form}}.mkv", [f"{{camera}}+rec*+{form}.mkv"])
    assert (reading.camera, reading.start) == (camera, moment.replace(microsecond=0))


@pytest.mark.parametrize("pattern", ["%Y%m%d", "%Y%m%d%H%M%Q", "{name}", "clip", "%Y%Y%m%d%H%M"])
def test_a_pattern_that_cannot_work_is_refused(pattern):
    with pytest.raises(UsageError, match="The pattern"):
        read_path("/x/a.mp4", [pattern])
