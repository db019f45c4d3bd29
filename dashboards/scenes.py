"""A camera's picture, with paths, places and maps drawn over it in source pixels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np
import streamlit as st
from panels import jpeg_address, tag

from forensics import Case
from forensics.records import Doubles
from forensics.search.named import Place

Corners = Sequence[Sequence[float]]

COLORS = ("#38bdf8", "#fb923c", "#4ade80", "#f472b6", "#facc15", "#a78bfa", "#2dd4bf", "#f87171")


@dataclass(frozen=True)
class Scene:
    address: str
    width: int
    height: int

    def image(self, name: str | None = None) -> Element:
        size = {"width": self.width, "height": self.height, "preserveAspectRatio": "none"}
        return tag("image", href=self.address, id=name, **size)

    def svg(self, *drawn: Element, image: Element | None = None) -> Element:
        """`image` stands in for the picture where the panel already holds it."""
        picture = self.image() if image is None else image
        return tag("svg.scene", picture, *drawn, viewBox=f"0 0 {self.width} {self.height}")

    def fitted(self, corners: Corners, size: Sequence[float] | None) -> list[list[float]]:
        """Corners from a picture of that size."""
        across, down = (
            (self.width / size[0], self.height / size[1]) if size and all(size) else (1, 1)
        )
        return [[x * across, y * down] for x, y in corners]

    def arrow(self, path: Corners, color: str, weight: float = 3, head: float = 1) -> Element:
        """A path, with a head where it ends."""
        places, length = np.array(path, np.float64), head * self.width / 45
        tip = places[-1]
        behind = next((p for p in places[::-1] if np.hypot(*(tip - p)) > length), places[0])
        along = (tip - behind) * length / max(np.hypot(*(tip - behind)), 1e-9)
        across = np.array([-along[1], along[0]]) / 2
        corners = np.array([tip, tip - along + across, tip - along - across]).tolist()
        line = {"points": _points(path), "fill": "none"}
        return tag(
            "g",
            tag("polyline", stroke="#0f172a99", stroke_width=weight + 2, **line),
            tag("polyline", stroke=color, stroke_width=weight, **line),
            tag("polygon", points=_points(corners), fill=color, stroke=color, stroke_width=weight),
        )

    def region(self, corners: Corners, name: str, color: str) -> Element:
        look = {"fill": f"{color}40", "stroke": color, "stroke_width": 3}
        middle = np.mean(corners, axis=0).tolist()
        return tag("g", tag("polygon", points=_points(corners), **look), self.label(name, middle))

    def places(self, places: Iterable[Place]) -> list[Element]:
        return [
            self.region(self.fitted(p.corners, p.size if p.is_on_picture else None), p.name, color)
            for number, p in enumerate(places)
            for color in [COLORS[number % len(COLORS)]]
        ]

    def label(self, text: str, at: Sequence[float]) -> Element:
        size = max(self.width / 42, self.height / 26)
        reach = min(size * (0.3 * len(text) + 0.3), self.width / 2)
        x, y = np.clip(at, [reach, size], [self.width - reach, self.height - size])
        return tag("text", text, x=x, y=y, font_size=size)

    def heat(self, shares: Doubles, cell: float) -> Element:
        """(rows, columns) shares from 0 to 1, from blue to red."""
        cells = [
            tag(
                "rect",
                x=f"{column * cell:.5g}",
                y=f"{row * cell:.5g}",
                width=f"{cell:.5g}",
                height=f"{cell:.5g}",
                fill=f"hsl({220 * (1 - share):.0f} 95% 52% / {0.2 + 0.65 * share**0.5:.2f})",
            )
            for (row, column), share in np.ndenumerate(shares)
            if share > 0
        ]
        return tag("g", *cells, style=f"filter: blur({cell / 2.5:.5g}px)")


def scene_of(case: Case, camera: str) -> Scene:
    return _scene(case, case.revision(), camera)


@st.cache_resource(max_entries=128, show_spinner=False)
def _scene(_case: Case, revision: str, camera: str) -> Scene:
    picture = _case.picture(camera)
    return Scene(jpeg_address(picture.jpeg), picture.width, picture.height)


def _points(corners: Corners) -> str:
    return " ".join(f"{x:.5g},{y:.5g}" for x, y in corners)
