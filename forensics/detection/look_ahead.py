"""The default detector: a gated, batched mixture that starts from a look-ahead background."""

from collections.abc import Iterator
from itertools import repeat

import cv2
import numpy as np

from forensics.detection.background import Background
from forensics.detection.foreground import Foreground
from forensics.detection.ghosts import same_texture
from forensics.detection.light import Light
from forensics.detection.outlines import SPECK, outlines_of, smallest_area, watched
from forensics.detection.pictures import CELL, Picture
from forensics.detection.shadows import cut_shadows
from forensics.detection.shots import Shot, find_shots
from forensics.records import Bytes, Doubles
from forensics.records.frames import Frames
from forensics.records.motion import Event, Nuisance
from forensics.settings import AnalysisSettings

SAMPLES = 21
BRIEF_SHOT_S = 8.0
"""In less time than this, passers-by do not clear the scene, so the context has a vote too."""
BATCH_S = 2.0
SHOWER_SPECKS = 20
"""Rain or snow: this many specks in a frame, and in the frames before it."""
LIGHT_STEP, LIGHT_STEP_S = 1.3, 3.0
"""A change of light is an event if it is by this factor within this time."""


class LookAheadDetector:
    """See `docs/tracking.md`."""

    def __init__(self, settings: AnalysisSettings) -> None:
        self.settings = settings
        self.events: list[Event] = []
        self.nuisance: list[Nuisance] = []

    def detect(self, window: Frames, context: Frames) -> Iterator[Foreground]:
        done = 0
        if len(window) and min(window.luma.shape[1:]) >= 2 * CELL:
            shots, self.events = find_shots(window, context)
            for shot in shots:
                if not shot.covered:
                    yield from repeat(Foreground(), shot.frames.start - done)
                    yield from self._detect_in(shot, window, context)
                    done = shot.frames.stop
        yield from repeat(Foreground(), len(window) - done)

    def _detect_in(self, shot: Shot, window: Frames, context: Frames) -> Iterator[Foreground]:
        shape = window.luma.shape[1:]
        whole = (0, 0, shape[1], shape[0])
        least_area = smallest_area(shape, self.settings.sensitivity)
        allowed = watched(self.settings.ignore, shape)
        background = self._learn(shot, window, context)
        times_s = window.times_s[shot.frames.start : shot.frames.stop]
        # The outermost leaves swing beyond the place that is always in motion.
        restless = np.asarray(cv2.dilate(background.mixture.restless, np.ones((21, 21), np.uint8)))
        gains = np.ones(len(times_s))
        due_s, usual_specks = -np.inf, 0.0
        for number, (index, time_s) in enumerate(zip(shot.frames, times_s.tolist(), strict=True)):
            if time_s >= due_s:
                batch = [Picture.of(window, shot.frames[at]) for at in _batch(times_s, time_s)]
                for _ in range(1 if number else 3):  # The median may be far from the first frame.
                    background.update(batch)
                due_s = time_s + BATCH_S
            picture, shift = background.steadier.steady(Picture.of(window, index))
            mask, evidence, top, light = background.differences(picture, background.gain)
            gains[number] = background.gain = light.gain
            self._note_patch(light, time_s)
            outlines, specks = [], 0
            if mask.size:
                if allowed is not None:
                    mask &= allowed[top : top + len(mask)]
                if shift != (0, 0):
                    _clear_rim(mask, top, shape[0], int(max(map(abs, shift))) + 2)
                outlines, specks = outlines_of(mask, least_area, top)
                if min(specks, 2 * usual_specks) >= SHOWER_SPECKS:
                    mask = np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, SPECK))
                    outlines, _ = outlines_of(mask, least_area, top)
                    self._set_aside("weather", time_s, whole)
                if cut_shadows(mask, evidence, outlines, top):
                    outlines, _ = outlines_of(mask, least_area, top)
                if light.uneven:
                    empty = background.mixture.background
                    outlines = [each for each in outlines if not same_texture(each, picture, empty)]
            usual_specks += (specks - usual_specks) / min(number + 1, 10)
            if shift != (0, 0):
                limit = np.array(shape[::-1], np.int32) - 1
                outlines = [
                    np.clip(each + np.rint(shift).astype(np.int32), 0, limit) for each in outlines
                ]
            yield Foreground(outlines, restless, fresh=number == 0)
        self.events += [
            Event("light_change", *span_s, np.array(whole, np.float32))
            for span_s in _light_steps(times_s, gains)
        ]

    def _learn(self, shot: Shot, window: Frames, context: Frames) -> Background:
        chosen = np.linspace(shot.frames[0], shot.frames[-1], SAMPLES).round().astype(int)
        samples = [Picture.of(window, index) for index in np.unique(chosen)]
        others = [Picture.of(context, index) for index in shot.context]
        start_s, end_s = window.times_s[[shot.frames[0], shot.frames[-1]]]
        if others and end_s - start_s < BRIEF_SHOT_S:
            nearest = np.argsort(np.abs(context.times_s[shot.context] - start_s), kind="stable")
            samples = samples[::7] + [others[index] for index in sorted(nearest[:8])]
        return Background(samples, others, self.settings.sensitivity)

    def _note_patch(self, light: Light, time_s: float) -> None:
        if light.uneven:
            patch = np.abs(light.field - light.gain) > 0.2 * light.gain
            if patch.mean() > 0.01:
                box = cv2.boundingRect(patch.astype(np.uint8))
                self._set_aside("light", time_s, tuple(CELL * side for side in box))

    def _set_aside(self, why: str, time_s: float, box: tuple[int, ...]) -> None:
        self.nuisance.append(Nuisance(why, time_s, time_s, np.array(box, np.float32)))


def _clear_rim(mask: Bytes, top: int, height: int, rim: int) -> None:
    """Forget the edge of a steadied picture, part of which the camera did not see."""
    mask[:, :rim] = mask[:, -rim:] = 0
    mask[: max(rim - top, 0)] = mask[max(height - rim - top, 0) :] = 0


def _batch(times_s: Doubles, start_s: float) -> list[int]:
    """Three frames that span the batch, so that their median holds only what lasts."""
    wanted_s = start_s + BATCH_S * np.array([-0.25, 0.5, 1.25])
    return [
        int(index) for index in np.minimum(np.searchsorted(times_s, wanted_s), len(times_s) - 1)
    ]


def _light_steps(times_s: Doubles, gains: Doubles) -> list[tuple[float, float]]:
    """The spans in which the light changed quickly."""
    levels = np.log(gains)
    earlier = np.searchsorted(times_s, times_s - LIGHT_STEP_S)
    steep = np.abs(levels - levels[earlier]) > np.log(LIGHT_STEP)
    spans_s = []
    for last in np.flatnonzero(steep & ~np.r_[False, steep[:-1]]):
        span = slice(earlier[last], last + 1)
        unchanged = np.flatnonzero(np.abs(levels[span] - levels[earlier[last]]) < 0.03)
        spans_s.append((float(times_s[span][unchanged[-1]]), float(times_s[last])))
    return spans_s
