"""The everyday name of each colour."""

from functools import cache

import cv2
import numpy as np

from forensics.records import Bytes
from forensics.records.blobs import COLOR_NAMES


@cache
def color_name_table() -> Bytes:
    """Indices into COLOR_NAMES, looked up by [Y // 8, U // 4, V // 4]."""
    y, u, v = np.meshgrid(
        np.arange(4, 256, 8), np.arange(2, 256, 4), np.arange(2, 256, 4), indexing="ij"
    )
    pairs = np.stack([y, u, y, v], axis=-1).astype(np.uint8).reshape(32, -1, 2)
    colors = cv2.cvtColor(pairs, cv2.COLOR_YUV2BGR_YUY2)[:, ::2]
    hue, saturation, value = np.moveaxis(cv2.cvtColor(colors, cv2.COLOR_BGR2HSV), -1, 0)
    degrees = 2 * hue.astype(np.int32)
    plain = (saturation < 56) | (saturation.astype(np.int32) * value < 26 * 255)
    reddish = (degrees < 14) | (degrees >= 335)
    rules = [
        ("black", plain & (value < 70)),
        ("white", plain & (value > 190)),
        ("grey", plain),
        ("pink", reddish & (saturation < 120) & (value > 170)),
        ("red", reddish),
        ("brown", (degrees < 50) & (value < 165)),
        ("orange", degrees < 40),
        ("yellow", degrees < 70),
        ("green", degrees < 175),
        ("blue", degrees < 260),
        ("pink", (degrees >= 300) & (value > 170)),
    ]
    names = np.select(
        [test for _, test in rules],
        [COLOR_NAMES.index(name) for name, _ in rules],
        COLOR_NAMES.index("purple"),
    )
    return names.astype(np.uint8).reshape(y.shape)
