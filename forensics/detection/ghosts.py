"""Decide what a lasting difference from the background is: an object, its ghost, or light.

An object has an edge all round it. So whichever picture has the stronger edge along the outline of
the difference holds the object, however long that object has been there.
"""

from collections.abc import Sequence
from enum import Enum, auto

import cv2
import numpy as np

from forensics.detection.outlines import Outline
from forensics.detection.pictures import Picture
from forensics.kernels import kernel
from forensics.records import Bytes

SAME_TEXTURE = 0.75
CLEAN_EDGE, SOFT_EDGE = 0.3, 0.5
"""The difference just outside an outline, as a share of the difference just inside."""
ALIKE = 7.0
"""Grey levels, on average."""


class Verdict(Enum):
    OBJECT = auto()
    GHOST = auto()
    """The background holds something that the picture does not."""
    LIGHT = auto()
    """The same surface lit differently, or something as soft as a cloud."""


def verdict(outline: Outline, picture: Picture, background: Picture) -> Verdict:
    """What the difference within the outline is."""
    new_edge, old_edge, likeness, spill = _measures(outline, picture, background)
    if likeness > SAME_TEXTURE or spill > SOFT_EDGE:
        return Verdict.LIGHT
    # Where the difference spills over, something else is covering the place, not baring it.
    bared = old_edge > 1.25 * new_edge and spill < CLEAN_EDGE
    return Verdict.GHOST if bared else Verdict.OBJECT


def same_texture(outline: Outline, picture: Picture, background: Picture) -> bool:
    """Whether the background's own pattern shows within the outline."""
    return _measures(outline, picture, background)[2] > SAME_TEXTURE


def _measures(
    outline: Outline, picture: Picture, background: Picture
) -> tuple[float, float, float, float]:
    (left, top, _, _), inside = _patch(outline)
    lumas, chromas = (picture.luma, background.luma), (picture.chroma, background.chroma)
    return _compare(inside, left, top, lumas, chromas)


def alike_within(outline: Outline, first: Picture, second: Picture) -> bool:
    """Whether two pictures show the same thing there."""
    (left, top, width, height), inside = _patch(outline)
    place = np.s_[top : top + height, left : left + width]
    return bool(cv2.mean(cv2.absdiff(first.luma[place], second.luma[place]), inside)[0] < ALIKE)


def _patch(outline: Outline) -> tuple[Sequence[int], Bytes]:
    box = left, top, width, height = cv2.boundingRect(outline)
    inside = np.zeros((height, width), np.uint8)
    cv2.drawContours(inside, [outline], 0, 1, cv2.FILLED, offset=(-left, -top))
    return box, inside


@kernel
def _compare(
    inside: Bytes, left: int, top: int, lumas: tuple[Bytes, Bytes], chromas: tuple[Bytes, Bytes]
) -> tuple[float, float, float, float]:
    """The step across the outline in each picture, the likeness of the texture, and the spill."""
    height, width = inside.shape
    rows, columns = lumas[0].shape
    edges = np.zeros(2)
    both = outside = 0.0
    inner = 1.0
    new = old = 200.0  # A few faint pixels must not pass for the same texture.
    for row in range(height):
        for column in range(width):
            if not inside[row, column]:
                continue
            y, x = top + row, left + column
            for side in range(4):
                down, across = (side == 0) - (side == 1), (side == 2) - (side == 3)
                within = 0 <= row + down < height and 0 <= column + across < width
                if within and inside[row + down, column + across]:
                    if side % 2 == 0:
                        seen = float(lumas[0][y, x]) - lumas[0][y + down, x + across]
                        known = float(lumas[1][y, x]) - lumas[1][y + down, x + across]
                        both += seen * known
                        new += seen * seen
                        old += known * known
                    continue
                out_y, out_x, in_y, in_x = y + 2 * down, x + 2 * across, y - down, x - across
                if min(out_y, out_x, in_y, in_x) < 0:
                    continue
                if max(out_y, in_y) >= rows or max(out_x, in_x) >= columns:
                    continue
                outside += abs(float(lumas[0][out_y, out_x]) - lumas[1][out_y, out_x])
                inner += max(abs(float(lumas[0][in_y, in_x]) - lumas[1][in_y, in_x]), 15.0)
                for which in range(2):
                    luma, chroma = lumas[which], chromas[which]
                    step = abs(float(luma[out_y, out_x]) - luma[in_y, in_x])
                    for plane in range(2):
                        outer = float(chroma[plane, out_y // 2, out_x // 2])
                        step += abs(outer - chroma[plane, in_y // 2, in_x // 2])
                    edges[which] += np.sqrt(step)
    return edges[0] ** 2, edges[1] ** 2, both / np.sqrt(new * old), outside / inner
