"""Put repeated reports of one event or one nuisance together."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from forensics.records.motion import Event, Nuisance
from forensics.tracking.boxes import enclosing

PAUSE_S = 5.0
"""Nuisance that resumes within this time is the same spell."""
SEAM_S = 2.0
LASTING = ("camera_covered", "camera_defocused")


def spells(reports: Iterable[Nuisance]) -> list[Nuisance]:
    """One record for each unbroken spell of each kind of nuisance."""
    groups: list[list[Nuisance]] = []
    end_s = 0.0
    for report in sorted(reports, key=lambda report: (report.why, report.start_time_s)):
        if not groups or groups[-1][0].why != report.why or report.start_time_s > end_s + PAUSE_S:
            groups.append([])
            end_s = report.end_time_s
        groups[-1].append(report)
        end_s = max(end_s, report.end_time_s)
    merged = [
        replace(
            group[0],
            end_time_s=max(report.end_time_s for report in group),
            box=enclosing(np.array([report.box for report in group])),
        )
        for group in groups
    ]
    return sorted(merged, key=lambda spell: spell.start_time_s)


def distinct(events: Iterable[Event]) -> list[Event]:
    """Each change of scene once, though the windows on both sides of it may have seen it."""
    kept: list[Event] = []
    for event in sorted(events, key=lambda event: (event.kind, event.start_time_s)):
        last = kept[-1] if kept and kept[-1].kind == event.kind else None
        if last and event.kind in LASTING and event.start_time_s <= last.end_time_s + SEAM_S:
            kept[-1] = replace(last, end_time_s=max(last.end_time_s, event.end_time_s))
        elif last and event.start_time_s < last.end_time_s:
            # Each report says that it happened within its span, so it happened within both.
            kept[-1] = replace(event, end_time_s=min(last.end_time_s, event.end_time_s))
        else:
            kept.append(event)
    return sorted(kept, key=lambda event: event.start_time_s)
