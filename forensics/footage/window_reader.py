"""Decode a window and its samples into frames at analysis size."""

import math
import threading
from collections import OrderedDict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

import cv2
import numpy as np

from forensics.footage.decoding import Decoder
from forensics.footage.shrinking import FrameBuffer, analysis_size
from forensics.footage.windows import IndexOf
from forensics.records.footage import FrameIndex, Piece, Recording, Sample, Span
from forensics.records.frames import Frames
from forensics.settings import AnalysisSettings
from forensics.times import SECOND_US

MAX_BATCH_FRAMES = 900
"""A window with more than this, for want of keyframes, is looked at in parts."""
SAMPLES_KEPT = 48
EARLIER_FRAMES_KEPT = 14
RATE_TOLERANCE = 0.9
"""Jitter must not halve the rate of footage that is just at the limit."""


class _Scratch(threading.local):
    """What a worker's thread keeps from one window to the next."""

    def __init__(self) -> None:
        self.buffer: FrameBuffer | None = None
        self.samples: OrderedDict[object, Frames] = OrderedDict()


_scratch = _Scratch()


class WindowReader:
    def __init__(
        self,
        pieces: Sequence[Piece],
        samples: Sequence[Sample],
        recordings: Mapping[str, Recording],
        index_of: IndexOf,
        settings: AnalysisSettings,
    ) -> None:
        self._pieces, self._samples, self._recordings = pieces, samples, recordings
        self._index = cache(lambda key: index_of(recordings[key]))
        self._step_us = RATE_TOLERANCE * SECOND_US / settings.max_fps
        first = next(iter(recordings.values()))
        self.size = analysis_size(first.width, first.height, settings.max_pixels)
        self._is_rough = first.width > 2 * self.size[0]
        self.losses: list[Span] = []
        """Spans of the window's timeline that gave no sound pictures."""
        self.suspects: list[str] = []
        """The recordings to blame if something fails now."""

    def batches(self) -> Iterator[tuple[Frames, Frames]]:
        """The window's frames, and the frames round them. Each is valid until the next comes."""
        cv2.setNumThreads(1)
        samples = list(self._sample_frames())
        earlier: deque[Frames] = deque(maxlen=EARLIER_FRAMES_KEPT)
        for frames in self._own_frames():
            context = FrameBuffer(len(samples) + len(earlier), self.size)
            for sample in sorted([*samples, *earlier], key=lambda each: each.times_s[0]):
                context.extend(sample)
            self.suspects = [piece.recording_id for piece in self._pieces]
            yield frames, context.take()
            for at in range(0, len(frames), MAX_BATCH_FRAMES // 9):
                earlier.append(Frames(frames.times_s[[at]], frames.luma[[at]], frames.chroma[[at]]))

    def _own_frames(self) -> Iterator[Frames]:
        if _scratch.buffer is None or _scratch.buffer.size != self.size:
            _scratch.buffer = FrameBuffer(MAX_BATCH_FRAMES, self.size)
        buffer, latest_us = _scratch.buffer, -math.inf
        buffer.take()
        for piece in self._pieces:
            with self._decoder(piece.recording_id) as decoder:
                turns = self._index(piece.recording_id).turns
                for media_us, frame in decoder.frames(piece.from_us, piece.to_us):
                    time_us = piece.timeline_us(media_us)
                    if time_us - latest_us >= self._step_us:
                        if buffer.count == buffer.capacity:
                            yield buffer.take()
                        buffer.add(time_us / SECOND_US, frame, turns)
                        latest_us = time_us
                self.losses += [
                    Span(
                        piece.timeline_us(loss.start_us),
                        piece.timeline_us(loss.end_us),
                        loss.status,
                    )
                    for loss in decoder.losses(piece.from_us, piece.to_us)
                ]
        if buffer.count:
            yield buffer.take()

    def _sample_frames(self) -> Iterator[Frames]:
        kept = _scratch.samples
        for recording_id, group in groupby(self._samples, lambda sample: sample.recording_id):
            recording = self._recordings[recording_id]
            keys = {
                s: (recording.sha256, recording.duration_us, s.media_us, self.size) for s in group
            }
            lacking = {sample.media_us: key for sample, key in keys.items() if key not in kept}
            if lacking:
                turns = self._index(recording_id).turns
                with self._decoder(recording_id) as decoder:
                    for media_us, frame in decoder.frames_at(sorted(lacking)):
                        single = FrameBuffer(1, self.size)
                        single.add(0, frame, turns)
                        kept[lacking[media_us]] = single.take()
            for sample, key in keys.items():
                if key in kept:
                    kept.move_to_end(key)
                    yield replace(kept[key], times_s=np.array([sample.at_us / SECOND_US]))
        while len(kept) > SAMPLES_KEPT:
            kept.popitem(last=False)

    def _decoder(self, recording_id: str) -> Decoder:
        self.suspects = [recording_id]
        index: FrameIndex = self._index(recording_id)
        return Decoder(self._recordings[recording_id], index, self._is_rough)
