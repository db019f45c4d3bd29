"""Decide what a lasting difference from the background is: an object, its ghost, or light.

An object has an edge all round it. So whichever picture has the stronger edge along the outline of
the difference holds the object, however long that object has been there.
"""

from enum import Enum, auto

import cv2
import numpy as np

from forensics.detection.outlines import Outline
from forensics.detection.pictures import Picture
from forensics.kernels import kernel
from forensics.records import Bytes


class Verdict(Enum):
    OBJECT = auto()
    GHOST = auto()
    """The background holds something that the picture does not."""
    LIGHT = auto()
    """The same surface, lit differently."""


def verdict(outline: Outline, picture: Picture, background: Picture) -> Verdict:
    """What the difference within the outline is."""
    left, top, width, height = cv2.boundingRect(outline)
    inside = np.zeros((height, width), np.uint8)
    cv2.drawContours(inside, [outline], 0, 1, cv2.FILLED, offset=(-left, -top))
    new_edge, old_edge, likeness = _compare(
        inside, left, top, (picture.luma, background.luma), (picture.chroma, background.chroma)
    )
    if likeness > 0.75:
        return Verdict.LIGHT
    return Verdict.GHOST if old_edge > 1.25 * new_edge else Verdict.OBJECT


@kernel
def _compare(
    inside: Bytes, left: int, top: int, lumas: tuple[Bytes, Bytes], chromas: tuple[Bytes, Bytes]
) -> tuple[float, float, float]:
    """The step across the outline in each picture, and the correlation of the texture within."""
    height, width = inside.shape
    rows, columns = lumas[0].shape
    edges = np.zeros(2)
    both = 0.0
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
                for which in range(2):
                    luma, chroma = lumas[which], chromas[which]
                    step = abs(float(luma[out_y, out_x]) - luma[in_y, in_x])
                    for plane in range(2):
                        outer = float(chroma[plane, out_y // 2, out_x // 2])
                        step += abs(outer - chroma[plane, in_y // 2, in_x // 2])
                    edges[which] += np.sqrt(step)
    return edges[0] ** 2, edges[1] ** 2, both / np.sqrt(new * old)
