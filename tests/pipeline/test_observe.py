"""From pictures to tracks and events: `observe` on each window, then `link` on them all."""

import cv2
import numpy as np
import pytest

from forensics.pipeline.observe import masks, observe
from forensics.records.frames import Frames
from forensics.records.motion import Observation
from forensics.settings import AnalysisSettings
from forensics.tracking.linker import link
from tests.detection.stage import (
    BLUE,
    DARK,
    HEIGHT,
    NO_CONTEXT,
    WIDTH,
    Thing,
    Walker,
    clock,
    crossing,
    film,
    part,
)

DEFAULTS = AnalysisSettings()


def analyze(frames, window_s=60, settings=DEFAULTS):
    times_s = frames.times_s
    sparse = np.zeros(len(times_s), bool)
    sparse[np.unique(times_s // min(10, times_s[-1] / 15), return_index=True)[1]] = True
    found = Observation([], [], [])
    for start_s in np.arange(0, times_s[-1], window_s):
        inside = (times_s >= start_s) & (times_s < start_s + window_s)
        near = (times_s > start_s - 150) & (times_s < start_s + window_s + 150)
        seen = observe(part(frames, inside), part(frames, sparse & near & ~inside), settings)
        found.segments.extend(seen.segments)
        found.events.extend(seen.events)
        found.nuisance.extend(seen.nuisance)
    return link(found, (WIDTH, HEIGHT))


def assert_visits(linked, *spans_s, within_s=0.6):
    found = [(track.times_s[0], track.times_s[-1]) for track in linked.tracks]
    assert len(found) == len(spans_s), found
    np.testing.assert_allclose(found, spans_s, atol=within_s)


def events_of(linked):
    return [
        (event.kind, round(event.start_time_s), round(event.end_time_s)) for event in linked.events
    ]


def during(start_s, end_s, alter):
    return lambda image, time_s: alter(image) if start_s <= time_s < end_s else image


def test_a_walker_is_tracked_and_described():
    walker = crossing(3, coat=BLUE)
    (track,) = analyze(film(clock(12), [walker])).tracks
    middle = len(track.times_s) // 2
    left, top, width, height = track.boxes[middle]
    assert left + width / 2 == pytest.approx(walker.x(track.times_s[middle]), abs=2)
    assert (top + height, height) == pytest.approx((walker.foot, walker.height), abs=5)
    assert (track.kind, track.upper_color, track.lower_color) == ("person", "blue", "black")
    assert (track.size, track.speed) == pytest.approx((1, 1), abs=0.15)
    assert cv2.imdecode(np.frombuffer(track.thumbnail, np.uint8), cv2.IMREAD_COLOR).shape[0] > 40


@pytest.mark.parametrize("fps", [1, 2, 5, 30])
def test_any_frame_rate_gives_the_same_visits(fps):
    linked = analyze(film(clock(20, fps), [crossing(2), crossing(11, leftwards=True, coat=BLUE)]))
    assert_visits(linked, (2, 8), (11, 17), within_s=0.3 + 1 / fps)


@pytest.mark.parametrize("window_s", [1, 5])
def test_window_seams_leave_no_trace(window_s):
    assert_visits(analyze(film(clock(20), [crossing(3, 12)]), window_s), (3, 15))


def test_missing_frames_are_bridged_and_marked():
    times_s = clock(12)
    (track,) = analyze(film(times_s[(times_s < 5) | (times_s > 6.5)], [crossing(3)])).tracks
    assert not track.observed[(track.times_s > 5) & (track.times_s < 6.5)].any()


def test_two_who_cross_keep_their_identities():
    linked = analyze(film(clock(12), [crossing(2), crossing(2, leftwards=True, coat=BLUE)]))
    ways = {track.upper_color: track.boxes[-1, 0] > track.boxes[0, 0] for track in linked.tracks}
    assert ways == {"red": True, "blue": False}
    assert_visits(linked, (2, 8), (2, 8))


def test_a_figure_cut_in_two_by_a_rail_is_one_track():
    linked = analyze(film(clock(12), [crossing(3), Thing((0, 76, WIDTH, 9), (0, 99), (150,) * 3)]))
    assert_visits(linked, (3, 9))
    assert np.median(linked.tracks[0].boxes[:, 3]) > 35


def test_someone_who_passes_behind_a_pillar_is_one_track():
    pillar = Thing((90, 0, 60, HEIGHT), (0, 99), (150,) * 3)
    assert_visits(analyze(film(clock(14), [crossing(2, 9), pillar])), (2, 11))


@pytest.mark.parametrize("wait_s", [100, 700])
def test_someone_who_stands_through_several_windows_is_one_track(wait_s):
    waiter = Walker(((20, -8), (24, 120), (24 + wait_s, 120), (28 + wait_s, WIDTH + 8)))
    linked = analyze(film(clock(50 + wait_s, fps=3), [waiter]))
    assert_visits(linked, (20, 28 + wait_s))
    assert not linked.events


def test_someone_there_from_the_start_leaves_no_ghost():
    linked = analyze(film(clock(12), [Walker(((0, 100), (8, 100), (11, WIDTH + 8)))]))
    assert_visits(linked, (0, 11))


def test_a_caller_who_fills_the_picture_is_a_track_and_no_event():
    caller = Walker(((4, -90), (6, 110), (10, 125), (14, 115), (16, 330)), height=520, foot=400)
    linked = analyze(film(clock(24), [caller]))
    assert_visits(linked, (4, 16))
    assert not linked.events


def test_a_bag_is_left_and_later_taken():
    owner = Walker(((2, -8), (5, 110), (7, 110), (10, WIDTH + 8)))
    thief = Walker(((80, WIDTH + 8), (83, 128), (85, 128), (88, -8)), coat=BLUE)
    passer = crossing(40, coat=DARK, foot=104)
    linked = analyze(film(clock(100, 5), [Thing((114, 90, 12, 11), (6, 84)), owner, thief, passer]))
    assert_visits(linked, (2, 10), (40, 46), (80, 88))
    left, taken = linked.events
    assert (left.kind, taken.kind) == ("object_left", "object_taken")
    assert (left.start_time_s, taken.end_time_s) == pytest.approx((7, 83), abs=1.5)
    np.testing.assert_allclose(left.box, (114, 90, 12, 11), atol=3)


def grey(image):
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


@pytest.mark.parametrize("window_s", [60, 12, 7])
@pytest.mark.parametrize(
    ("change", "event"),
    [
        ({"effect": during(12, 99, grey)}, ("infrared_switch", 12, 12)),
        ({"effect": during(12, 99, lambda image: image // 3)}, ("light_change", 12, 12)),
        ({"effect": during(12, 17, lambda image: image // 50 + 20)}, ("camera_covered", 12, 17)),
        (
            {"effect": during(12, 17, lambda image: cv2.GaussianBlur(image, (0, 0), 3))},
            ("camera_defocused", 12, 17),
        ),
        ({"aim": lambda time_s: (20, 20) if time_s < 12 else (70, 45)}, ("camera_moved", 12, 12)),
    ],
)
def test_a_change_of_scene_is_one_event_and_no_track(change, event, window_s):
    linked = analyze(film(clock(30, 5), [crossing(2), crossing(21)], **change), window_s)
    assert events_of(linked) == [event]
    assert_visits(linked, (2, 8), (21, 27))


def rain(image, time_s):
    for x, y in np.random.default_rng(round(10 * time_s)).integers(0, (WIDTH, HEIGHT), (90, 2)):
        cv2.line(image, (int(x), int(y)), (int(x) + 2, int(y) + 7), (235,) * 3, 1)
    return image


def digits(image, time_s):
    return cv2.putText(image, f"09:{int(time_s):02}", (4, 11), 0, 0.4, (255,) * 3, 2)


def insect(image, time_s):
    x, y = np.random.default_rng(round(10 * time_s)).integers(0, (WIDTH, HEIGHT)).tolist()
    return cv2.line(image, (x, y), (x + 25, y - 12), (255,) * 3, 3) if time_s % 3 < 0.25 else image


def beam(image, time_s):
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    glow = np.exp(-(((x - 80 * (time_s - 13)) / 60) ** 2) - ((y - 90) / 45) ** 2)
    return cv2.convertScaleAbs(image * (0.5 + 0.4 * glow[..., None]))


def leaves(image, time_s):
    for x, y, phase, shade in np.random.default_rng(0).uniform(0, 1, (70, 4)):
        sway = 4 * np.sin(2.3 * time_s + 6 * phase)
        cv2.circle(
            image,
            (round(150 + 70 * x + sway), round(5 + 35 * y)),
            3,
            (20, 50 + 110 * shade, 30),
            -1,
        )
    return image


@pytest.mark.parametrize(
    ("effect", "why"),
    [
        (rain, "weather"),
        (digits, "overlay"),
        (insect, "brief"),
        (beam, "light"),
        (leaves, "swaying"),
    ],
)
def test_nuisance_is_set_aside_and_kept(effect, why):
    linked = analyze(film(clock(20), [crossing(3)], effect))
    assert_visits(linked, (3, 9))
    assert why in {each.why for each in linked.nuisance}
    assert not linked.events


def test_a_shaking_camera_gives_only_the_visit():
    def aim(time_s):
        return np.random.default_rng(round(10 * time_s)).integers(18, 23, 2)

    assert_visits(analyze(film(clock(15), [crossing(3)], aim=aim)), (3, 9))


def test_nothing_is_seen_in_an_ignored_region():
    frames = film(clock(12), [crossing(3), crossing(2, foot=45)])
    settings = AnalysisSettings(ignore=(((0, 0), (1, 0), (1, 0.38), (0, 0.38)),))
    assert_visits(analyze(frames, settings=settings), (3, 9))


def test_sensitivity_decides_whether_a_faint_figure_is_seen():
    plain, walked = film(clock(12)), film(clock(12), [crossing(3)])
    faint = np.where(walked.luma != plain.luma, plain.luma + 9, plain.luma)
    frames = Frames(plain.times_s, faint, plain.chroma)
    assert not analyze(frames).tracks
    assert_visits(analyze(frames, settings=AnalysisSettings(sensitivity=2)), (3, 9))


def test_a_single_frame_is_judged_against_its_context():
    frames = film(clock(30, 1), [crossing(12)])
    (mask,) = masks(part(frames, [15]), part(frames, [0, 4, 8, 22, 26]), DEFAULTS)
    assert cv2.boundingRect(mask) == pytest.approx((113, 60, 14, 42), abs=4)
    assert not observe(part(frames, [15]), NO_CONTEXT, DEFAULTS).segments


def test_the_frames_are_neither_changed_nor_kept():
    frames = film(clock(8), [crossing(1)])
    before = frames.luma.copy(), frames.chroma.copy()
    segment = observe(frames, NO_CONTEXT, DEFAULTS).segments[0]
    assert np.array_equal(frames.luma, before[0])
    assert np.array_equal(frames.chroma, before[1])
    assert not np.shares_memory(segment.times_s, frames.times_s)


def test_a_slight_turn_of_the_camera_is_an_event_and_no_flood():
    def turn(image, time_s):
        matrix = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 2.5 * (time_s >= 12), 1)
        vivid = cv2.addWeighted(image, 2, image, 0, -135)
        return cv2.warpAffine(vivid, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)

    linked = analyze(film(clock(30, 5), [crossing(2), crossing(21)], turn))
    assert events_of(linked) == [("camera_moved", 12, 12)]
    assert_visits(linked, (2, 8), (21, 27))


def test_a_pan_is_one_event_and_one_track_of_the_whole_picture():
    linked = analyze(
        film(clock(30, 5), aim=lambda time_s: (round(20 * np.clip(time_s - 10, 0, 8)), 20))
    )
    assert events_of(linked) == [("camera_moved", 10, 18)]
    assert_visits(linked, (10, 18))
    assert np.median(linked.tracks[0].boxes[:, 2]) > 0.9 * WIDTH
