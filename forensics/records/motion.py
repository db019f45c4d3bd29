"""What detection and tracking find.

Boxes are (left, top, width, height) in analysis pixels. Times are seconds on one timeline, and
every field that holds such a time has a name ending in `time_s` or `times_s`, by which the pipeline
moves a window's findings onto the timeline of its stretch of footage.
"""

from dataclasses import dataclass

from forensics.records import Bools, Doubles, Floats


@dataclass(frozen=True)
class Segment:
    """A stretch of time in which one blob is clearly one object."""

    times_s: Doubles
    """(n,)"""
    boxes: Floats
    """(n, 4)"""
    fill: float = 0.0
    """Pixels of foreground over pixels of box, on average."""
    appearance: bytes = b""
    """The mean of its blobs' histograms, laid out as in `Blobs`."""
    thumbnail: bytes = b""
    """JPEG, or nothing for a scrap."""
    unrest: float = 0.0
    """From 0 to 1: how much it looked like the background itself in motion."""
    frame_s: float = 0.1
    """The usual time from one analyzed frame to the next."""
    open_start: bool = False
    """Whether it was already there when looking began: at a window's start or a change of view."""
    open_end: bool = False
    """Whether it was still there when looking stopped."""


@dataclass(frozen=True)
class Event:
    """A change in the scene rather than something passing through it."""

    kind: str
    """object_left, object_taken, light_change, infrared_switch, camera_moved, camera_covered or
    camera_defocused. Coverage calls the span of the last two obscured."""
    start_time_s: float
    end_time_s: float
    box: Floats
    """(4,), the whole picture where the event has no place."""


@dataclass(frozen=True)
class Nuisance:
    """Motion that was set aside, kept so that the judgement can be checked."""

    why: str
    start_time_s: float
    end_time_s: float
    box: Floats
    """(4,), round all of it."""


@dataclass(frozen=True)
class Observation:
    """All that was found in a window, or in adjacent windows put together."""

    segments: list[Segment]
    events: list[Event]
    nuisance: list[Nuisance]


@dataclass(frozen=True)
class Doubt:
    """A gap in a track across which its identity is not certain."""

    track: int
    """Index in `Linked.tracks`."""
    start_time_s: float
    end_time_s: float
    continues_as: int
    """The track that the object may have become; `track` itself for the path that was chosen."""
    probability: float


@dataclass(frozen=True)
class Track:
    """One object's whole visit."""

    times_s: Doubles
    """(n,) rising, and also through the gaps in which it was hidden."""
    boxes: Floats
    """(n, 4)"""
    observed: Bools
    """(n,) false while hidden."""
    thumbnail: bytes = b""
    """JPEG."""
    kind: str = "other"
    """person, vehicle, group or other."""
    upper_color: str = ""
    lower_color: str = ""
    size: float = float("nan")
    """Height over the usual height of objects at that place in the picture."""
    speed: float = float("nan")
    """Usual heights at that place per second, while moving."""
    appearance: bytes = b""
    """255 times its signature, a unit vector of its colours from top to bottom."""


@dataclass(frozen=True)
class Linked:
    """The final account of a stretch of footage."""

    tracks: list[Track]
    doubts: list[Doubt]
    events: list[Event]
    nuisance: list[Nuisance]
