"""Draw, name and remove areas and lines."""

import address
import streamlit as st
from panels import drawing
from plain_text import plain
from scenes import scene_of

from forensics import Case, ForensicsError

MOST_CORNERS = 64
_HOW = {
    "Area": "Click its corners on the **ground**: it is the feet that are followed.",
    "Line": "Click its two ends on the **ground**. Going round an end is not crossing it.",
}


@st.dialog("Draw an area or line", width="large")
def edit_places(case: Case, camera: str | None = None) -> None:
    """Without a camera it is for a search, which then asks about what was drawn."""
    cameras, is_for_search = case.cameras(), camera is None
    usual = next(
        (name for name in [camera, *address.value("camera")] if name in cameras), cameras[0]
    )
    canvas, side = st.columns([3, 1], gap="medium")
    with side:
        chosen = st.selectbox("Camera", cameras, cameras.index(usual), key="place_camera")
        shape = st.radio("Shape", list(_HOW), horizontal=True)
        st.caption(_HOW[shape])
    scene, places, is_line = scene_of(case, chosen), case.places(chosen), shape == "Line"
    with canvas:
        picture = scene.svg(*scene.places(places))
        key = f"draw_{cameras.index(chosen)}_{shape}"
        corners = drawing(key, picture, 2 if is_line else MOST_CORNERS)
    with side:
        with st.form("place", border=False):
            name = st.text_input("Name", placeholder="Bike rack")
            is_saved = st.form_submit_button(
                "Save and search" if is_for_search else "Save",
                type="primary",
                disabled=len(corners) < (2 if is_line else 3),
            )
        if is_saved:
            try:
                place = case.add_place(name, chosen, corners)
            except ForensicsError as error:
                st.error(plain(str(error)))
            else:
                others = dict.fromkeys(
                    ["area", "stayed", "line", "towards", "from_area", "to_area"]
                )
                asked = others | {place.shape: place.name} if is_for_search else {}
                address.change(camera=chosen, **asked)
                st.rerun()
        for place in places:
            st.button(
                f"Remove {plain(place.name)}",
                f"remove_place_{place.name}",
                type="tertiary",
                on_click=_remove,
                args=[case, place.name],
            )


def _remove(case: Case, name: str) -> None:
    if any(place.name == name for place in case.places()):  # a colleague may have been quicker
        case.remove_place(name)
    fields = [f for f in ("area", "line", "from_area", "to_area") if address.value(f) == name]
    address.change(**dict.fromkeys(fields))
