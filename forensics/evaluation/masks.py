"""The pixel measures of the CDnet benchmark.

Goyette and others, "changedetection.net: A New Change Detection Benchmark Dataset" (2012). Counts
are summed over a sequence before any ratio is taken. CDnet's truth has five grey levels; we also
leave unscored any other level between shadow and motion, as found on smoothed outlines.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from forensics.records import Bytes

SHADOW, MOVING = 50, 255
"""Truth up to `SHADOW` is background. Outside the region (85) and unknown (170) are not scored."""


@dataclass(frozen=True)
class MaskMeasures:
    """A ratio is None where it has nothing to divide by."""

    f_measure: float | None
    precision: float | None
    recall: float | None
    specificity: float | None
    false_positive_rate: float | None
    false_negative_rate: float | None
    percent_wrong: float | None
    frames: int


def measure_masks(pairs: Iterable[tuple[Bytes, Bytes]]) -> MaskMeasures:
    """Score (truth, mask) grey pictures. A mask is foreground above 127, and may be of any size."""
    hits = false_alarms = moving_pixels = still_pixels = frames = 0
    for truth, mask in pairs:
        found = cv2.resize(mask, truth.shape[::-1]) > 127
        moving, still = truth == MOVING, truth <= SHADOW
        hits += int(np.count_nonzero(found & moving))
        false_alarms += int(np.count_nonzero(found & still))
        moving_pixels += int(np.count_nonzero(moving))
        still_pixels += int(np.count_nonzero(still))
        frames += 1
    misses = moving_pixels - hits
    return MaskMeasures(
        f_measure=_ratio(2 * hits, 2 * hits + misses + false_alarms),
        precision=_ratio(hits, hits + false_alarms),
        recall=_ratio(hits, moving_pixels),
        specificity=_ratio(still_pixels - false_alarms, still_pixels),
        false_positive_rate=_ratio(false_alarms, still_pixels),
        false_negative_rate=_ratio(misses, moving_pixels),
        percent_wrong=_ratio(100 * (misses + false_alarms), moving_pixels + still_pixels),
        frames=frames,
    )


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
