"""Walkers that cross in a small picture, and a tracker's faulty account of them."""

import random

import numpy as np

from forensics.evaluation.boxes import TrackBoxes


def track_boxes(rows):
    """From rows of (frame, id, left, top, width, height)."""
    table = np.array(rows, float).reshape(-1, 6)
    return TrackBoxes(table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2:])


def perturbed(seed):
    """Truth, and tracks with jitter, gaps, changed ids, doubles and ghosts.

    Python promises the same `random()` sequence in every version, which keeps pinned scores valid.
    """
    source = random.Random(seed)

    def between(low, high):
        return low + (high - low) * source.random()

    truth, found = [], []
    jitter, loss = between(0, 8), between(0, 0.4)
    for walker in range(int(between(1, 12))):
        first, track = int(between(1, 60)), 1000 * walker
        x, y, across, down = between(0, 120), between(0, 80), between(-2, 2), between(-1, 1)
        width, height = between(15, 35), between(30, 70)
        for step in range(int(between(5, 60))):
            box = [x + across * step, y + down * step, width, height]
            truth.append([first + step, walker, *box])
            track += source.random() < 0.04
            for identity, chance in ((track, 1 - loss), (track + 500, 0.1)):
                if source.random() < chance:
                    seen = [value + between(-jitter, jitter) for value in box]
                    found.append([first + step, identity, *seen])
    found += [[frame, 99_999, 60, 40, 20, 50] for frame in range(1, int(between(1, 6)))]
    return track_boxes(truth), track_boxes(found)
