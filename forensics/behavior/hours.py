"""How busy each hour of the day is, counting only the hours that were recorded."""

import numpy as np

from forensics.records import Doubles, Floats

LEAST_RECORDED_S = 600.0
"""An hour with less footage than this is unknown, not quiet."""


def learn_hours(hours: Floats, recorded_s_by_hour: Doubles) -> Doubles:
    """(2, 24): the tracks seen within an hour of each hour, and those that even traffic would give.

    Both are NaN for an hour that was not recorded, unless the hours on both sides were: leaving an
    incident's hour out of training must not make that hour unremarkable.
    """
    dated = hours[np.isfinite(hours)]
    recorded = recorded_s_by_hour >= LEAST_RECORDED_S
    seen = np.bincount(dated.astype(np.int64) % 24, minlength=24) * recorded
    seconds = recorded_s_by_hour * recorded
    both = np.array([seen, seen.sum() * seconds / max(seconds.sum(), 1.0)])
    known = recorded | (np.roll(recorded, 1) & np.roll(recorded, -1))
    return np.where(known, both + np.roll(both, 1, axis=1) + np.roll(both, -1, axis=1), np.nan)


def company_by_hour(table: Doubles, hours: Floats) -> tuple[Doubles, Doubles]:
    """For each track, the others seen around its hour and the number expected; NaN if unknown."""
    seen, expected = table[:, np.nan_to_num(hours).astype(np.int64) % 24]
    # One fewer for every track, learnt from or not, so that none is its own company.
    return np.where(np.isfinite(hours), np.maximum(seen - 1, 0), np.nan), expected
