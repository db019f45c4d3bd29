"""Join segments into tracks."""

import numpy as np

from forensics.records.motion import Linked, Observation, Segment, Track
from forensics.tracking.episodes import distinct, spells


def link(observation: Observation, size: tuple[int, int]) -> Linked:
    """Join each segment to the nearest one that ended just before it."""
    chains: list[list[Segment]] = []
    live: list[list[Segment]] = []
    for segment in sorted(observation.segments, key=lambda segment: segment.times_s[0]):
        start_s, box = segment.times_s[0], segment.boxes[0]
        live = [chain for chain in live if start_s - chain[-1].times_s[-1] < 2]
        near = [
            chain
            for chain in live
            if chain[-1].times_s[-1] < start_s
            and np.abs(chain[-1].boxes[-1] - box).max() < box[2:].max()
        ]
        if near:
            near[0].append(segment)
        else:
            chains.append([segment])
            live.append(chains[-1])
    tracks = []
    for chain in chains:
        times_s = np.concatenate([segment.times_s for segment in chain])
        boxes = np.concatenate([segment.boxes for segment in chain])
        if np.ptp(boxes[:, :2], axis=0).max() > boxes[:, 3].mean() and len(times_s) > 4:
            picture = max((segment.thumbnail for segment in chain), key=len)
            tracks.append(Track(times_s, boxes, np.ones(len(times_s), bool), picture))
    return Linked(tracks, [], distinct(observation.events), spells(observation.nuisance))
