"""What a case remembers of its users' choices and of its models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forensics.records import Integers

FOREVER_US = 2**62


@dataclass(frozen=True)
class Correction:
    """How wrong a camera's clock was between two recorded times."""

    camera: str
    offset_us: int
    """Add this to recorded time, at `anchor_us`, to get true time."""
    anchor_us: int = 0
    drift: float = 0.0
    """How the offset grows, in seconds for each recorded second."""
    since_us: int = -FOREVER_US
    until_us: int = FOREVER_US


def corrected_us(recorded_us: Integers, corrections: Sequence[Correction]) -> Integers:
    """True times for one camera's dated footage, as the views' `corrected` gives them."""
    true_us = recorded_us
    for each in corrections:
        drift_us = np.floor((recorded_us - each.anchor_us) * each.drift).astype(np.int64)
        applies = (each.since_us <= recorded_us) & (recorded_us < each.until_us)
        true_us = np.where(applies, recorded_us + each.offset_us + drift_us, true_us)
    return true_us


@dataclass(frozen=True)
class Review:
    """A person's word on a track. It is tied to a place in the footage, to outlive re-analysis."""

    track_id: str
    camera: str
    verdict: str
    """confirmed, normal or open."""
    note: str
    sha256: str
    media_us: int
    x: float
    y: float
    reach: float
    """How far from (x, y) a track may be at that moment and still be the one meant."""
    score: float
    model: int
    cited_track: str
    cited_points: str
    """The track as it then was, as files of the case."""
