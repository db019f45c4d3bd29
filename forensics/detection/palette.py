"""The colours that each part of a restless scene has, by which to tell a coat from the leaves."""

from collections.abc import Sequence

import cv2
import numpy as np

from forensics.detection.pictures import Picture, ranked
from forensics.records import Bytes

NEARBY = np.ones((15, 15), np.uint8)
"""In chroma pixels: further than a leaf swings."""
TOLERANCE = 10
"""Levels of chroma, for noise and changes of light."""


class Palette:
    """The range of chroma that is found near each place in three samples out of four."""

    def __init__(self, samples: Sequence[Picture]) -> None:
        def usual(extreme: int, rank: int) -> Bytes:
            planes = zip(*(sample.chroma for sample in samples), strict=True)
            near = ([cv2.morphologyEx(one, extreme, NEARBY) for one in each] for each in planes)
            return np.stack([ranked(np.array(each, np.uint8), rank) for each in near])

        quarter = len(samples) // 4
        self._low = usual(cv2.MORPH_ERODE, len(samples) - 1 - quarter).astype(np.int16) - TOLERANCE
        self._high = usual(cv2.MORPH_DILATE, quarter).astype(np.int16) + TOLERANCE

    def foreign(self, picture: Picture) -> Bytes:
        """A mask that is 1 where the picture has a colour from outside the range."""
        u, v = (picture.chroma < self._low) | (picture.chroma > self._high)
        outside = np.asarray(u | v, np.uint8)
        size = picture.luma.shape[::-1]
        return np.asarray(cv2.resize(outside, size, interpolation=cv2.INTER_NEAREST), np.uint8)
