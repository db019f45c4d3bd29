"""Make segments of blobs, once a tracker has said which blobs belong together."""

import numpy as np

from forensics.records import Doubles, Integers
from forensics.records.blobs import Blobs
from forensics.records.frames import Frames
from forensics.records.motion import Segment
from forensics.tracking.boxes import at_border
from forensics.tracking.thumbnails import PORTRAIT_S, thumbnail


def frame_interval_s(times_s: Doubles) -> float:
    """The usual time between frames."""
    return float(np.median(np.diff(times_s))) if len(times_s) > 1 else 0.1


def segments_of(window: Frames, blobs: Blobs, owners: Integers) -> list[Segment]:
    """One segment for each owner. Its blobs in one frame are pieces of one object."""
    if not len(owners):
        return []
    height, width = window.luma.shape[1:]
    frame_s = frame_interval_s(window.times_s)
    order = np.argsort(owners, kind="stable")
    owners, frames = owners[order], blobs.frames[order]
    sightings = np.flatnonzero(np.r_[True, (np.diff(owners) != 0) | (np.diff(frames) != 0)])
    low = np.minimum.reduceat(blobs.boxes[order, :2], sightings)
    high = np.maximum.reduceat(blobs.boxes[order, :2] + blobs.boxes[order, 2:], sightings)
    boxes = np.hstack([low, high - low])
    areas = np.add.reduceat(blobs.areas[order], sightings)
    fills = areas / (boxes[:, 2] * boxes[:, 3])
    clearness = areas * fills * np.where(at_border(boxes, (width, height)), 0.3, 1)
    frames = frames[sightings]
    # On average, half of the outermost pixel on each side is background.
    inner = (high - low > 3) & ~at_border(boxes, (width, height))[:, None]
    boxes += np.hstack([0.5 * inner, -1.0 * inner])
    cuts = {0, len(window), *blobs.fresh_frames.tolist()}

    segments = []
    starts = np.flatnonzero(np.r_[True, np.diff(owners[sightings]) != 0])
    pieces = np.split(order, sightings[starts[1:]])
    for start, stop, own in zip(starts, [*starts[1:], len(sightings)], pieces, strict=True):
        span = slice(start, stop)
        weights = blobs.areas[own] / blobs.areas[own].sum()
        histogram = np.einsum("i,ijk->jk", weights, blobs.histograms[own])
        best = start + int(clearness[span].argmax())
        worthy = (stop - start) * frame_s >= PORTRAIT_S or boxes[best, 3] > height / 10
        segments.append(
            Segment(
                times_s=window.times_s[frames[span]],
                boxes=boxes[span].copy(),
                fill=float(fills[span].mean()),
                appearance=histogram.round().astype(np.uint8).tobytes(),
                thumbnail=thumbnail(window, frames[best], boxes[best]) if worthy else b"",
                unrest=float((weights * blobs.unrest[own]).sum()),
                frame_s=frame_s,
                open_start=int(frames[start]) in cuts,
                open_end=int(frames[stop - 1]) + 1 in cuts,
            )
        )
    return segments
