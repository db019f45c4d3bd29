"""Cut a visit out of its footage, frame by frame, and lay it on another picture."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from forensics.evidence.drawing import Box, DrawnTrack, clipped
from forensics.evidence.empty_scenes import jpeg
from forensics.evidence.playback import Size, pictures_at
from forensics.evidence.sources import Source
from forensics.records import Bytes, Doubles, Floats, Integers
from forensics.times import SECOND_US

STEP_US = SECOND_US // 10
LONGEST_VISIT_US = 20 * SECOND_US
STANDING_BELOW = 0.1
"""In its own heights a second."""
STANDING_HASTE = 6
MARGIN = 0.15
DIFFERS_FROM, DIFFERS_FULLY = 10, 30
"""Grey levels."""


@dataclass(frozen=True)
class Cutout:
    source: Source
    time_us: int
    box: Box
    jpeg: bytes

    def layers(self, scene: Bytes) -> tuple[Bytes, Floats, Floats]:
        """Its pixels, a soft edge for the whole box, and a matte of what differs from the scene."""
        left, top, right, bottom = self.box
        pixels = np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR))
        edge = np.outer(_ramp(bottom - top), _ramp(right - left)).astype(np.float32)
        blue, green, red = cv2.split(cv2.absdiff(pixels, scene[top:bottom, left:right]))
        difference = cv2.blur(cv2.max(cv2.max(blue, green), red), (3, 3)).astype(np.float32)
        matte = np.clip((difference - DIFFERS_FROM) / (DIFFERS_FULLY - DIFFERS_FROM), 0, 1)
        return pixels, edge, np.asarray(matte * edge, np.float32)

    def lay(self, picture: Bytes, pixels: Bytes, weight: Floats) -> None:
        left, top, right, bottom = self.box
        below = picture[top:bottom, left:right]
        below[:] = cv2.blendLinear(pixels, below, weight, 1 - weight)


def cut_out(
    tracks: Sequence[DrawnTrack], sources: Mapping[str, Source], size: Size
) -> list[list[Cutout]]:
    """For each track, a cutout for each frame of its replay. Each file is read through once."""
    wanted: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, track in enumerate(tracks):
        remaining_us = replay_times_us(track)
        own = (sources[key] for key in track.recording_ids & sources.keys())
        for source in sorted(own, key=lambda each: each.recording.start_us):
            frames_us, is_past = source.frame_times_us, remaining_us >= source.row["end_us"]
            inside_us = remaining_us[~is_past & (remaining_us >= source.recording.start_us)]
            shown = np.maximum(0, np.searchsorted(frames_us, inside_us + 2, "right") - 1)
            for time_us in frames_us[shown].tolist():
                wanted[source.row["recording_id"]][time_us].append(number)
            remaining_us = remaining_us[is_past]
    cutouts: list[list[Cutout]] = [[] for _ in tracks]
    for key, numbers in wanted.items():
        source = sources[key]
        scale = np.divide(size, (source.row["width"], source.row["height"]))
        for time_us, picture in pictures_at(source, sorted(numbers), size):
            for number in numbers[time_us]:
                box = clipped(tracks[number].box(time_us, scale, MARGIN), size)
                if (pixels := picture[box[1] : box[3], box[0] : box[2]]).size:
                    cutouts[number].append(Cutout(source, time_us, box, jpeg(pixels)))
    return [sorted(own, key=lambda cutout: cutout.time_us) for own in cutouts]


def replay_times_us(track: DrawnTrack) -> Integers:
    """The moment that each frame shows. Standing is hurried, and so is all of a long visit."""
    times_us = track.times_us
    if times_us[-1] == times_us[0]:
        return times_us[:1]
    earlier, later = (
        np.array([np.interp(times_us + by_us, times_us, side) for side in track.places.T[:2]])
        for by_us in (-SECOND_US, SECOND_US)
    )
    is_standing = np.hypot(*(later - earlier)) < 2 * STANDING_BELOW * track.places[:, 3]
    steps_us = np.diff(times_us) / np.where(is_standing[1:], STANDING_HASTE, 1)
    played_us: Doubles = np.r_[0, np.cumsum(steps_us)]
    played_us *= min(1, LONGEST_VISIT_US / played_us[-1])
    elapsed_us = np.interp(np.arange(0, played_us[-1], STEP_US), played_us, times_us - times_us[0])
    return np.asarray(times_us[0] + elapsed_us.round().astype(np.int64))


def _ramp(length: int) -> Doubles:
    inward = np.minimum(np.arange(length), np.arange(length)[::-1]) + 1
    return np.asarray(np.minimum(1, inward / max(1, length * MARGIN * 0.6)))
