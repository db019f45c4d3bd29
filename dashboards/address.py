"""The page's address is its whole state, so that a link or a reload opens the same view."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from datetime import datetime
from math import isfinite
from typing import Any, NoReturn

import streamlit as st
from plain_text import plain

from forensics import Case, UsageError
from forensics.search.criteria import CHOICES, Filter, listed
from forensics.times import parse_time, zone_named

CRITERIA = [field.name for field in fields(Filter) if field.name not in ("limit", "skip", "saved")]
VIEW = ("page", "open", "at")
"""What is shown of a search's results. A change to the search forgets it."""
_SEVERAL = {"camera", "route", "track", *CHOICES} - {"towards"}
_SWITCHES = ("anomalies", "by_time")
_EARLIEST, _LATEST = map(datetime.fromisoformat, ("1971-01-01", "2100-01-01"))


def value(name: str) -> Any:
    """What the address gives, in the type that `Filter` has for it."""
    texts = [text for text in st.query_params.get_all(name) if text]
    values: list[Any] = list(texts)
    try:
        if name in ("route", "page", "at"):
            values = [max(0, min(int(text), 2**31 - 1)) for text in texts]
        elif name.startswith(("min_", "max_")) or name == "stayed":
            values = list(filter(isfinite, map(float, texts)))
    except ValueError:
        raise UsageError(f"This address is damaged: its {name} is not a number.") from None
    if name in CHOICES:
        given: dict[str, Any] = {name: values}
        values = Filter(**given).chosen(name)
    if name in _SWITCHES:
        return texts == ["1"]
    return values if name in _SEVERAL else values[-1] if values else None


def criteria() -> dict[str, Any]:
    return Filter(**{name: value(name) for name in CRITERIA}).given()


def change(**values: Any) -> None:
    """In one step, so that the browser's Back button undoes it in one."""
    kept = {name: st.query_params.get_all(name) for name in st.query_params}
    forgotten = dict.fromkeys(VIEW) if set(values) & set(CRITERIA) else {}
    st.query_params.from_dict(_texts(kept | forgotten | values))


def go(page: str, **values: Any) -> NoReturn:
    st.switch_page(st.session_state.pages[page], query_params=_texts(values))


def start_from(**values: Any) -> None:
    st.query_params.from_dict(_texts(values))


def bound(name: str, shown: Any, read: Callable[[Any], Any] = lambda same: same) -> dict[str, Any]:
    """The arguments that tie a widget to a part of the address."""
    key = f"address_{name}"
    st.session_state[key] = shown

    def changed() -> None:
        if st.session_state[key] != shown:
            change(**{name: read(st.session_state[key])})

    return {"key": key, "on_change": changed}


def several(name: str, label: str, options: Sequence[Any], **more: Any) -> None:
    chosen = value(name)
    more.setdefault("placeholder", "Any")
    st.multiselect(label, list(dict.fromkeys([*options, *chosen])), **bound(name, chosen), **more)


def number(name: str, label: str, step: float, **more: Any) -> None:
    tied = bound(name, value(name))
    st.number_input(label, value=None, step=step, format="%g", placeholder="Any", **tied, **more)


def one_camera(case: Case) -> str:
    cameras = case.cameras()
    camera: str = next((name for name in value("camera") if name in cameras), cameras[0])
    st.selectbox("Camera", cameras, width=280, **bound("camera", camera))
    return camera


def span_inputs(case: Case) -> None:
    for name, label in (("since", f"From ({plain(case.timezone)})"), ("until", "To")):
        moment = parse_time(value(name)) if value(name) else None
        if moment and moment.tzinfo:
            moment = moment.astimezone(zone_named(case.timezone)).replace(tzinfo=None)
        # The widget has no seconds. Given some, it would report their loss as the user's change.
        is_shown = moment and _EARLIEST <= moment <= _LATEST
        shown = moment.replace(second=0, microsecond=0) if moment and is_shown else None
        st.datetime_input(
            label,
            None,
            _EARLIEST,
            _LATEST,
            format="YYYY-MM-DD",
            width=215,
            **bound(name, shown, lambda picked: picked and picked.isoformat(" ", "minutes")),
        )


def _texts(values: dict[str, Any]) -> dict[str, list[str]]:
    items = {name: [v] if isinstance(v, float) else listed(v) for name, v in values.items()}
    texts = {
        name: ["1" if item is True else str(item) for item in own if item is not False]
        for name, own in items.items()
    }
    return {name: own for name, own in texts.items() if any(own)}
