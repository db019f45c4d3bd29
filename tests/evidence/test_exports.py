import io

import av
import cv2
import numpy as np
import pytest

from forensics import UsageError
from tests.footage_maker import HEIGHT, WIDTH, Walk, film
from tests.support import column


def test_mot_has_a_box_in_source_pixels_for_every_source_frame(case, footage, tmp_path):
    size, walk = (4 * WIDTH, 4 * HEIGHT), Walk(2, 8)
    for from_s in (0, 5):
        film(footage / f"20260314_09000{from_s}.mp4", [walk], 5, from_s, fps=25, size=size)
    case.analyze(footage, timezone="UTC", camera="gate")
    case.export_tracks("gate", tmp_path / "out.txt", "mot")
    frames, _, left, top, width, height = np.loadtxt(tmp_path / "out.txt", delimiter=",").T[:6]
    assert set(np.diff(frames)) == {1}
    assert (frames[0], frames[-1]) == pytest.approx((51, 201), abs=10)
    true_left = 4 * (((frames - 1) / 25 - 2) / 6 * (WIDTH + 16) - 16)
    inside = (true_left > 20) & (true_left < 4 * (WIDTH - 21))
    assert np.abs(left + width / 2 - true_left - 32)[inside].mean() < 3
    assert (np.median(top), np.median(height)) == pytest.approx((240, 160), abs=6)


def test_a_clip_is_h264_of_the_whole_visit_across_files_with_its_path_drawn(first_analysis):
    [track_id] = column(first_analysis, "SELECT track_id FROM tracks WHERE second(start_time) = 17")
    with av.open(io.BytesIO(first_analysis.clip(track_id))) as clip:
        assert clip.streams.video[0].codec_context.name == "h264"
        frames = list(clip.decode())
    assert frames[-1].time == pytest.approx(6 + 2 * 1.5, abs=0.6)
    last = frames[-1].to_ndarray(format="rgb24")
    saturated_rows = (np.ptp(last, axis=2) > 80).mean(axis=1) > 0.5
    assert np.flatnonzero(saturated_rows).mean() == pytest.approx(
        100 * last.shape[1] / WIDTH, abs=10
    )


def test_an_annotated_video_has_the_span_asked_for(first_analysis, tmp_path):
    span = {"since": "2026-03-14 09:00:15", "until": "2026-03-14 09:00:25"}
    first_analysis.export_video("gate", tmp_path / "gate.mp4", **span)
    with av.open(tmp_path / "gate.mp4") as video:
        assert sum(1 for _ in video.decode()) == 100


def test_an_export_never_replaces_an_original_or_the_case(analyzed, archive):
    for out in (archive / "gate/20260314_090000.mp4", analyzed.path / "manifest.json"):
        before = out.read_bytes()
        with pytest.raises(UsageError, match="Give another name"):
            analyzed.export_tracks("gate", out, "csv")
        assert out.read_bytes() == before


def test_masks_come_one_for_every_frame(command, footage, tmp_path):
    video = film(footage / "clip.mp4", [Walk(1, 5)], 6, fps=25)
    assert command("export", "masks", video, "--out", tmp_path / "masks")[0] == 0
    masks = [
        cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        for path in sorted((tmp_path / "masks").iterdir())
    ]
    assert (len(masks), masks[0].shape, masks[0].any()) == (150, (HEIGHT, WIDTH), False)
    assert np.argwhere(masks[75]).mean(axis=0) == pytest.approx((79.5, 95.5), abs=1)
