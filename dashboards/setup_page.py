"""A camera's ignored regions, entrances, sensitivity and clock."""

from dataclasses import replace
from datetime import datetime

import address
import streamlit as st
from panels import drawing
from plain_text import plain
from players import play
from scenes import scene_of
from wording import moment

from forensics import Case, ForensicsError
from forensics.case_settings import CameraSettings
from forensics.formats import counted
from forensics.times import spell_duration

MOST_CORNERS = 64
SENSITIVITIES = (0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0)
_REGIONS = {"ignore": ("Ignored region", "#f87171"), "entrances": ("Entrance", "#4ade80")}


def show(case: Case) -> None:
    camera = address.one_camera(case)
    detection, clock = st.tabs(["Detection", "Clock"])
    with detection:
        _detection(case, camera)
    with clock:
        _clock(case, camera)


def _detection(case: Case, camera: str) -> None:
    stored, scene = case.camera_settings(camera), scene_of(case, camera)
    drafts: dict[str, CameraSettings] = st.session_state.setdefault("drafts", {})
    draft, number = drafts.get(camera, stored), case.cameras().index(camera)

    def edit(changed: CameraSettings) -> None:
        drafts[camera] = changed
        st.session_state.edits = st.session_state.get("edits", 0) + 1

    regions = [
        (field, at, f"{label} {at + 1}", color)
        for field, (label, color) in _REGIONS.items()
        for at in range(len(getattr(draft, field)))
    ]
    key = f"{number}_{st.session_state.get('edits', 0)}"
    canvas, side = st.columns([3, 2], gap="large")
    with canvas:
        shapes = (
            scene.region(scene.fitted(getattr(draft, field)[at], (1, 1)), name, color)
            for field, at, name, color in regions
        )
        corners = drawing(f"regions_{key}", scene.svg(*shapes), MOST_CORNERS)
    with side:
        st.markdown("##### Regions")
        st.caption(
            "Click corners on the picture, then say what the shape is. Nothing is detected in an "
            "ignored region, such as a tree or a screen. Entrances are where people come into view."
        )
        shares = tuple((x / scene.width, y / scene.height) for x, y in corners)
        with st.container(horizontal=True):
            for field, (label, _) in _REGIONS.items():
                if st.button(f"Add as {label.lower()}", disabled=len(shares) < 3):
                    edit(replace(draft, **{field: (*getattr(draft, field), shares)}))  # type: ignore[arg-type]
                    st.rerun()
        with st.container(horizontal=True):
            for field, at, name, _ in regions:
                if st.button(f"Remove {name.lower()}", icon=":material/delete:", type="tertiary"):
                    own = getattr(draft, field)
                    edit(replace(draft, **{field: own[:at] + own[at + 1 :]}))
                    st.rerun()
        st.markdown("##### Sensitivity")
        sensitivity = st.select_slider(
            "Higher finds fainter and smaller objects, and more that is not there",
            sorted({*SENSITIVITIES, draft.sensitivity}),
            draft.sensitivity,
            "{:g}".format,
            key=f"sensitivity_{key}",
        )
        draft = replace(draft, sensitivity=sensitivity)
        if draft != stored or camera in drafts:
            drafts[camera] = draft
        with st.container(horizontal=True):
            is_previewed = st.button("Preview on a short clip", icon=":material/play_arrow:")
            is_applied = st.button(
                "Apply and analyze again", type="primary", disabled=draft == stored
            )
            st.button("Discard", disabled=draft == stored, on_click=edit, args=[stored])
        st.caption(
            "Applying reads all this camera's footage again and trains a new model. Reviews and "
            "notes pass to the new tracks, but a track in an ignored region is gone."
        )
        if is_previewed:
            _preview(case, camera, draft)
        if is_applied:
            with st.spinner("Analyzing. It goes on if you leave this page.", show_time=True):
                case.set_up_camera(camera, draft)
            del drafts[camera]
            st.toast(
                f"Done. The camera now has {counted(case.search(camera=camera, limit=0).total)}."
            )
            st.rerun()


@st.dialog("Preview", width="large")
def _preview(case: Case, camera: str, settings: CameraSettings) -> None:
    at = st.text_input(
        "From this time, or else at a busy moment", placeholder="2026-03-14 09:01:30"
    )
    try:
        with st.spinner("Detecting", show_time=True):
            play(case.preview(camera, settings, at.strip() or None))
    except ForensicsError as error:
        st.warning(plain(str(error)))


def _clock(case: Case, camera: str) -> None:
    form, listing = st.columns([2, 3], gap="large")
    with form, st.form("clock"):
        st.caption("Compare the recorder's clock with one that you trust, and give both readings.")
        shown = st.text_input("The recorder's clock showed", placeholder="2026-03-14 09:02:30")
        true = st.text_input("The true time then was", placeholder="2026-03-14 09:00:00")
        reason = st.text_input("How it was checked", placeholder="Against the speaking clock")
        others = [name for name in case.cameras() if name != camera]
        also = st.multiselect("Other cameras on the same recorder", others, placeholder="None")
        if st.form_submit_button("Correct the clock", type="primary"):
            try:
                with st.spinner("Correcting"):
                    case.correct_clock(
                        camera=[camera, *also], readings=[(shown, true)], reason=reason
                    )
                st.success(
                    "Every page now shows corrected times, and the model has been trained "
                    "again. The originals are untouched."
                )
            except ForensicsError as error:
                st.error(plain(str(error)))
    rows = [
        {
            "The clock was": f"{spell_duration(abs(row['add_s']))} "
            + ("slow" if row["add_s"] > 0 else "fast"),
            "Drift a day": f"{row['add_s_a_day']:+.1f} s" if row["add_s_a_day"] else "none",
            "From": _end(row["since"]),
            "To": _end(row["until"]),
            "Checked": row["reason"],
            "By": row["author"],
            "Entered": moment(row["entered"]),
        }
        for row in reversed(case.clock_corrections(camera))
    ]
    with listing:
        if rows:
            st.dataframe(rows, hide_index=True)
            st.caption("The newest holds. Two equal readings take a correction back.")
        else:
            st.info("This clock has not been corrected. Times are as the recorder gave them.")


def _end(time: datetime | None) -> str:
    return moment(time) if time else "any time"
