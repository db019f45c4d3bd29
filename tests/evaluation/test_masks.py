import shutil

import cv2
import numpy as np
import pytest

from forensics.errors import UsageError
from forensics.evaluation.mask_files import read_mask_pairs
from forensics.evaluation.masks import MaskMeasures, measure_masks


def row(*levels):
    return np.array([levels], np.uint8)


def write(folder, levels, pattern="{}.png"):
    folder.mkdir(parents=True)
    for number, level in enumerate(levels, start=1):
        cv2.imwrite(str(folder / pattern.format(number)), row(level))
    return folder


def levels_read(truth, masks):
    return [(first.item(), second.item()) for first, second in read_mask_pairs(truth, masks)]


def test_shadow_is_background_and_unknown_is_not_scored():
    truth = row(255, 255, 255, 255, 50, 50, 0, 0, 0, 0, 85, 170, 170)
    mask = row(255, 255, 128, 127, 255, 0, 255, 0, 0, 0, 255, 255, 0)
    expected = MaskMeasures(6 / 9, 3 / 5, 3 / 4, 4 / 6, 2 / 6, 1 / 4, 30, frames=1)
    assert measure_masks([(truth, mask)]) == expected


def test_counts_are_summed_before_dividing_and_masks_are_resized():
    got = measure_masks([(row(255, 255, 255), row(255)), (row(255, 0, 0), row(0))])
    assert got.recall == 3 / 4


def test_an_empty_scene_has_no_f_measure():
    got = measure_masks([(row(0), row(0))])
    assert (got.f_measure, got.recall, got.specificity) == (None, None, 1)


@pytest.mark.parametrize("zipped", [False, True])
def test_frames_pair_in_counting_order_within_the_scored_span(tmp_path, zipped):
    truth = write(tmp_path / "sequence/groundtruth", range(101, 113), "gt{:06}.png")
    (truth / "._gt000001.png").write_bytes(b"macOS")
    if zipped:
        shutil.make_archive(str(truth), "zip", truth.parent, truth.name)
        shutil.rmtree(truth)
    (truth.parent / "temporalROI.txt").write_text("9 11\n")
    expected = [(109, 209), (110, 210), (111, 211)]
    assert levels_read(truth.parent, write(tmp_path / "all", range(201, 213))) == expected
    assert levels_read(truth.parent, write(tmp_path / "span", range(209, 212))) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("masks/3.png", b"", "has 3 masks, but .* has 2"),
        ("masks/2.png", b"", r"2\.png is not a whole PNG"),
        ("masks/2.png", b"text", r"2\.png is not a whole PNG"),
        ("masks/2.png", cv2.imencode(".png", row(0, 1))[1].tobytes(), "only 0 and 1"),
        ("truth/temporalROI.txt", b"1 3", "not a span of the truth's 2 frames"),
        ("truth/groundtruth.zip", b"text", "not a zip file"),
    ],
)
def test_a_fault_is_named(tmp_path, name, content, message):
    folders = [write(tmp_path / folder, [0, 255]) for folder in ("truth", "masks")]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=message):
        levels_read(*folders)
