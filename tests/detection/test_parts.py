import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensics.detection.color_names import color_name_table
from forensics.detection.ghosts import Verdict, verdict
from forensics.detection.light import FOOT, local_light, overall_light
from forensics.detection.look_ahead import LookAheadDetector
from forensics.detection.outlines import filled
from forensics.detection.pictures import Picture, ranked
from forensics.detection.shake import Steadier
from forensics.records.blobs import COLOR_NAMES
from forensics.settings import AnalysisSettings
from tests.detection.stage import HEIGHT, NO_CONTEXT, WIDTH, Thing, clock, crossing, film

EMPTY = Picture.of(film([0]), 0)
SQUARE = np.array([[[80, 40]], [[119, 40]], [[119, 79]], [[80, 79]]], np.int32)


def picture(**scene):
    return Picture.of(film([0], **scene), 0)


@settings(deadline=None, derandomize=True, max_examples=30)
@given(st.integers(1, 22), st.integers(1, 5000), st.data())
def test_ranked_agrees_with_sorting(count, length, data):
    stack = np.random.default_rng(count).integers(0, 256, (count, length), np.uint8)
    rank = data.draw(st.integers(0, count - 1))
    assert np.array_equal(ranked(stack.copy(), rank), np.sort(stack, axis=0)[rank])


@settings(deadline=None, derandomize=True, max_examples=30)
@given(st.floats(-4, 4), st.floats(-4, 4))
def test_a_shift_is_measured_to_a_fraction_of_a_pixel(x, y):
    shift = np.array([[1, 0, x], [0, 1, y]])
    moved = cv2.warpAffine(EMPTY.luma, shift, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
    _, found = Steadier(EMPTY.luma).steady(Picture(moved, EMPTY.chroma))
    assert found == pytest.approx((x, y), abs=0.35)


@pytest.mark.parametrize("gain", [0.5, 0.8, 1.0, 1.25])
def test_the_gain_is_found_beside_something_that_fills_half_the_picture(gain):
    luma = (FOOT + gain * (EMPTY.luma - FOOT)).astype(np.uint8)
    luma[:, : WIDTH // 2] = 60
    light = overall_light(Picture(luma, EMPTY.chroma).cells(), EMPTY.cells())
    assert light.gain == pytest.approx(gain, rel=0.02)


def test_a_patch_with_a_sharp_edge_is_not_taken_for_light():
    luma = EMPTY.luma.copy()
    luma[40:100, 80:160] //= 2
    field = local_light(Picture(luma, EMPTY.chroma).cells(), EMPTY.cells()).field
    np.testing.assert_allclose(field, 1, atol=0.03)


def test_an_object_its_ghost_and_light_are_told_apart():
    occupied = picture(actors=[Thing((80, 40, 40, 40), (0, 1), (30, 30, 30))])
    lit = EMPTY.luma.copy()
    lit[40:80, 80:120] += 40
    assert verdict(SQUARE, occupied, EMPTY) is Verdict.OBJECT
    assert verdict(SQUARE, EMPTY, occupied) is Verdict.GHOST
    assert verdict(SQUARE, Picture(lit, EMPTY.chroma), EMPTY) is Verdict.LIGHT


def test_a_hard_shadow_is_no_part_of_the_mask():
    walker = crossing(1)

    def shadow(image, time_s):
        x = round(walker.x(time_s))
        if 1 < time_s < 7:
            image[94:101, max(x, 0) : x + 45] //= 2
        return image

    window = film(clock(10), [walker], shadow)
    foreground = list(LookAheadDetector(AnalysisSettings()).detect(window, NO_CONTEXT))[40]
    _, _, width, height = cv2.boundingRect(filled(foreground.outlines, (HEIGHT, WIDTH)))
    assert width < 20 < height


@pytest.mark.parametrize(
    ("name", "rgb"),
    [
        ("black", (25, 25, 28)),
        ("grey", (120, 122, 125)),
        ("white", (235, 235, 230)),
        ("red", (170, 25, 30)),
        ("orange", (240, 130, 20)),
        ("brown", (110, 70, 35)),
        ("yellow", (235, 215, 50)),
        ("green", (40, 130, 60)),
        ("blue", (40, 60, 120)),
        ("purple", (110, 40, 150)),
        ("pink", (245, 160, 190)),
    ],
)
def test_colours_get_their_everyday_names(name, rgb):
    y, *_, u, v = cv2.cvtColor(np.full((2, 2, 3), rgb, np.uint8), cv2.COLOR_RGB2YUV_I420).ravel()
    assert COLOR_NAMES[color_name_table()[y // 8, u // 4, v // 4]] == name
