"""Judge what each chain is: a visit, a thing that lies still, or nuisance."""

from collections.abc import Sequence

import numpy as np

from forensics.records import Floats, Texts
from forensics.records.motion import Event, Track
from forensics.tracking.boxes import shared_areas
from forensics.tracking.chains import Chains
from forensics.tracking.table import SegmentTable

VISIT, STILL = "visit", "still"
BRIEFEST_S = 0.45
LEFT_S = 8.0
"""Something must lie this long to count as left, or as taken."""
HANDLING_S = 3.0
"""Whoever leaves or takes a thing is beside it within this time."""


def verdicts(table: SegmentTable, chains: Chains) -> Texts:
    """VISIT, STILL, or the kind of nuisance, for each chain."""
    span_s = chains.finishes.times_s - chains.starts.times_s
    large = chains.sizes > 0.15 * np.sqrt(table.size[0] * table.size[1])
    full_size = (chains.statures > 0.7) & (chains.masses > 0.5)
    sizeable = chains.sizes > 0.05 * np.sqrt(table.size[0] * table.size[1])
    solid = chains.fills > 0.3
    steady = chains.seen_s > 0.4 * span_s
    crosses = chains.starts.outside | chains.finishes.outside
    brief = chains.seen_s < np.where(large & solid & (chains.counts > 2), 0.25, BRIEFEST_S)
    # Small things must go further, since a flicker shifts them by much of their size.
    far = chains.travel > np.where(full_size | sizeable | crosses, 0.6, 1.5)
    far &= (chains.travel * chains.sizes > 0.02 * table.size[1]) & (steady | (chains.seen_s > 2))
    far &= (chains.masses > 0.25) | (chains.travel > 3) | sizeable | crosses
    # At a frame a second or less, one sighting may be all that there is of a visit.
    glimpsed = (chains.counts <= 2) & (chains.seen_s >= 0.9 * chains.counts) & sizeable & solid
    present = (large | (full_size & sizeable)) & solid & (chains.seen_s > 1.5) & steady
    tests = {
        "swaying": (chains.unrest > 0.5) & (chains.travel < 5) & ~large,
        "brief": brief,
        VISIT: far | glimpsed | present,
        STILL: (chains.seen_s > LEFT_S) & steady,
    }
    return np.select(list(tests.values()), list(tests), "flicker")


def handled(chains: Chains, still: Sequence[int], tracks: Sequence[Track]) -> list[list[Event]]:
    """For each still chain, its being left and being taken, as far as someone was seen there."""
    start_s = np.array([track.times_s[0] for track in tracks])
    end_s = np.array([track.times_s[-1] for track in tracks])

    def attended(time_s: float, box: Floats) -> bool:
        around = box + float(box[2:].max()) * np.array([-1, -1, 2, 2], np.float32)
        for index in np.flatnonzero(
            (start_s < time_s + HANDLING_S) & (end_s > time_s - HANDLING_S)
        ):
            near = np.abs(tracks[index].times_s - time_s) < HANDLING_S
            if shared_areas(tracks[index].boxes[near], around).any():
                return True
        return False

    found: list[list[Event]] = []
    for chain in still:
        first_s, last_s = float(chains.starts.times_s[chain]), float(chains.finishes.times_s[chain])
        first, last = chains.starts.boxes[chain], chains.finishes.boxes[chain]
        found.append([])
        if not chains.starts.open[chain] and attended(first_s, first):
            found[-1].append(Event("object_left", first_s, last_s, first))
        if not chains.finishes.open[chain] and attended(last_s, last):
            found[-1].append(Event("object_taken", last_s, last_s, last))
    return found
