"""Small pictures of objects."""

import cv2
import numpy as np

from forensics.records import Floats
from forensics.records.frames import Frames

PORTRAIT_S = 0.29
"""A briefer segment is a scrap, and gets no thumbnail unless it is large."""
LONGEST_SIDE = 96
MARGIN = 0.2
QUALITY, GLIMPSE_QUALITY = 75, 35
GLIMPSE_S = 1.0
"""A track nearly always has a longer segment to show, so a briefer one gets few bytes."""


def thumbnail(window: Frames, index: int, box: Floats, seen_s: float) -> bytes:
    """A JPEG of the box and a little of its surroundings. It is never enlarged."""
    margin = max(MARGIN * float(box[2:].max()), 6)
    # In chroma pixels, so that the planes stay in step.
    left, top = (max(int((edge - margin) / 2), 0) for edge in box[:2])
    right, bottom = (int((edge + margin) / 2) + 1 for edge in box[:2] + box[2:])
    luma = window.luma[index, 2 * top : 2 * bottom, 2 * left : 2 * right]
    chroma = window.chroma[index, :, top:bottom, left:right]
    planes = np.concatenate([luma.ravel(), chroma.ravel()]).reshape(-1, luma.shape[1])
    picture = cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420)
    scale = LONGEST_SIDE / max(luma.shape)
    if scale < 1:
        size = [max(1, round(side * scale)) for side in luma.shape[::-1]]
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    quality = QUALITY if seen_s >= GLIMPSE_S else GLIMPSE_QUALITY
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", picture, options)[1].tobytes()
