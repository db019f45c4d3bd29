"""A small summary of a frame, by which to tell whether the camera's view has changed."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from forensics.detection.pictures import BLACK, WHITE, Picture, halved
from forensics.records import Floats

BLOCKS, BLOCK = (4, 6), 9
"""The detail is compared in this many blocks down and across, each of this side."""
TEXTURED = 0.6
"""Grey levels of detail below which a block is blank."""


@dataclass(frozen=True)
class Look:
    detail: Floats
    """The shrunken picture without its shading."""
    contrast: Floats
    """The strength of the detail in each block."""
    brightness: float
    colorfulness: float
    """How far colours lie from the commonest one, since infrared may be tinted."""
    sharpness: float
    """Fine edges over coarse ones."""

    @classmethod
    def of(cls, picture: Picture) -> Self:
        half = halved(picture.luma)
        size = (BLOCKS[1] * BLOCK, BLOCKS[0] * BLOCK)
        small = cv2.resize(halved(half), size, interpolation=cv2.INTER_AREA).astype(np.float32)
        detail = small - cv2.blur(small, (5, 5))
        rows = picture.luma[::8]
        fine = cv2.norm(rows[:, 1:], rows[:, :-1], cv2.NORM_L2)
        coarse = cv2.norm(rows[:, 4:], rows[:, :-4], cv2.NORM_L2)
        color = sum(np.abs(plane - _quantile(plane, 0.5)) for plane in picture.chroma[:, ::8, ::8])
        return cls(
            detail,
            np.sqrt(_block_means(detail * detail)),
            max(_quantile(small[::2, ::2], 0.5) - BLACK, 0) + 8,
            _quantile(np.asarray(color), 0.7),
            fine / (coarse + 1),
        )

    @property
    def blind(self) -> bool:
        """Black or burnt out all over."""
        extreme = not 32 < self.brightness < WHITE - BLACK
        return extreme and float(self.contrast.max()) < 2 * TEXTURED

    def shares_view(self, other: Self) -> bool:
        """Whether a good part of the same things are in the same places, in whatever light."""
        textured = np.maximum(self.contrast, other.contrast) > 2 * TEXTURED
        product = self.contrast * other.contrast + TEXTURED**2 / 4
        agreeing = (_block_means(self.detail * other.detail) > 0.6 * product) & textured
        count = np.count_nonzero(textured)
        return count < textured.size / 2 or np.count_nonzero(agreeing) >= 0.25 * count

    def blank_beside(self, other: Self) -> bool:
        """Whether nearly all of the other's detail is gone."""
        textured = other.contrast > 2 * TEXTURED
        gone = (self.contrast < 0.25 * other.contrast) & textured
        count = np.count_nonzero(textured)
        return count >= textured.size / 2 and np.count_nonzero(gone) >= 0.8 * count

    def shifted_from(self, other: Self) -> bool:
        """Whether this is the other's scene, seen a little to one side."""
        shift, response = cv2.phaseCorrelate(other.detail, self.detail)
        return response > 0.3 and max(map(abs, shift)) > 0.7


def change(before: Look, after: Look) -> str | None:
    """The kind of event that would turn one look into the other, if it takes one."""
    if not after.shares_view(before):
        if after.blank_beside(before):
            return "camera_covered"
        return "uncovered" if before.blank_beside(after) else "camera_moved"
    colors = sorted([before.colorfulness, after.colorfulness])
    if colors[0] <= 1 and colors[1] >= 4:
        return "infrared_switch"
    if float(np.median(before.contrast)) > 2 * TEXTURED:
        if after.sharpness < 0.68 * before.sharpness:
            return "camera_defocused"
        if before.sharpness < 0.68 * after.sharpness:
            return "refocused"
    if not 0.5 < after.brightness / before.brightness < 2:
        return "light_change"
    return None


def _block_means(values: Floats) -> Floats:
    return np.asarray(cv2.resize(values, BLOCKS[::-1], interpolation=cv2.INTER_AREA))


def _quantile(values: np.ndarray, share: float) -> float:
    rank = int(share * values.size)
    return float(np.partition(values.ravel(), rank)[rank])
