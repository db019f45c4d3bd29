"""Chains of segments that are taken to be one object, described as the linker needs them."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter
from scipy.sparse import csr_array

from forensics.records import Bools, Doubles, Floats, Integers
from forensics.tracking.appearance import signatures
from forensics.tracking.boxes import areas, at_border, centres
from forensics.tracking.table import SegmentTable

PACE_S = 1.0
"""Velocity at an end is measured over this long."""
REST_S = 3.0
DOOR_GRID = 24
LARGE, SIZEABLE = 0.15, 0.05
"""An object's size as a share of the picture's."""


@dataclass(frozen=True)
class Ends:
    """The start, or the finish, of every chain."""

    rows: Integers
    times_s: Doubles
    boxes: Floats
    velocities: Doubles
    """Pixels a second, forwards in time."""
    measured_s: Doubles
    """The time over which the velocity was measured."""
    outside: Bools
    """Whether the object comes in, or goes out, over the border there."""
    doorway: Bools
    """Whether many others start or finish at the same place."""
    resting: Bools
    open: Bools
    """Whether it is only the looking that starts or stops there."""


class Chains:
    """Columns with one row for each chain. A chain is a list of the table's rows, in order."""

    def __init__(self, table: SegmentTable, members: list[list[int]]) -> None:
        self.members = members
        lengths = np.array([len(chain) for chain in members])
        rows = np.concatenate(members)
        heads = np.cumsum(lengths) - lengths

        def total(values: np.ndarray) -> np.ndarray:
            return np.add.reduceat(values[rows], heads)

        self.counts = total(table.counts)
        self.seen_s = total(table.seen_s)
        self.weights = total(table.weights)
        owners = np.repeat(np.arange(len(members)), lengths)
        self.statures, self.breadths = (
            _medians(values[rows], table.weights[rows], owners)
            for values in (table.statures, table.breadths)
        )
        self.masses = total(table.weights * table.masses) / self.weights
        self.fills = total(table.counts * table.fills) / self.counts
        self.unrest = total(table.counts * table.unrest) / self.counts
        self.scrappy = total((~table.scraps).astype(np.int64)) == 0
        """Whether it is made of nothing but scraps."""
        blends = csr_array((table.weights[rows], (owners, rows)), shape=(len(members), len(table)))
        self.signatures = signatures(table.histograms, blends)
        earlier, later = rows[:-1], rows[1:]
        faded = (np.diff(owners) == 0) & table.open_end[earlier] & table.open_start[later]
        gaps_s = faded * (table.start_s[later] - table.end_s[earlier])
        self.faded_s = np.bincount(owners[1:], gaps_s, len(members))
        """The time between its segments that it spent as part of the background."""

        points = table.points(rows)
        times_s, boxes = table.times_s[points], table.boxes[points]
        last = np.cumsum(self.counts) - 1
        first = last - self.counts + 1
        self.sizes = np.add.reduceat(np.sqrt(areas(boxes)), first) / self.counts
        """Pixels: the side of a square as large as the mean box."""
        self.shares = self.sizes / np.sqrt(table.size[0] * table.size[1])
        """The same, as a share of the picture's."""
        self.travel = np.maximum(*(_travel(boxes, first, axis) for axis in (0, 1))) / self.sizes
        """How far it ranged, in its own sizes."""

        # One rising axis for all chains lets one search find a moment in each.
        spans_s = times_s[last] - times_s[first] + 2 * REST_S + 1
        axis_s = times_s + np.repeat(np.cumsum(spans_s) - spans_s - times_s[first], self.counts)

        ahead = np.searchsorted(axis_s, axis_s + REST_S).clip(max=np.repeat(last, self.counts))
        middles = centres(boxes)
        strides = np.maximum(*np.abs(middles[ahead] - middles).T)
        self.pace = np.maximum.reduceat(strides, first) / self.sizes
        """The most that it moved within REST_S, in its own sizes."""

        # The ends of long paths mark doors, and the far end of a street.
        walked = (self.travel > 2) & (self.seen_s > 2)
        termini = np.r_[
            first[walked & ~table.open_start[rows[heads]]],
            last[walked & ~table.open_end[rows[heads + lengths - 1]]],
        ]
        visits = np.zeros((DOOR_GRID, DOOR_GRID))
        np.add.at(visits, _grid_cells(boxes[termini], table.size), 1)
        busy = uniform_filter(visits, 3, mode="constant") * 9 > max(4.5, 0.04 * len(termini))

        def ends(at: Integers, inwards: int, end_rows: Integers, is_open: Bools) -> Ends:
            def shift(span_s: float) -> tuple[Doubles, Doubles]:
                other = np.searchsorted(axis_s, axis_s[at] + inwards * span_s).clip(first, last)
                other = np.where(other == at, (at + inwards).clip(first, last), other)
                moved = (centres(boxes[other]) - centres(boxes[at])).astype(np.float64)
                return inwards * moved, np.abs(times_s[other] - times_s[at])

            moved, measured_s = shift(PACE_S)
            drift, rested_s = shift(REST_S)
            outwards = -inwards * moved * (centres(boxes[at]) / table.size - 0.5)
            return Ends(
                end_rows,
                times_s[at],
                boxes[at],
                moved / np.maximum(measured_s, 1e-3)[:, None],
                measured_s,
                at_border(boxes[at], table.size) & (outwards.sum(axis=1) > 0) & ~is_open[end_rows],
                busy[_grid_cells(boxes[at], table.size)] & ~is_open[end_rows],
                (np.linalg.norm(drift, axis=1) < 0.2 * self.sizes) & (rested_s > 0.6 * REST_S),
                is_open[end_rows],
            )

        self.starts = ends(first, 1, rows[heads], table.open_start)
        self.finishes = ends(last, -1, rows[heads + lengths - 1], table.open_end)

    def __len__(self) -> int:
        return len(self.members)


def _medians(values: np.ndarray, weights: np.ndarray, owners: Integers) -> Floats:
    """The weighted median for each owner, which half-hidden stretches do not drag down."""
    order = np.lexsort((values, owners))
    totals = np.bincount(owners, weights)
    below = np.cumsum(weights[order], dtype=np.float64)
    return values[order[np.searchsorted(below, np.cumsum(totals) - 0.4 * totals)]]


def _grid_cells(boxes: Floats, size: tuple[int, int]) -> tuple[Integers, Integers]:
    cells = (centres(boxes) / size * DOOR_GRID).astype(np.int64).clip(0, DOOR_GRID - 1)
    return cells[:, 0], cells[:, 1]


def _travel(boxes: Floats, first: Integers, axis: int) -> Floats:
    """The range of whichever edge moved less, since a box that only swells has not travelled."""
    near, far = (
        np.maximum.reduceat(edge, first) - np.minimum.reduceat(edge, first)
        for edge in (boxes[:, axis], boxes[:, axis] + boxes[:, axis + 2])
    )
    return np.asarray(0.8 * np.minimum(near, far) + 0.2 * np.maximum(near, far))
