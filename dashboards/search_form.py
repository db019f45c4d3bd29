"""The criteria of a search, each tied to the page's address."""

from typing import Any

import address
import streamlit as st
from place_editor import edit_places
from plain_text import plain
from wording import moment, word

from forensics import Case, ForensicsError
from forensics.search.criteria import CHOICES, DIRECTIONS, listed
from forensics.search.named import Place
from forensics.times import parse_time, zone_named

MOST_ROUTES = 40
_PHRASES = {
    "since": "From {}",
    "until": "To {}",
    "hours": "Hours {}",
    "route": "Route {}",
    "min_score": "Score {} or more",
    "direction": "Going {}",
    "towards": "Crossing {}",
    "min_speed": "Speed {} or more",
    "max_speed": "Speed up to {}",
    "min_dwell": "In view {} s or more",
    "max_dwell": "In view up to {} s",
    "min_size": "Size {} or more",
    "max_size": "Size up to {}",
    "upper_color": "{} above",
    "lower_color": "{} below",
    "event": "Around: {}",
    "area": "Entered {}",
    "stayed": "Stayed {} s",
    "line": "Crossed {}",
    "from_area": "Went from {}",
    "to_area": "Went to {}",
    "track": "Track {}",
    "like": "Looks like {}",
    "like_path": "Path like {}",
}
_NEEDS = {"stayed": "area", "towards": "line", "from_area": "to_area", "to_area": "from_area"}


def search_form(case: Case) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        address.several("camera", "Cameras", case.cameras(), placeholder="All cameras")
        address.span_inputs(case)
        first = "Likest" if address.value("like") or address.value("like_path") else "Strangest"
        orders = [f"{first} first", "Earliest first"]
        order = orders[address.value("by_time")]
        tied = address.bound("by_time", order, lambda chosen: chosen == orders[1])
        st.selectbox("Order", orders, width=170, **tied)
        st.toggle("Flagged only", **address.bound("anomalies", address.value("anomalies")))
    with st.container(horizontal=True):
        with st.popover("Time of day", icon=":material/schedule:"):
            _hours()
        with st.popover("Area or line", icon=":material/pentagon:"):
            _places(case.places())
        with st.popover("Appearance", icon=":material/checkroom:"):
            _appearance()
        with st.popover("Behaviour", icon=":material/directions_walk:"):
            _behaviour()
        with st.popover("Events and reviews", icon=":material/fact_check:"):
            _choose("event", "In view around a scene event")
            _choose("review", "Review")
        with st.popover("Saved searches", icon=":material/bookmark:"):
            _saved(case)
        if st.button("Draw an area or line", icon=":material/edit:"):
            edit_places(case)
    _chips(case)


def complete_criteria() -> dict[str, Any]:
    """Those of the address, less any whose other half has yet to be chosen."""
    given = address.criteria()
    return {name: value for name, value in given.items() if _NEEDS.get(name, name) in given}


def _choose(name: str, label: str, **more: Any) -> None:
    address.several(name, label, CHOICES[name], format_func=word, **more)


def _range(name: str, label: str, step: float, meaning: str | None = None) -> None:
    with st.container(horizontal=True, width=420):
        address.number(f"min_{name}", f"{label}, at least", step, help=meaning)
        address.number(f"max_{name}", "at most", step)


def _hours() -> None:
    st.text_input(
        "Between these hours",
        placeholder="22:00-06:00",
        **address.bound("hours", address.value("hours") or ""),
    )
    _choose("weekday", "On these days", help="A night belongs to the day on which it begins.")


def _appearance() -> None:
    _choose("kind", "Kind")
    _choose("color", "Colour anywhere", help="Colours shift with the light, and go at night.")
    with st.container(horizontal=True, width=420):
        _choose("upper_color", "Upper half")
        _choose("lower_color", "Lower half")
    _range("size", "Size", 0.1, "1 is the usual height at that place in the picture.")


