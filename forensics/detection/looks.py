"""A small summary of a frame, by which to tell whether the camera's view has changed."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from forensics.detection.pictures import BLACK, WHITE, Picture, halved
from forensics.records import Bools, Bytes, Floats

BLOCKS, BLOCK = (4, 6), 9
"""The detail is compared in this many blocks down and across, each of this side."""
BLURRED = 0.45
"""The share of its sharpness that a defocused picture keeps, at most."""
TEXTURED = 0.6
"""Grey levels of detail below which a block is blank."""
PARTLY_COVERED, PARTLY_UNCOVERED = "partly covered", "partly uncovered"


@dataclass(frozen=True)
class Look:
    detail: Floats
    """The shrunken picture without its shading."""
    contrast: Floats
    """The strength of the detail in each block."""
    crispness: Floats
    """Likewise for detail that is several times finer."""
    brightness: Floats
    """Of each block, from a little below black."""
    colorfulness: tuple[float, ...]
    """How far from the commonest colour 70%, 90% and 98% lie, since infrared may be tinted."""

    @classmethod
    def of(cls, picture: Picture) -> Self:
        half = halved(picture.luma)
        small = _shrunk(half)
        detail = small - cv2.blur(small, (5, 5))
        fine = _shrunk(np.asarray(2 * cv2.absdiff(half, cv2.blur(half, (3, 3))), np.uint8))
        u, v = (np.abs(plane - _quantile(plane, 0.5)) for plane in picture.chroma[:, ::6, ::6])
        return cls(
            detail,
            np.sqrt(_block_means(detail * detail)),
            _block_means(fine) + np.float32(0.1),
            np.maximum(_block_means(small) - BLACK, 0) + np.float32(8),
            tuple(_quantile(u + v, share) for share in (0.7, 0.9, 0.98)),
        )

    @property
    def blind(self) -> bool:
        """Black or burnt out all over."""
        extreme = not 32 < self.brightness.mean() < WHITE - BLACK
        return extreme and float(self.contrast.max()) < 2 * TEXTURED

    def agreement(self, other: Self) -> Bools:
        """The blocks that show the same things in the same places, in whatever light."""
        product = self.contrast * other.contrast + TEXTURED**2 / 4
        return np.asarray(_block_means(self.detail * other.detail) > 0.6 * product)

    def shares_view(self, other: Self, share: float = 0.25) -> bool:
        """Whether a good part of the picture agrees, or there is too little in it to tell."""
        textured = np.maximum(self.contrast, other.contrast) > 2 * TEXTURED
        count = np.count_nonzero(textured)
        agreeing = np.count_nonzero(self.agreement(other) & textured)
        return bool(count < textured.size / 2 or agreeing >= share * count)

    def blank_beside(self, other: Self) -> bool:
        """Whether nearly all of the other's detail is gone."""
        textured = other.contrast > 2 * TEXTURED
        gone = (self.contrast < 0.25 * other.contrast) & textured
        count = np.count_nonzero(textured)
        return bool(count >= textured.size / 2 and np.count_nonzero(gone) >= 0.8 * count)

    def half_blank_beside(self, other: Self) -> bool:
        """Whether about half of the other's detail is gone, or more, while the rest is as it was.

        A blank that reaches neither side of the picture is taken for someone close to the lens.
        """
        textured = other.contrast > 2 * TEXTURED
        faint = self.contrast < 0.25 * other.contrast
        count = np.count_nonzero(textured)
        if count < textured.size / 2 or np.count_nonzero(faint & textured) < 0.45 * count:
            return False
        agreeing = self.agreement(other)
        gone, kept = textured & faint & ~agreeing, textured & ~faint & agreeing
        return bool(gone.sum() >= 0.45 * count and kept.sum() >= 2 and gone[:, [0, -1]].any())

    def shifted_from(self, other: Self) -> bool:
        """Whether this is the other's scene, seen a little to one side."""
        (x, y), _ = cv2.phaseCorrelate(other.detail, self.detail)
        back = replace(self, detail=np.roll(self.detail, (-round(y), -round(x)), axis=(0, 1)))
        return back.shares_view(other) and not self.shares_view(other)


def change(before: Look, after: Look) -> str | None:
    """The kind of event that would turn one look into the other, if it takes one."""
    shared = after.shares_view(before)
    if not shared and after.blank_beside(before):
        return "camera_covered"
    if not shared and before.blank_beside(after):
        return "uncovered"
    duller, livelier = sorted([before.colorfulness, after.colorfulness])
    colorless = duller[1] <= 2 and duller[0] <= 1 and livelier[0] >= 4
    # Infrared may leave half the scene dark, but unlike a cover it leaves no colour in the rest.
    if not colorless or duller[2] > 3:
        if after.half_blank_beside(before):
            return PARTLY_COVERED
        if before.half_blank_beside(after):
            return PARTLY_UNCOVERED
    if colorless:
        return "infrared_switch"
    if not shared:
        return "camera_moved"

    # Only blocks that still show the scene are compared, and not someone in front of it.
    same = after.agreement(before)
    if not same.any():
        return None
    brightening = _quantile((after.brightness / before.brightness)[same], 0.5)
    if not 0.5 < brightening < 2:
        return "light_change"
    # Darkness brings grain, which would pass for sharpness.
    if 0.7 < brightening < 1.4 and same.mean() > 0.5:
        sharpening = _quantile((after.crispness / before.crispness)[same], 0.5) / brightening
        if not BLURRED < sharpening < 1 / BLURRED:
            return "camera_defocused" if sharpening < 1 else "refocused"
    return None


def _shrunk(half: Bytes) -> Floats:
    size = (BLOCKS[1] * BLOCK, BLOCKS[0] * BLOCK)
    # Whole ratios are several times faster to average than any other.
    doubled = cv2.resize(halved(half), (2 * size[0], 2 * size[1]))
    return halved(np.asarray(doubled)).astype(np.float32)


def _block_means(values: Floats) -> Floats:
    return np.asarray(cv2.resize(values, BLOCKS[::-1], interpolation=cv2.INTER_AREA))


def _quantile(values: np.ndarray, share: float) -> float:
    rank = int(share * values.size)
    return float(np.partition(values.ravel(), rank)[rank])
