"""Compose a camera's frames: the backdrop, the movers, the burnt-in caption and sensor noise."""

from collections.abc import Iterator

import cv2
import numpy as np

from forensics.demo.backdrop import render_backdrop
from forensics.demo.scene import FPS, HEIGHT, WIDTH, Scene
from forensics.demo.sprites import Figure, Sprite
from forensics.demo.textures import lettering
from forensics.demo.traffic import plan_traffic

NOISE_LEVELS = 1.5
CAPTION_PX = 13


class Film:
    """One camera's footage. A frame depends on its number alone, not on those drawn before."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._backdrop = render_backdrop(scene)
        self._movers = plan_traffic(scene)
        random = np.random.default_rng(scene.seed)
        # Each frame takes its noise from another place in one long strip.
        self._noise = np.rint(random.normal(0, NOISE_LEVELS, 2 * HEIGHT * WIDTH)).astype(np.int8)
        self._noise_starts = random.integers(HEIGHT * WIDTH, size=scene.frame_count)

    def frames(self, numbers: range) -> Iterator[cv2.typing.MatLike]:
        """Pictures in planar YUV 4:2:0."""
        scene = self._scene
        picture = self._backdrop.picture.copy()
        empty = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
        title = _caption(scene.title, at_right=False)
        figures = [
            Figure(mover, scene, self._backdrop)
            for mover in self._movers
            if mover.frames.start < numbers.stop and numbers.start < mover.frames.stop
        ]
        clock = None
        for number in numbers:
            if clock is None or number % FPS < numbers.step:
                clock = _caption(f"{scene.time_of(number):%Y-%m-%d %H:%M:%S}", at_right=True)
            present = [figure for figure in figures if number in figure.mover.frames]
            present.sort(key=lambda figure: -figure.range_m(number))
            sprites = [sprite for figure in present if (sprite := figure.sprite(number))]
            sprites += [title, clock]
            for sprite in sprites:
                sprite.paste(picture)
            planes = empty.copy()
            for sprite in sprites:
                _convert(picture, sprite.region, planes)
            for sprite in sprites:
                picture[sprite.region] = self._backdrop.picture[sprite.region]
            noise = self._noise[self._noise_starts[number] :][: HEIGHT * WIDTH]
            # Video levels lie between 16 and 235, so the sum cannot wrap round.
            planes[:HEIGHT] += noise.view(np.uint8).reshape(HEIGHT, WIDTH)
            yield planes


def _convert(
    picture: cv2.typing.MatLike, region: tuple[slice, slice], planes: cv2.typing.MatLike
) -> None:
    """Bring one region of the YUV planes up to date, which costs far less than the whole frame."""
    (top, bottom), (left, right) = ((span.start // 2, (span.stop + 1) // 2) for span in region)
    whole = np.s_[top * 2 : bottom * 2, left * 2 : right * 2]
    patch = cv2.cvtColor(picture[whole], cv2.COLOR_BGR2YUV_I420)
    rows = (bottom - top) * 2
    planes[whole] = patch[:rows]
    chroma = planes[HEIGHT:].reshape(2, HEIGHT // 2, WIDTH // 2)
    chroma[:, top:bottom, left:right] = patch[rows:].reshape(2, bottom - top, right - left)


def _caption(text: str, at_right: bool) -> Sprite:
    """White text with a dark rim, in a top corner. A fixed pitch keeps the clock from shifting."""
    height, pitch = CAPTION_PX * 3 // 2, CAPTION_PX * 3 // 4
    ink = np.zeros((height, pitch * (len(text) + 2)), np.uint8)
    for place, letter in enumerate(text, start=1):
        glyph = lettering(letter, CAPTION_PX)
        left = place * pitch + (pitch - glyph.shape[1]) // 2
        cell = ink[:, left : left + glyph.shape[1]]
        np.maximum(cell, glyph, out=cell)
    rim = cv2.dilate(ink, np.ones((3, 3), np.uint8))
    left = WIDTH - ink.shape[1] if at_right else 0
    region = (slice(4, 4 + height), slice(left, left + ink.shape[1]))
    return Sprite(region, cv2.cvtColor(ink, cv2.COLOR_GRAY2BGR), ink, rim)
