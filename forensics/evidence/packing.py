"""Choose when each visit starts in a synopsis, so that visits get in each other's way least.

After Pritch, Rav-Acha and Peleg, "Nonchronological Video Synopsis and Indexing" (2008). We keep
only their collision cost, on a coarse grid, and drop no visit. In place of annealing, each visit in
turn takes the earliest of its cheapest starts.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import as_strided

from forensics.records import Bools, Floats

ROUNDS = 3


def pack(footprints: Sequence[Bools], length: int) -> list[int]:
    """The first frame of each. A footprint is (frames, cells), and has at most `length` frames."""
    taken = np.zeros((length, footprints[0].shape[1]), np.float32)
    starts: dict[int, int] = {}
    for _ in range(ROUNDS):
        before = dict(starts)
        for number, footprint in enumerate(footprints):
            if number in starts:
                taken[starts[number] :][: len(footprint)] -= footprint
            starts[number] = int(np.argmin(collisions(taken, footprint)))
            taken[starts[number] :][: len(footprint)] += footprint
        if starts == before:
            break
    return list(starts.values())


def collisions(taken: Floats, footprint: Bools) -> Floats:
    """For each start, the cells shared with others. Sums of small whole numbers, so exact."""
    used = footprint.any(axis=0)
    shared = taken[:, used] @ footprint[:, used].T.astype(np.float32)
    down, across = shared.strides
    shape = len(taken) - len(footprint) + 1, len(footprint)
    return np.asarray(as_strided(shared, shape, (down, down + across)).sum(axis=1))
