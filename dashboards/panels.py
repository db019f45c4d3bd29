"""Pictures, cards and timelines: markup that is built as a tree, so that text is always escaped."""

import json
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

import streamlit as st

_SCRIPT, _STYLE = (Path(__file__).with_suffix(end).read_text("utf-8") for end in (".js", ".css"))


def tag(name: str, *content: Element | str | None, pick: Any = None, **marks: Any) -> Element:
    """`name` may carry classes, as "div.card". Clicking a tag with a `pick` reports that value."""
    name, *classes = name.split(".")
    marks = {key.replace("_", "-"): value for key, value in marks.items() if value is not None}
    marks |= {"class": " ".join(filter(None, classes))} if classes else {}
    marks |= {} if pick is None else {"data-pick": json.dumps(pick)}
    element = Element(name, {key: str(value) for key, value in marks.items()})
    for item in content:
        if isinstance(item, Element):
            element.append(item)
        elif item and len(element):
            element[-1].tail = (element[-1].tail or "") + item
        elif item:
            element.text = (element.text or "") + item
    return element


def jpeg_address(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


def panel(
    key: str,
    *content: Element | None,
    scrolls_up: bool = False,
    on_pick: Callable[[Any], None] | None = None,
) -> Any:
    """Show the markup, and give the `pick` of what has just been clicked.

    With `scrolls_up`, the page goes to its top when a panel of this key first appears.
    `on_pick` is called before the page is drawn again, which spares drawing the old view.
    """

    def picked() -> None:
        if on_pick and (pick := st.session_state[key].get("picked")):
            on_pick(pick)

    return _mount(key, tag("div", *content), picked, scrollsUp=scrolls_up).picked


def drawing(key: str, scene: Element, most_corners: int) -> list[list[float]]:
    """Let corners be clicked onto a scene, and give them in its own units."""
    tools = tag(
        "div.tools",
        tag("button", "Undo a corner", data_tool="undo"),
        tag("button", "Start again", data_tool="clear"),
    )
    root = tag("div.draw", scene, tools)
    corners: list[list[float]] = _mount(key, root, lambda: None, mostCorners=most_corners).corners
    return corners or []


def _mount(key: str, root: Element, on_pick: Callable[[], None], **options: object) -> Any:
    component = st.components.v2.component("panel", js=_SCRIPT, css=_STYLE)
    return component(
        key=key,
        data={"markup": tostring(root, "unicode", method="html"), **options},
        on_picked_change=on_pick,
        on_corners_change=lambda: None,
    )