def _behaviour() -> None:
    _choose("reason", "What is odd about it")
    with st.container(horizontal=True, width=420):
        _choose("direction", "Going")
        address.several("route", "Route", range(1, MOST_ROUTES), help="Models shows the routes.")
    _range("dwell", "Seconds in view", 5.0)
    _range("speed", "Speed", 0.1, "In usual heights a second. People walk at about 0.8.")
    address.number("min_score", "Score, at least", 0.1, help="Higher is stranger.")


def _places(places: list[Place]) -> None:
    if not places:
        st.write("There are none yet. Choose *Draw an area or line* to make one.")
        return
    names = {place.name: f"{place.name} ({place.camera})" for place in places}
    areas, lines = ([p.name for p in places if p.shape == shape] for shape in ("area", "line"))

    def one(name: str, label: str, options: list[str], is_free: bool = True) -> None:
        chosen = address.value(name)
        st.selectbox(
            label,
            options,
            None,
            lambda option: names[option] if name != "towards" else word(option),
            placeholder="Any",
            disabled=not (options and is_free),
            **address.bound(name, chosen if chosen in options else None),
        )

    with st.container(horizontal=True, width=480):
        one("area", "Entered", areas)
        address.number("stayed", "and stayed, in seconds", 5.0, disabled=not address.value("area"))
    with st.container(horizontal=True, width=480):
        one("line", "Crossed", lines)
        line = next((p for p in places if p.name == address.value("line")), None)
        one("towards", "going", list(line.ways if line else DIRECTIONS), bool(line))
    with st.container(horizontal=True, width=480):
        one("from_area", "Went from", areas)
        one("to_area", "to", areas)


def _saved(case: Case) -> None:
    with st.form("save_search", clear_on_submit=True, border=False, width=360):
        name = st.text_input("Save this search as")
        if st.form_submit_button("Save search"):
            try:
                case.save_search(name, **complete_criteria())
            except ForensicsError as error:
                st.error(plain(str(error)))
    for number, saved in enumerate(case.searches()):
        with st.container(horizontal=True):
            run = {"on_click": address.start_from, "kwargs": saved.criteria}
            st.button(plain(saved.name), f"run{number}", width="stretch", **run)  # type: ignore[arg-type]
            if st.button("Remove", f"remove_search_{saved.name}", type="tertiary"):
                case.remove_search(saved.name)
                st.rerun()


def _chips(case: Case) -> None:
    """What is asked for out of sight, each with a way to drop it."""
    chips = {name: value for name, value in address.criteria().items() if name in _shown_as_chips()}
    if not chips:
        return
    with st.container(horizontal=True, gap="xsmall", key="chips"):
        for name, value in chips.items():
            dropped = [name, *(other for other, need in _NEEDS.items() if need == name)]
            st.button(
                plain(_phrase(case, name, value)),
                f"drop_{name}",
                icon=":material/close:",
                icon_position="right",
                on_click=address.change,
                kwargs=dict.fromkeys(dropped),
            )
        st.button("Clear all", type="tertiary", on_click=address.start_from)
    for name in chips.keys() - complete_criteria().keys():
        phrase = plain(_phrase(case, name, chips[name]))
        st.warning(f"*{phrase}* is not applied yet. Choose its other half under *Area or line*.")


def _shown_as_chips() -> set[str]:
    return set(address.CRITERIA) - {"camera", "anomalies", "by_time"}


def _phrase(case: Case, name: str, value: Any) -> str:
    if name in ("since", "until"):
        time = parse_time(value)
        zoned = time.astimezone(zone_named(case.timezone)) if time.tzinfo else time
        text = moment(zoned) if ":" in value else value
    elif isinstance(value, float):
        text = f"{value:g}"
    else:
        text = " or ".join(
            word(each).lower() if name in CHOICES else str(each) for each in listed(value)
        )
    phrase = _PHRASES.get(name, "{}").format(text)
    return phrase[0].upper() + phrase[1:]
