"""Draw one mover in one frame: a small patch with its soft shadow, cut where scenery hides it."""

from dataclasses import dataclass

import cv2
import numpy as np

from forensics.demo.backdrop import Backdrop
from forensics.demo.cars import CarPainter
from forensics.demo.lens import Lens
from forensics.demo.people import StrokePainter, bag, person
from forensics.demo.scene import HEIGHT, WIDTH, Scene
from forensics.demo.traffic import Mover

ZOOM = 2
"""Patches are drawn this much larger and shrunk, which is faster than anti-aliased drawing."""
SHADOW = 52
"""Of 255."""
SHADOW_LENGTH = 0.3
"""Of the height of what casts it."""


@dataclass(frozen=True)
class Sprite:
    region: tuple[slice, slice]
    color: cv2.typing.MatLike
    """Already multiplied by `body`."""
    body: cv2.typing.MatLike
    """How much of each pixel the mover covers, of 255."""
    cover: cv2.typing.MatLike
    """The same with its shadow."""

    def paste(self, picture: cv2.typing.MatLike) -> None:
        patch = picture[self.region]
        through = cv2.cvtColor(cv2.bitwise_not(self.cover), cv2.COLOR_GRAY2BGR)
        cv2.add(cv2.multiply(patch, through, scale=1 / 255), self.color, patch)


class Figure:
    """A mover with its pose in every frame worked out."""

    def __init__(self, mover: Mover, scene: Scene, backdrop: Backdrop) -> None:
        lens = Lens.of(scene.camera)
        self.mover = mover
        self._scenery_m = backdrop.range_m
        self._ranges_m = lens.range_m(mover.places)
        self._painter: CarPainter | StrokePainter
        if mover.kind == "car":
            self._painter = CarPainter(mover, lens, scene.light)
        else:
            strokes = bag(mover) if mover.kind == "bag" else person(mover)
            self._painter = StrokePainter(strokes, mover, lens)
        points = self._painter.points
        east, north, _ = scene.light.toward_sun
        fall = np.append(np.array([east, north]) * SHADOW_LENGTH / np.hypot(east, north), 1)
        pixels, depths_m = lens.project(points)
        shadows, _ = lens.project(points - points[..., 2:] * fall)
        self._margins = lens.focal_px * self._painter.margin_m / depths_m.min(axis=1)
        both = np.concatenate([pixels, shadows], axis=1)
        reach = self._margins[:, None] + 4
        corners = np.hstack([both.min(axis=1) - reach, both.max(axis=1) + reach])
        self._regions = np.clip(corners, 0, (WIDTH, HEIGHT) * 2).astype(int)
        origins = self._regions[:, None, :2]
        self._pixels = (pixels - origins) * ZOOM + (ZOOM - 1) / 2
        self._shadows = np.rint((shadows - origins) * 16).astype(np.int32)

    def range_m(self, frame: int) -> float:
        return float(self._ranges_m[frame - self.mover.first_frame])

    def sprite(self, frame: int) -> Sprite | None:
        """None while it is outside the picture."""
        step = frame - self.mover.first_frame
        left, top, right, bottom = self._regions[step].tolist()
        width, height = right - left, bottom - top
        if not width or not height:
            return None
        canvas = np.zeros((height * ZOOM, width * ZOOM, 4), np.uint8)
        self._painter.paint(step, canvas, self._pixels[step], ZOOM)
        patch = cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA)
        shadow = np.zeros((height, width), np.uint8)
        outline = cv2.convexHull(self._shadows[step])
        cv2.fillConvexPoly(shadow, outline, (SHADOW * (1 + (self.mover.kind == "car")),), shift=4)
        region = (slice(top, bottom), slice(left, right))
        scenery_m = self._scenery_m[region]
        hidden = scenery_m < self._ranges_m[step]
        softened = cv2.GaussianBlur(shadow, (7, 7), 0)
        if hidden.any():
            patch.view(np.uint32)[hidden] = 0
            softened[hidden] = 0
        body = cv2.extractChannel(patch, 3)
        cover = cv2.add(body, cv2.multiply(softened, cv2.bitwise_not(body), scale=1 / 255))
        return Sprite(region, cv2.cvtColor(patch, cv2.COLOR_BGRA2BGR), body, cover)
