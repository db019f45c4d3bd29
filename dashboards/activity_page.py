"""One camera's counts, maps and flows."""

from collections.abc import Callable
from typing import Any

import address
import numpy as np
import streamlit as st
from panels import panel, tag
from place_editor import edit_places
from scenes import COLORS, Scene, scene_of
from strips import legend, strip, times
from wording import say_coverage, word

from forensics import Case
from forensics.formats import counted
from forensics.records import Doubles
from forensics.search.activity import Activity
from forensics.search.criteria import CHOICES
from forensics.times import SECOND_US, spell_duration, zone_named

FLOWS_DRAWN = 8
_KINDS = {"person": "People", "group": "Groups", "vehicle": "Vehicles", "other": "Other objects"}


def show(case: Case) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        camera = address.one_camera(case)
        address.span_inputs(case)
        address.several("kind", "Kind", CHOICES["kind"], format_func=word, width=280)
    wanted = {name: address.value(name) for name in ("since", "until", "kind")}
    with st.spinner("Counting"):
        activity = _activity(case, case.revision(), wanted | {"camera": camera})
    say_coverage(activity.coverage)
    if not activity.kinds:
        st.info("No track matches. Widen the time, or choose any kind.")
        return
    _presence(case, activity, wanted["kind"])
    scene = scene_of(case, camera)
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("##### Hot spots")
        _map("passes", scene, activity.passes, activity.cell, lambda most: counted(round(most)))
    with right:
        st.markdown("##### Where they wait")
        _map(
            "dwell",
            scene,
            activity.dwell_s,
            activity.cell,
            lambda s: f"{spell_duration(s)} a track",
        )
    left, right = st.columns(2, gap="large")
    with left:
        _flows(scene, activity)
    with right:
        _counts(case, scene, activity)


@st.cache_data(max_entries=16, show_spinner=False)
def _activity(_case: Case, revision: str, wanted: dict[str, Any]) -> Activity:
    return _case.activity(**wanted)


def _presence(case: Case, activity: Activity, kinds: list[str]) -> None:
    with st.container(horizontal=True, gap="large"):
        hint = "Someone who leaves and comes back is counted again, and a group is counted once."
        st.metric("Tracks in all", f"{sum(activity.kinds.values()):,}", help=hint, width="content")
        for kind, label in _KINDS.items():
            if kind in activity.kinds:
                st.metric(label, f"{activity.kinds[kind]:,}", width="content")
        most = max((int(each.most_at_once.max()) for each in activity.presence), default=0)
        st.metric("Most at once", most, width="content")
    strips = []
    for each in activity.presence:
        edges = times(each.edges_us, zone_named(case.timezone))
        step = spell_duration((each.edges_us[1] - each.edges_us[0]) / SECOND_US)
        for heights, title, noun in (
            (each.most_at_once, "Present at once", "at once"),
            (each.arrived, "Arrivals", "arrived"),
        ):
            row = strip(activity.camera, edges, heights, 0 * heights, each.examined, noun)
            scale = tag("span.faint", f" in each {step}, up to {heights.max():,}")
            strips += [tag("p", tag("b", title), scale), row]
    if picked := panel("presence", *strips, legend()):
        address.go("search", kind=kinds, **picked)


def _map(
    key: str, scene: Scene, values: Doubles, cell: float, spell: Callable[[float], str]
) -> None:
    most = float(values.max())
    heat = scene.heat(values / max(most, 1e-9), cell)
    panel(key, scene.svg(heat), tag("div.legend", tag("span", "0", tag("i.ramp"), spell(most))))


def _flows(scene: Scene, activity: Activity) -> None:
    st.markdown("##### From entry to exit")
    flows, arrows, labels = activity.flows[:FLOWS_DRAWN], [], []
    for number, (flow, color) in enumerate(zip(flows, COLORS, strict=False)):
        start, end = np.array(flow.arrow)
        # Bowed to one side, so that the two directions between two doors lie apart.
        bow, along = (end - start)[::-1] * [-0.3, 0.3], np.linspace(0, 1, 17)[:, None]
        curve = (start + (end - start) * along + bow * along * (1 - along)).tolist()
        arrows.append(scene.arrow(curve, color, 2 + 5 * flow.tracks / flows[0].tracks))
        labels.append(scene.label(f"{flow.tracks:,}", curve[4 + 2 * (number % 4)]))
    panel("flows", scene.svg(*arrows, *labels))
    rows = [{"From": f.origin, "To": f.destination, "Tracks": f.tracks} for f in activity.flows]
    st.dataframe(rows, hide_index=True, height="auto" if len(rows) <= FLOWS_DRAWN else 318)
    st.caption("An end is named by the area that it lies in, or else by the part of the picture.")


def _counts(case: Case, scene: Scene, activity: Activity) -> None:
    st.markdown("##### Areas and lines")
    panel("places", scene.svg(*scene.places(case.places(activity.camera))))
    rows = [
        {"Name": count.place, "What": count.what, "Tracks": count.tracks, "Times": count.times}
        | {"Mean stay": "" if count.mean_stay_s is None else spell_duration(count.mean_stay_s)}
        for count in activity.counts
    ]
    if rows:
        st.dataframe(rows, hide_index=True)
    else:
        st.info("Draw a line across a doorway, or an area round a spot, to count who used it.")
    if st.button("Draw an area or line", icon=":material/edit:"):
        edit_places(case, activity.camera)
