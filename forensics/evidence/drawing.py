"""Draw tracks and the true time on a picture."""

import zlib
from dataclasses import dataclass

import cv2
import numpy as np
import pyarrow as pa

from forensics.records import Bools, Bytes, Doubles, Integers

COLORS = (
    (0, 215, 255),
    (255, 200, 0),
    (90, 240, 90),
    (255, 110, 255),
    (60, 140, 255),
    (255, 255, 255),
)
"""Blue, green, red."""
FONT = cv2.FONT_HERSHEY_SIMPLEX


@dataclass(frozen=True)
class DrawnTrack:
    label: str
    times_us: Integers
    places: Doubles
    """(n, 4) x, y, width and height in source pixels."""
    observed: Bools
    recording_ids: frozenset[str]

    @classmethod
    def of(cls, points: pa.Table, label: str) -> "DrawnTrack":
        return cls(
            label,
            np.maximum.accumulate(points["time_us"].to_numpy()),
            np.column_stack([points[name].to_numpy() for name in ("x", "y", "width", "height")]),
            np.array(points["observed"]),
            frozenset(points["recording_id"].unique().to_pylist()),
        )

    def draw(self, picture: Bytes, time_us: int, scale: float) -> None:
        """The path so far in bold, the rest thin, and the box, which is thin while hidden."""
        color = COLORS[zlib.crc32(self.label.encode()) % len(COLORS)]
        weight = max(1, round(len(picture) / 300))
        feet = np.round(self.places[:, :2] * scale).astype(np.int32)
        passed = int(np.searchsorted(self.times_us, time_us, "right"))
        cv2.polylines(picture, [feet], False, color, 1, cv2.LINE_AA)
        if passed:
            cv2.polylines(picture, [feet[:passed]], False, color, weight + 1, cv2.LINE_AA)
        if not self.times_us[0] <= time_us <= self.times_us[-1]:
            return
        x, y, width, height = (
            scale * np.interp(time_us, self.times_us, each) for each in self.places.T
        )
        corner, opposite = (
            (round(x - width / 2), round(y - height)),
            (round(x + width / 2), round(y)),
        )
        cv2.rectangle(
            picture, corner, opposite, color, weight + 1 if self.observed[passed - 1] else 1
        )
        label = self.label if self.observed[passed - 1] else f"{self.label} hidden"
        cv2.putText(
            picture,
            label,
            (corner[0], corner[1] - 4),
            FONT,
            0.3 + 0.1 * weight,
            color,
            1,
            cv2.LINE_AA,
        )


def with_caption(picture: Bytes, text: str) -> Bytes:
    """The picture with a strip below it, so that the caption hides nothing."""
    height = max(8, picture.shape[1] // 64) * 2
    strip = np.zeros((height, picture.shape[1], 3), np.uint8)
    cv2.putText(
        strip,
        text,
        (height // 3, height * 3 // 4),
        FONT,
        height / 44,
        (255, 255, 255),
        1,
        cv2.LINE_AA,
    )
    return np.vstack([picture, strip])
