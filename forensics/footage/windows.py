"""Cut a camera's footage into windows, and choose the frames that show each one's empty scene.

Cuts lie on a grid of recorded time, so they depend neither on the number of workers nor on which
other footage has arrived.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from forensics.footage.dating import NAME_SLACK_US
from forensics.footage.views import same_view
from forensics.records import Integers
from forensics.records.footage import FrameIndex, Piece, Recording, Sample
from forensics.times import SECOND_US

MAX_GAP_US = 3 * SECOND_US
"""Files further apart than this are not one stretch of footage."""
SAMPLE_REACH_US = 15 * 60 * SECOND_US
SAMPLE_SPACINGS_US = (10 * SECOND_US, 4 * SECOND_US, 2 * SECOND_US)
SAMPLES_A_SIDE = 14
FEWEST_KEYFRAME_SAMPLES = 8
DECODED_SAMPLE_SPACING_US = 4 * SECOND_US

IndexOf = Callable[[Recording], FrameIndex]


def find_stretches(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """Runs of adjacent files that show one view. The recordings are one camera's, in time order."""
    stretches: list[list[Recording]] = []
    current: list[list[Recording]] = []
    for recording in recordings:
        current = [s for s in current if s[-1].end_us + MAX_GAP_US >= recording.start_us]
        fitting = [stretch for stretch in current if _continues(stretch[-1], recording)]
        if fitting:
            min(fitting, key=lambda s: abs(s[-1].end_us - recording.start_us)).append(recording)
        else:
            stretches.append([recording])
            current += stretches[-1:] if recording.is_dated else []
    return stretches


def _continues(last: Recording, following: Recording) -> bool:
    overlap_us = last.end_us - following.start_us
    return (
        following.is_dated
        and overlap_us <= min(NAME_SLACK_US, last.duration_us // 2, following.duration_us // 2)
        and (last.width, last.height) == (following.width, following.height)
        and same_view(last.last_view, following.first_view)
    )


def cut_windows(
    stretch: Sequence[Recording],
    index_of: IndexOf,
    window_us: int,
    is_taken: Callable[[Recording, int], bool],
) -> Iterator[tuple[int, list[Piece]]]:
    """Each window's recorded start and pieces, less the footage that `is_taken` at a media time."""
    pieces = [
        piece
        for recording, following in zip(stretch, [*stretch[1:], None], strict=True)
        for piece in _pieces(recording, following, index_of(recording), window_us, is_taken)
    ]
    for _, cell in groupby(pieces, key=lambda piece: piece.at_us // window_us):
        together = list(cell)
        start_us = together[0].at_us
        yield (
            start_us,
            [
                Piece(p.recording_id, p.from_us, p.to_us, p.at_us - start_us, p.pace)
                for p in together
            ],
        )


def _pieces(
    recording: Recording,
    following: Recording | None,
    index: FrameIndex,
    window_us: int,
    is_taken: Callable[[Recording, int], bool],
) -> Iterator[Piece]:
    """Pieces whose `at_us` is recorded time."""
    cuts_us = np.unique(np.r_[0, _keyframe_times(index)]).tolist()
    # The last piece must be long enough to give way to a next file that seems to start early.
    last_cut_us = max(0, recording.duration_us - 2 * NAME_SLACK_US)

    def cell(cut_us: int) -> int | None:
        return None if is_taken(recording, cut_us) else (recording.start_us + cut_us) // window_us

    cuts_us = [cut_us for cut_us in cuts_us if cut_us <= last_cut_us]
    firsts = [(key, next(group)) for key, group in groupby(cuts_us, cell)]
    ends_us = [*(from_us for _, from_us in firsts[1:]), recording.duration_us]
    for (key, from_us), to_us in zip(firsts, ends_us, strict=True):
        at_us = recording.start_us + from_us
        pace = min(1.0, (following.start_us - at_us) / (to_us - from_us)) if following else 1.0
        if key is not None:
            yield Piece(recording.recording_id, from_us, to_us, at_us, pace)


def _keyframe_times(index: FrameIndex) -> Integers:
    times_us = index.times_us[index.keyframes]
    return times_us[times_us >= 0]


class Sampler:
    """Chooses samples among recordings of one camera.

    They lie on a grid of their own, so that neighbouring windows want mostly the same ones and a
    worker can keep them. They may come from other stretches: a recorder that only saves motion
    leaves clips in which the empty scene is hardly seen.
    """

    def __init__(self, recordings: Sequence[Recording], index_of: IndexOf) -> None:
        self._recordings, self._index_of = recordings, index_of
        self._grids: dict[tuple[int, bool], Integers] = {}

    def around(self, start_us: int, end_us: int, like: Recording) -> list[Sample]:
        alike: dict[int, bool] = {}

        def is_alike(number: int) -> bool:
            other = self._recordings[number]
            if number not in alike:
                alike[number] = other is like or (
                    (other.width, other.height) == (like.width, like.height)
                    and same_view(other.first_view, like.first_view)
                )
            return alike[number]

        def nearest(grid: Integers, reach_us: int) -> list[list[int]]:
            edges_us = [start_us - reach_us, start_us, end_us, end_us + reach_us]
            low, before, after, high = np.searchsorted(grid[:, 0], edges_us)
            rows = [
                *grid[low:before][-SAMPLES_A_SIDE:].tolist(),
                *grid[after:high][:SAMPLES_A_SIDE].tolist(),
            ]
            return [row for row in rows if is_alike(row[1])]

        for spacing_us in SAMPLE_SPACINGS_US:
            rows = nearest(self._grid(spacing_us, keyframes_only=True), SAMPLE_REACH_US)
            if len(rows) >= SAMPLES_A_SIDE:
                break
        if len(rows) < FEWEST_KEYFRAME_SAMPLES:  # so there is little footage to decode for more
            every_frame = self._grid(DECODED_SAMPLE_SPACING_US, keyframes_only=False)
            rows = nearest(every_frame, SAMPLES_A_SIDE * DECODED_SAMPLE_SPACING_US) or rows
        return [
            Sample(self._recordings[number].recording_id, media_us, time_us - start_us)
            for time_us, number, media_us in rows
        ]

    def _grid(self, spacing_us: int, keyframes_only: bool) -> Integers:
        """(n, 3) recorded time, recording number and media time of the first frame in each cell."""
        if (spacing_us, keyframes_only) not in self._grids:
            blocks = []
            for number, recording in enumerate(self._recordings):
                index = self._index_of(recording)
                media_us = _keyframe_times(index) if keyframes_only else index.times_us
                media_us = media_us[media_us >= 0]
                numbers = np.full_like(media_us, number)
                block = np.column_stack([recording.start_us + media_us, numbers, media_us])
                blocks.append(_thinned(block, spacing_us))
            self._grids[spacing_us, keyframes_only] = _thinned(np.vstack(blocks), spacing_us)
        return self._grids[spacing_us, keyframes_only]


def _thinned(rows: Integers, spacing_us: int) -> Integers:
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    return rows[np.unique(rows[:, 0] // spacing_us, return_index=True)[1]]
