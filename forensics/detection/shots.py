"""Cut a window into shots, the stretches that one background can serve, and name the cuts."""

from dataclasses import dataclass
from itertools import pairwise, takewhile

import numpy as np

from forensics.detection.looks import PARTLY_COVERED, PARTLY_UNCOVERED, Look, change
from forensics.detection.pictures import Picture
from forensics.records.frames import Frames
from forensics.records.motion import Event

PROBE_S = 1.0
SLOW = 8
"""Probes over which a gradual change is looked for."""
SETTLED_S = 2.0
"""A new view must last this long. Anything briefer is something passing close to the lens."""
BLOCKED_S = 15.0
"""Part of the view must be blank for this long to be covered. Until then it may be a caller."""
OBSCURING = {
    "camera_covered": "uncovered",
    PARTLY_COVERED: PARTLY_UNCOVERED,
    "camera_defocused": "refocused",
}


@dataclass(frozen=True)
class Shot:
    frames: range
    """Of the window."""
    context: list[int]
    """The frames of the context that show the same view."""
    covered: bool


@dataclass(frozen=True)
class _Probe:
    time_s: float
    index: int
    in_window: bool
    look: Look


@dataclass
class _Run:
    """Probes of one view."""

    probes: list[_Probe]
    cause: str | None = None
    previous: Look | None = None
    """The view shortly before it."""


def find_shots(window: Frames, context: Frames) -> tuple[list[Shot], list[Event]]:
    """The window's shots, which leave out frames in which the view is changing, and its events."""
    runs = _runs(_probes(window, context))
    whole = np.array([0, 0, *window.luma.shape[:0:-1]], np.float32)
    first_s, last_s = float(window.times_s[0]), float(window.times_s[-1])
    shots, events = [], []
    starts, stops = [0], []
    for before, after in pairwise(runs):
        stop, start = _cut(window, before.probes[-1], after.probes[0])
        stops.append(stop)
        starts.append(start)
        last, first = before.probes[-1], after.probes[0]
        from_s = float(window.times_s[stop - 1]) if last.in_window else last.time_s
        to_s = float(window.times_s[start]) if first.in_window else first.time_s
        named = after.cause not in (*OBSCURING, *OBSCURING.values())
        if after.cause and named and to_s >= first_s and from_s <= last_s:
            events.append(Event(after.cause, from_s, to_s, whole))
    stops.append(len(window))

    for number, (run, start, stop) in enumerate(zip(runs, starts, stops, strict=True)):
        if start >= stop:
            continue
        ending = runs[number + 1].cause if number + 1 < len(runs) else None
        states = [kind for kind, end in OBSCURING.items() if run.cause == kind or ending == end]
        if not states and all(probe.look.blind for probe in run.probes if probe.in_window):
            events.append(Event("camera_covered", *_span_s(window, start, stop), whole))
        # What a partial cover leaves open is still watched, but the footage counts as obscured.
        kinds = ["camera_covered" if state == PARTLY_COVERED else state for state in states]
        events += [Event(kind, *_span_s(window, start, stop), whole) for kind in kinds[:1]]
        alike = [
            probe.index
            for other in runs
            if other is run or change(run.probes[0].look, other.probes[0].look) is None
            for probe in other.probes
            if not probe.in_window
        ]
        shots.append(Shot(range(start, stop), alike, states[:1] == ["camera_covered"]))
    return shots, events


def _span_s(window: Frames, start: int, stop: int) -> tuple[float, float]:
    return float(window.times_s[start]), float(window.times_s[min(stop, len(window) - 1)])


def _probes(window: Frames, context: Frames) -> list[_Probe]:
    _, chosen = np.unique((window.times_s - window.times_s[0]) // PROBE_S, return_index=True)
    sources = [(window, index) for index in sorted({*chosen.tolist(), len(window) - 1})]
    sources += [(context, index) for index in range(len(context))]
    probes = [
        _Probe(
            float(frames.times_s[index]),
            index,
            frames is window,
            Look.of(Picture.of(frames, index)),
        )
        for frames, index in sources
    ]
    return sorted(probes, key=lambda probe: probe.time_s)


def _runs(probes: list[_Probe]) -> list[_Run]:
    runs = [_Run([probes[0]])]
    panning = False
    for number, probe in enumerate(probes[1:], start=1):
        run = runs[-1]
        cause = "camera_moved" if panning else _cause(run, probe.look)
        if cause is None or (cause == PARTLY_UNCOVERED and not _was_covered(run, probe)):
            run.probes.append(probe)
        elif _settles(probes[number:]):
            if panning or not _is_visitor(cause, run, probes[number:]):
                runs.append(_Run([probe], cause, run.probes[-SLOW:][0].look))
                panning = False
        elif cause == "camera_moved" and probe.in_window:
            panning |= any(probe.look.shifted_from(known.look) for known in run.probes[-SLOW:])
    return [*runs, _Run(probes[-1:], "camera_moved")] if panning else runs


def _cause(run: _Run, look: Look) -> str | None:
    if cause := change(run.probes[-1].look, look):
        return cause
    if run.cause == PARTLY_COVERED and run.previous and look.shares_view(run.previous, 0.7):
        return PARTLY_UNCOVERED
    # Focus, cover, colour and aim may go too slowly to show between two probes.
    earlier = run.probes[-SLOW:][0].look
    slow = change(earlier, look)
    if slow == "light_change" or (slow == "camera_moved" and not look.shifted_from(earlier)):
        return None
    return slow


def _settles(probes: list[_Probe]) -> bool:
    for probe in probes[1:]:
        if change(probes[0].look, probe.look):
            return False
        if probe.time_s - probes[0].time_s >= SETTLED_S:
            return True
    return len(probes) > 1


def _is_visitor(cause: str, run: _Run, later: list[_Probe]) -> bool:
    """Whether the view is only blocked for a while, by someone who fills the picture."""
    if cause == PARTLY_COVERED:
        known = run.probes[-SLOW:][0].look
        blocked = takewhile(lambda probe: not _shows(probe.look, known), later)
        return all(probe.time_s - later[0].time_s < BLOCKED_S for probe in blocked)
    shifted = (later[0].look.shifted_from(probe.look) for probe in run.probes[-SLOW:])
    if cause != "camera_moved" or any(shifted):
        return False
    return any(probe.look.shares_view(run.probes[-1].look) for probe in later)


def _was_covered(run: _Run, clear: _Probe) -> bool:
    """Whether the part of the view that has just cleared was blank all through a long run."""
    first = run.probes[0]
    lasted = clear.time_s - first.time_s >= BLOCKED_S and first.look.half_blank_beside(clear.look)
    return run.cause == PARTLY_COVERED or lasted


def _shows(look: Look, known: Look) -> bool:
    return look.shares_view(known) and not look.half_blank_beside(known)


def _cut(window: Frames, before: _Probe, after: _Probe) -> tuple[int, int]:
    """Where the old view stops and the new one starts, as frames of the window."""
    stop = int(np.searchsorted(window.times_s, before.time_s, side="right"))
    start = int(np.searchsorted(window.times_s, after.time_s))

    def look(index: int) -> Look:
        return Look.of(Picture.of(window, index))

    while stop < start and change(before.look, look(stop)) is None:
        stop += 1
    while start > stop and change(after.look, look(start - 1)) is None:
        start -= 1
    return stop, start
