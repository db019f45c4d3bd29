"""Decoded footage, as the detectors see it."""

from dataclasses import dataclass

from forensics.records import Bytes, Doubles


@dataclass(frozen=True)
class Frames:
    """Upright pictures with square pixels at analysis size, as limited-range YUV 4:2:0."""

    times_s: Doubles
    """(n,) rising, not evenly: the rate may vary and damaged frames are left out."""
    luma: Bytes
    """(n, height, width), both even."""
    chroma: Bytes
    """(n, 2, height / 2, width / 2): U, then V."""

    def __len__(self) -> int:
        return len(self.times_s)
