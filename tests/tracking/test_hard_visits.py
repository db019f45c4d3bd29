"""Visits and events that are easily taken for nuisance, from pictures to the final account."""

import cv2
import numpy as np
import pytest

from tests.detection.stage import HEIGHT, WIDTH, Thing, Walker, clock, crossing, film
from tests.pipeline.test_observe import analyze, assert_visits, during, events_of, grey


def test_a_slow_crawl_is_a_visit():
    def crawler(image, time_s):
        middle = (round(1.2 * time_s) - 30, 90)
        return cv2.ellipse(image, middle, (16, 6), 0, 0, 360, (25, 25, 25), -1)

    linked = analyze(film(clock(270, 1), effect=crawler))
    assert_visits(linked, (12, 238), within_s=4)


def test_a_far_figure_that_takes_a_few_steps_is_a_visit():
    far = Walker(((10, 120), (13, 129), (18, 129), (21, 120)), height=13, foot=30)
    assert_visits(analyze(film(clock(30, 5), [crossing(2, height=48), far])), (2, 8), (10, 21))


def tree(image, time_s):
    for x, y, phase, shade in np.random.default_rng(0).uniform(0, 1, (160, 4)):
        middle = (round(110 + 115 * x + 4 * np.sin(2.3 * time_s + 6 * phase)), round(5 + 65 * y))
        cv2.circle(image, middle, 3, (20, 50 + 110 * shade, 30), -1)
    return image


def test_a_red_coat_in_front_of_swaying_leaves_is_a_visit():
    walker = Walker(((10, 135), (16, 185)), foot=58)

    def scene(image, time_s):
        walker.draw(tree(image, time_s), time_s)
        return image

    assert_visits(analyze(film(clock(30), effect=scene)), (10, 16), within_s=1.5)


@pytest.mark.parametrize("fps", [8, 10, 25])
def test_a_car_that_crosses_in_half_a_second_is_a_visit(fps):
    def car(image, time_s):
        left = round(680 * (time_s - 3)) - 84
        return cv2.rectangle(image, (left, 70, 68, 26), (160, 60, 30), -1)

    assert_visits(analyze(film(clock(6, fps), effect=car)), (3, 3.5), within_s=0.2)


def test_a_parcel_that_fades_into_the_background_is_still_left_and_taken():
    owner = Walker(((2, -8), (5, 110), (7, 110), (10, WIDTH + 8)))
    thief = Walker(((800, WIDTH + 8), (803, 128), (805, 128), (808, -8)))
    linked = analyze(film(clock(820, 2), [Thing((114, 90, 12, 11), (6, 804)), owner, thief]))
    left, taken = linked.events
    assert (left.kind, taken.kind) == ("object_left", "object_taken")
    assert (left.start_time_s, taken.end_time_s) == pytest.approx((7, 803), abs=1.5)


@pytest.mark.parametrize(
    ("span_s", "kind", "at_s"), [((16, 99), "object_left", 18), ((0, 16), "object_taken", 14)]
)
def test_a_box_at_arms_length_is_left_or_taken(span_s, kind, at_s):
    visitor = Walker(((11, -8), (14, 112), (18, 112), (21, -8)))
    (event,) = analyze(film(clock(32, 5), [Thing((118, 84, 22, 17), span_s), visitor])).events
    assert (event.kind, event.start_time_s) == (kind, pytest.approx(at_s, abs=1))


def test_a_runner_snatches_a_bag():
    linked = analyze(film(clock(24), [Thing((114, 90, 12, 11), (0, 19)), crossing(18, 2)]))
    assert events_of(linked) == [("object_taken", 19, 19)]


def cover(share, level):
    def covered(image):
        image[:, : round(share * WIDTH)] = level
        return image

    return covered


@pytest.mark.parametrize("window_s", [60, 20])
@pytest.mark.parametrize(("share", "level"), [(0.6, 12), (0.7, 110), (0.8, 12)])
def test_a_cover_over_most_of_the_view_is_an_event(share, level, window_s):
    frames = film(clock(45, 3), [crossing(2), crossing(36)], during(12, 32, cover(share, level)))
    linked = analyze(frames, window_s)
    assert events_of(linked) == [("camera_covered", 12, 32)]
    assert_visits(linked, (2, 8), (36, 42))


def test_what_a_cover_leaves_open_is_still_watched():
    linked = analyze(film(clock(40, 5), [crossing(20, 10)], during(10, 99, cover(0.6, 12))))
    assert events_of(linked) == [("camera_covered", 10, 40)]
    assert_visits(linked, (26, 30))


@pytest.mark.parametrize(("x", "stay_s"), [(120, 30), (60, 8)])
def test_a_caller_in_a_plain_coat_is_a_track_and_no_cover(x, stay_s):
    path = ((4, -90), (6, x), (6 + stay_s, x), (8 + stay_s, -90))
    linked = analyze(film(clock(20 + 2 * stay_s, 5), [Walker(path, height=520, foot=400)]))
    assert_visits(linked, (4, 8 + stay_s))
    assert not linked.events


def test_infrared_that_lights_only_the_near_half_is_no_cover():
    def infrared(image):
        image[: 2 * HEIGHT // 3] = 12
        return grey(image)

    linked = analyze(film(clock(35, 2), effect=during(10, 99, infrared)))
    assert events_of(linked) == [("infrared_switch", 10, 10)]
