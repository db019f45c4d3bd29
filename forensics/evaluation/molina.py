"""The accuracy and continuity measures of Molina and others.

"Applying Fuzzy Logic in Video Surveillance Systems", Mathware & Soft Computing 12 (2005), section
2.2. The paper plots each measure along a trajectory; we give means and totals. It does not state
its test for a ghost or which point of a box is compared: here a box belongs to the true box that it
overlaps most, it is a ghost if it touches none, and positions are centres.
"""

from dataclasses import dataclass

import numpy as np

from forensics.evaluation.boxes import TrackBoxes, areas, ratios, shared_areas, shared_frames
from forensics.records import Integers


@dataclass(frozen=True)
class MolinaMeasures:
    """Means are over the true boxes that were found, and None where none was."""

    area_error_percent: float | None
    x_error_px: float | None
    y_error_px: float | None
    overlap_percent: float | None
    """The common area as a share of the larger box."""
    commutations: int
    """How often an object's track is another than when it was last found."""
    tracks_per_object: float | None
    """Above 1 where objects break into several tracks at once."""
    ghost_boxes: int


def measure_molina(truth: TrackBoxes, found: TrackBoxes) -> MolinaMeasures:
    true_rows, found_rows, claims = _couples(truth, found)
    ghost_boxes = len(found) - int(claims.sum())
    if not len(claims):
        return MolinaMeasures(None, None, None, None, 0, None, ghost_boxes)
    ideal, estimate = truth.boxes[true_rows], found.boxes[found_rows]
    ideal_far, estimate_far = (boxes[:, :2] + boxes[:, 2:] for boxes in (ideal, estimate))
    shared = np.minimum(ideal_far, estimate_far) - np.maximum(ideal[:, :2], estimate[:, :2])
    overlaps = shared.prod(axis=1) / np.maximum(areas(ideal), areas(estimate))
    shifts = (ideal[:, :2] + ideal_far - estimate[:, :2] - estimate_far) / 2
    x_error, y_error = np.abs(shifts).mean(axis=0).tolist()
    by_object = np.argsort(truth.identities[true_rows], kind="stable")
    objects, tracks = (
        truth.identities[true_rows[by_object]],
        found.identities[found_rows[by_object]],
    )
    return MolinaMeasures(
        area_error_percent=100 * float(np.abs(areas(estimate) / areas(ideal) - 1).mean()),
        x_error_px=x_error,
        y_error_px=y_error,
        overlap_percent=100 * float(overlaps.mean()),
        commutations=int(((np.diff(objects) == 0) & (np.diff(tracks) != 0)).sum()),
        tracks_per_object=float(claims.mean()),
        ghost_boxes=ghost_boxes,
    )


def _couples(truth: TrackBoxes, found: TrackBoxes) -> tuple[Integers, Integers, Integers]:
    """In time order: a true row, the found row that fits it best, and how many claimed it."""
    couples = []
    for rows, others in shared_frames(truth, found):
        ideal, estimates = truth.boxes[rows], found.boxes[others]
        larger = np.maximum(areas(ideal)[:, None], areas(estimates))
        overlaps = ratios(shared_areas(ideal, estimates), larger)
        overlaps *= np.arange(len(rows))[:, None] == overlaps.argmax(axis=0)
        claims = (overlaps > 0).sum(axis=1)
        couples.append(np.array([rows, others[overlaps.argmax(axis=1)], claims])[:, claims > 0])
    true_rows, found_rows, claims = np.hstack([np.zeros((3, 0), np.int64), *couples])
    return true_rows, found_rows, claims
