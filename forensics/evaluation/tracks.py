"""HOTA, MOTA and IDF1, the measures of the MOTChallenge.

HOTA is from Luiten and others, "HOTA: A Higher Order Metric for Evaluating Multi-Object Tracking"
(2021); MOTA from Bernardin and Stiefelhagen, "Evaluating Multiple Object Tracking Performance: The
CLEAR MOT Metrics" (2008); IDF1 from Ristani and others, "Performance Measures and a Data Set for
Multi-Target, Multi-Camera Tracking" (2016). Where a paper leaves a choice we follow TrackEval. That
includes its one departure from HOTA's paper: boxes are paired once, not once for each threshold.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from forensics.evaluation.boxes import TrackBoxes, areas, ratios, shared_areas, shared_frames
from forensics.records import Doubles, Integers

MATCH_OVERLAP = 0.5
HOTA_OVERLAPS = np.arange(1, 20) / 20
ROUNDING = float(np.finfo(float).eps)
KEEP_PARTNER = 1000.0
"""A bonus that no sum of overlaps in one frame outweighs."""


@dataclass(frozen=True)
class TrackMeasures:
    """Scores are percentages."""

    hota: float
    detection_accuracy: float
    association_accuracy: float
    mota: float
    idf1: float
    switches: int
    missed_boxes: int
    false_boxes: int
    tracks: int
    true_tracks: int


@dataclass(frozen=True)
class _Frame:
    objects: Integers
    tracks: Integers
    overlaps: Doubles
    """(objects, tracks) intersection over union."""


def measure_tracks(truth: TrackBoxes, found: TrackBoxes) -> TrackMeasures:
    (objects, object_lengths), (tracks, track_lengths) = truth.numbered(), found.numbered()
    frames = [
        _Frame(objects[rows], tracks[others], _overlaps(truth.boxes[rows], found.boxes[others]))
        for rows, others in shared_frames(truth, found)
    ]
    box_count = len(truth) + len(found)
    detection, association = _hota_parts(frames, object_lengths, track_lengths)
    matches, switches = _clear_counts(frames)
    false_boxes = len(found) - matches
    return TrackMeasures(
        hota=100 * float(np.sqrt(detection * association).mean()),
        detection_accuracy=100 * float(detection.mean()),
        association_accuracy=100 * float(association.mean()),
        mota=100 * (matches - false_boxes - switches) / len(truth) if len(truth) else 0.0,
        idf1=100 * 2 * _identified_boxes(frames) / max(box_count, 1),
        switches=switches,
        missed_boxes=len(truth) - matches,
        false_boxes=false_boxes,
        tracks=len(track_lengths),
        true_tracks=len(object_lengths),
    )


def _overlaps(first: Doubles, second: Doubles) -> Doubles:
    shared = shared_areas(first, second)
    return ratios(shared, areas(first)[:, None] + areas(second) - shared)


def _hota_parts(
    frames: list[_Frame], object_lengths: Integers, track_lengths: Integers
) -> tuple[Doubles, Doubles]:
    """Detection and association accuracy at each of `HOTA_OVERLAPS`."""
    detection, association = np.zeros((2, len(HOTA_OVERLAPS)))
    if not frames:
        return detection, association
    together = np.zeros((len(object_lengths), len(track_lengths)))
    for frame in frames:
        claims = frame.overlaps.sum(axis=0) + frame.overlaps.sum(axis=1)[:, None] - frame.overlaps
        together[np.ix_(frame.objects, frame.tracks)] += ratios(frame.overlaps, claims)
    alignment = together / (object_lengths[:, None] + track_lengths - together)

    paired = []
    for frame in frames:
        worth = alignment[np.ix_(frame.objects, frame.tracks)] * frame.overlaps
        rows, columns = linear_sum_assignment(worth, maximize=True)
        paired.append((frame.objects[rows], frame.tracks[columns], frame.overlaps[rows, columns]))
    objects, tracks, overlaps = map(np.concatenate, zip(*paired, strict=True))

    box_count = object_lengths.sum() + track_lengths.sum()
    for level, least in enumerate(HOTA_OVERLAPS):
        matched = overlaps >= least - ROUNDING
        pairs, hits = np.unique([objects[matched], tracks[matched]], axis=1, return_counts=True)
        agreement = hits / (object_lengths[pairs[0]] + track_lengths[pairs[1]] - hits)
        detection[level] = hits.sum() / (box_count - hits.sum())
        association[level] = hits @ agreement / max(hits.sum(), 1)
    return detection, association


def _clear_counts(frames: list[_Frame]) -> tuple[int, int]:
    """Matched boxes and identity switches. A pair of the frame before is kept while it overlaps."""
    matches = switches = 0
    previous: dict[int, int] = {}
    latest: dict[int, int] = {}
    for frame in frames:
        partners = np.array([previous.get(each, -1) for each in frame.objects.tolist()])
        close = frame.overlaps >= MATCH_OVERLAP - ROUNDING
        worth = close * (frame.overlaps + KEEP_PARTNER * (partners[:, None] == frame.tracks))
        previous = {
            int(frame.objects[row]): int(frame.tracks[column])
            for row, column in zip(*linear_sum_assignment(worth, maximize=True), strict=True)
            if close[row, column]
        }
        matches += len(previous)
        switches += sum(latest.get(each, track) != track for each, track in previous.items())
        latest |= previous
    return matches, switches


def _identified_boxes(frames: list[_Frame]) -> int:
    """The most boxes that match when each object keeps one track for good."""
    hits: defaultdict[tuple[int, int], int] = defaultdict(int)
    for frame in frames:
        for row, column in np.argwhere(frame.overlaps >= MATCH_OVERLAP):
            hits[frame.objects[row], frame.tracks[column]] += 1
    if not hits:
        return 0
    pairs = np.array(list(hits))
    table = np.zeros(pairs.max(axis=0) + 1)
    table[pairs[:, 0], pairs[:, 1]] = list(hits.values())
    return int(table[linear_sum_assignment(table, maximize=True)].sum())
