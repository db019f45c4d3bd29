"""Each camera's picture, and a timeline of its activity, alarms and coverage."""

from datetime import UTC, datetime, timedelta
from typing import Any
from xml.etree.ElementTree import Element

import address
import streamlit as st
from panels import panel, tag
from scenes import scene_of
from strips import legend, strip, times
from wording import Track, is_dated, say_coverage, when, word

from forensics import Case
from forensics.formats import counted
from forensics.search.criteria import EVENT_REACH_S
from forensics.search.timeline import Strip, Timeline
from forensics.search.views import rows_of
from forensics.times import spell_duration, zone_named

PAGE_CAMERAS = 12
MOST_EVENTS = 1000


def show(case: Case) -> None:
    top = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    span = {name: address.value(name) for name in ("since", "until")}
    timeline, events = _asked(case, case.revision(), span)
    rows = [(axis, camera) for axis in timeline.axes for camera in axis.strips]
    flagged = sum(int(axis.strips[camera].flagged.sum()) for axis, camera in rows)
    with top:
        tracks = sum(int(axis.strips[camera].tracks.sum()) for axis, camera in rows)
        examined = spell_duration(timeline.coverage.seconds["analyzed"])
        figures = {"Cameras": str(len(case.cameras())), "Footage examined": examined}
        for label, figure in (
            figures | {"Tracks": f"{tracks:,}", "Flagged": f"{flagged:,}"}
        ).items():
            st.metric(label, figure, width="content")
        st.space("stretch")
        address.span_inputs(case)
        if st.button("Review the flagged" if flagged else "See the tracks", type="primary"):
            address.go("search", anomalies=bool(flagged), **span)
    say_coverage(timeline.coverage)
    if not rows:
        st.info("There is no footage in that span. Clear *From* and *To* to see all there is.")
        return
    pages = -(-len(rows) // PAGE_CAMERAS)
    page = min(address.value("page") or 1, pages)
    zone = zone_named(case.timezone)
    cameras = []
    for axis, camera in rows[(page - 1) * PAGE_CAMERAS :][:PAGE_CAMERAS]:
        own = [e for e in events if (e["camera"], is_dated(e)) == (camera, axis.is_dated)]
        edges = times(axis.edges_us, zone)
        cameras.append(_camera(case, camera, axis.strips[camera], edges, own, axis.is_dated, span))
    key = legend(("tracks", "Tracks"), ("red", "Flagged"), ("event", "Scene event"))
    key.append(tag("span", "Click a bar to see its tracks."))
    if picked := panel("overview", *cameras, key):
        address.go("search", **picked)
    if pages > 1:
        st.pagination(pages, **address.bound("page", page))


@st.cache_data(max_entries=16, show_spinner=False)
def _asked(_case: Case, revision: str, span: dict[str, Any]) -> tuple[Timeline, list[Track]]:
    return _case.timeline(**span), rows_of(_case.events(**span, limit=MOST_EVENTS))


def _around(event: Track) -> dict[str, Any]:
    """The search for an event and the tracks that were in view about then."""
    reach, zone = timedelta(seconds=EVENT_REACH_S), event["start_time"].tzinfo
    ends = event["start_time"].astimezone(UTC) - reach, event["end_time"].astimezone(UTC) + reach
    since, until = (str(end.astimezone(zone)) for end in ends)
    asked = {"camera": event["camera"], "event": event["kind"]}
    return asked | {"since": since if ends[0].timestamp() > 0 else None, "until": until}


def _camera(
    case: Case,
    camera: str,
    figures: Strip,
    edges: list[datetime],
    events: list[Track],
    dated: bool,
    span: dict[str, Any],
) -> Element:
    scene, flagged = scene_of(case, camera), int(figures.flagged.sum())
    everything = span | {"camera": camera}
    head = tag(
        "div.head",
        tag("b", camera),
        tag("span.faint", counted(int(figures.tracks.sum()))),
        tag("button.badge.red", f"{flagged:,} flagged", pick=everything | {"anomalies": True})
        if flagged
        else None,
        None if dated else tag("span.badge.amber", "Undated: times count from each file's start"),
    )
    first_s, last_s = edges[0].timestamp(), edges[-1].timestamp()
    span_s = last_s - first_s
    marks = [
        tag(
            "button",
            "\N{BLACK DIAMOND}",
            title=f"{word(event['kind'])}, {when(event)}",
            style=f"left: {max(0, event['start_time'].timestamp() - first_s) / span_s:.2%}",
            pick=_around(event),
        )
        for event in events
    ]
    return tag(
        "div.camera",
        tag("button", scene.svg(), title=f"Search {camera}", pick=everything),
        tag(
            "div",
            head,
            tag("div.marks", *marks),
            strip(camera, edges, figures.tracks, figures.flagged, figures.examined, "began"),
        ),
    )
