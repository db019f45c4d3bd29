"""A small made-up scene, filmed straight into `Frames`."""

from dataclasses import dataclass

import cv2
import numpy as np

from forensics.records.frames import Frames

WIDTH, HEIGHT = 240, 136
RED, BLUE, YELLOW, DARK = (30, 30, 170), (170, 60, 20), (40, 220, 230), (30, 28, 28)


@dataclass(frozen=True)
class Walker:
    """A figure that passes through (seconds, x) waypoints."""

    waypoints: tuple
    coat: tuple = RED
    height: int = 40
    foot: int = 100

    def x(self, time_s):
        return float(np.interp(time_s, *zip(*self.waypoints, strict=True)))

    def draw(self, image, time_s):
        if self.waypoints[0][0] <= time_s <= self.waypoints[-1][0]:
            x, foot, tall = round(self.x(time_s)), self.foot, self.height
            for side in (-1, 1):
                stride = side * round(np.sin(9 * x / tall) * tall * 0.12)
                cv2.line(image, (x, foot - tall // 2), (x + stride, foot), DARK, max(2, tall // 10))
            body = (max(2, tall // 6), tall // 4)
            cv2.ellipse(image, (x, foot - tall * 5 // 8), body, 0, 0, 360, self.coat, -1)
            cv2.circle(image, (x, foot - tall * 11 // 12), max(1, tall // 12), (60, 80, 120), -1)


@dataclass(frozen=True)
class Thing:
    """A box that lies in one place for a span of time."""

    box: tuple
    span_s: tuple
    color: tuple = YELLOW

    def draw(self, image, time_s):
        if self.span_s[0] <= time_s <= self.span_s[1]:
            cv2.rectangle(image, self.box, self.color, -1)


def crossing(start_s, seconds=6, leftwards=False, **looks):
    ends = (WIDTH + 8, -8) if leftwards else (-8, WIDTH + 8)
    return Walker(((start_s, ends[0]), (start_s + seconds, ends[1])), **looks)


def ground(seed=0):
    """Mottled and gently coloured, larger than the picture so that the camera can move."""
    random = np.random.default_rng(seed)
    size = (2 * WIDTH, 2 * HEIGHT)
    shades = cv2.resize(random.normal(0, 14, (34, 60)), size, interpolation=cv2.INTER_NEAREST)
    tints = cv2.resize(random.normal(0, 14, (8, 14, 3)), size, interpolation=cv2.INTER_CUBIC)
    return np.clip(135 + shades[..., None] + tints, 0, 255).astype(np.uint8)


def film(times_s, actors=(), effect=None, aim=lambda time_s: (20, 20)):
    """`effect(image, time_s)` alters each picture, and `aim(time_s)` moves the camera."""
    times_s = np.asarray(times_s, float)
    scenery = ground()
    grain = (
        np.random.default_rng(1).normal(0, 2, (HEIGHT + 50, WIDTH + 50)).round().astype(np.int16)
    )
    luma = np.empty((len(times_s), HEIGHT, WIDTH), np.uint8)
    chroma = np.empty((len(times_s), 2, HEIGHT // 2, WIDTH // 2), np.uint8)
    for index, time_s in enumerate(times_s):
        left, top = aim(time_s)
        image = scenery[top : top + HEIGHT, left : left + WIDTH].copy()
        for actor in actors:
            actor.draw(image, time_s)
        planes = cv2.cvtColor(effect(image, time_s) if effect else image, cv2.COLOR_BGR2YUV_I420)
        down, across = index * 17 % 50, index * 29 % 47
        noise = grain[down : down + HEIGHT, across : across + WIDTH]
        luma[index] = cv2.add(planes[:HEIGHT], noise, dtype=cv2.CV_8U)
        chroma[index] = planes[HEIGHT:].reshape(chroma.shape[1:])
    return Frames(times_s, luma, chroma)


def clock(seconds, fps=10):
    return np.arange(round(seconds * fps)) / fps


def part(frames, which):
    return Frames(frames.times_s[which], frames.luma[which], frames.chroma[which])


NO_CONTEXT = film([])
