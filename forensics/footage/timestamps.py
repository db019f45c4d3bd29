"""Turn the timestamps of a recording's packets into media time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forensics.records import Doubles, Integers
from forensics.times import SECOND_US

REORDERING_S = 2.0
"""B-frames step back in time by less than this, or by under sixteen frames."""
MPEG_WRAP_S = 2**33 / 90_000
MIN_HOLE_US = SECOND_US // 2
LAPSE_US = 4 * SECOND_US
"""A visit fits between two frames this far apart, however steadily they come."""


def usual_step_s(stamps_s: Doubles) -> float | None:
    """Seconds between frames, by the packets that have a timestamp."""
    known = np.flatnonzero(np.isfinite(stamps_s))
    steps = np.diff(np.sort(stamps_s[known])) / np.diff(known)
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else None


def repair(stamps_s: Doubles, step_s: float, format_name: str) -> tuple[Doubles, list[int]]:
    """A time for every packet, NaN ones too, and the packets at which the clock started afresh.

    A leap forward is kept, as time that was not recorded. A leap back cannot be true, so the
    footage is taken to go on without a pause.
    """
    numbers = np.arange(len(stamps_s))
    known = np.flatnonzero(np.isfinite(stamps_s))
    if not len(known):
        return np.asarray(numbers * step_s, np.float64), []
    slack_s = max(REORDERING_S, 16 * step_s)
    # A wild stamp in damaged data would otherwise be a leap forward that is never taken back.
    known = known[np.abs(stamps_s[known] - _running_median(stamps_s[known], 4)) <= slack_s]
    leaps_s = np.diff(stamps_s[known]) - np.diff(known) * step_s
    false = leaps_s < -slack_s
    if format_name in ("mpegts", "mpeg"):  # FFmpeg reads a leap back as a wrap of the counter
        false |= leaps_s > MPEG_WRAP_S / 2
    if format_name == "dhav":  # stamped with the wall clock, which goes forward in spring
        false |= np.abs(leaps_s - 3600) < REORDERING_S
    times_s = stamps_s[known] - np.r_[0, np.cumsum(leaps_s * false)]
    ahead_s = np.interp(numbers, known, times_s - known * step_s)
    return np.asarray(ahead_s + numbers * step_s, np.float64), known[1:][false].tolist()


def find_holes(times_us: Integers) -> Integers:
    """(holes, 2) spans in which frames are absent, as opposed to merely slow."""
    shown = np.sort(times_us)
    steps = np.diff(shown)
    if len(steps) < 2:
        return np.empty((0, 2), np.int64)
    around = np.median(sliding_window_view(np.pad(steps, 5, "reflect"), 5), axis=1)
    usual = np.maximum(around[: len(steps)], around[6:]).astype(np.int64)
    before = np.flatnonzero(steps - usual >= np.maximum(MIN_HOLE_US, 2 * usual))
    return np.column_stack([shown[before] + usual[before], shown[before + 1]])


def find_lapses(times_us: Integers) -> Integers:
    """(lapses, 2) the unseen time between the frames of a time-lapse."""
    shown = np.sort(times_us)
    before = np.flatnonzero(np.diff(shown) > LAPSE_US + SECOND_US)
    return np.column_stack([shown[before] + SECOND_US, shown[before + 1]])


def _running_median(values: Doubles, reach: int) -> Doubles:
    windows = sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)
    return np.asarray(np.median(windows, axis=1), np.float64)
