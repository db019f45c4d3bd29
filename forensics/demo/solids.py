"""Turn the props of a scene into flat, convex faces."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from forensics.demo.lens import unit
from forensics.demo.scene import Point, Prop, Scene
from forensics.demo.textures import Surface, bgr, sign, surface_of
from forensics.records import Doubles

CAR_SIZE_M = (4.2, 1.76, 1.45)


def cross(first: Doubles, second: Doubles) -> Doubles:
    """The cross product of two vectors, at a tenth of the cost of numpy's general one."""
    (a, b, c), (d, e, f) = first.tolist(), second.tolist()
    return np.array([b * f - c * e, c * d - a * f, a * e - b * d])


@dataclass(frozen=True)
class Face:
    corners: Doubles
    """(n, 3) anticlockwise from outside. A texture runs along the first edge."""
    surface: Surface

    @cached_property
    def normal(self) -> Doubles:
        first, second, third = self.corners[:3]
        return unit(cross(second - first, third - second))


def face(corners: ArrayLike, surface: Surface) -> Face:
    return Face(np.asarray(corners, dtype=np.float64), surface)


def band(lower: Doubles, upper: Doubles, surface: Surface) -> Iterator[Face]:
    """The walls between two rings that run anticlockwise from above."""
    for this, following in pairwise([*range(len(lower)), 0]):
        yield face([lower[this], lower[following], upper[following], upper[this]], surface)


def box(low: ArrayLike, high: ArrayLike, surface: Surface) -> Iterator[Face]:
    (left, front, bottom), (right, back, top) = np.asarray(low), np.asarray(high)
    lid = np.array([(left, front, top), (right, front, top), (right, back, top), (left, back, top)])
    yield face(lid, surface)
    if top > bottom:
        yield from band(lid - (0, 0, top - bottom), lid, surface)


def post(low: Doubles, high: Doubles, surface: Surface) -> Iterator[Face]:
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles), np.ones(12)])
    lid = (low + high) / 2 + circle * (high - low) / 2
    yield face(lid, surface)
    yield from band(lid - (0, 0, high[2] - low[2]), lid, surface)


def arrow(low: Doubles, high: Doubles, surface: Surface) -> Iterator[Face]:
    """A road marking that points along x."""
    shaft = [(0, 0.38, 1), (0.65, 0.38, 1), (0.65, 0.62, 1), (0, 0.62, 1)]
    for shares in (shaft, [(0.6, 0, 1), (1, 0.5, 1), (0.6, 1, 1)]):
        yield face(low + np.array(shares) * (high - low), surface)


def board(low: Doubles, high: Doubles, text: str, color: Doubles) -> Face:
    """An upright sign that reads from `low` towards `high`."""
    corners = np.array([low, (*high[:2], low[2]), high, (*low[:2], high[2])])
    return face(corners, sign(text, color, np.hypot(*(high - low)[:2]), high[2] - low[2]))


def bench(low: Doubles, high: Doubles, surface: Surface) -> Iterator[Face]:
    """A slatted seat whose back is on its far or left side."""
    frame = Surface(bgr("#34383d"))
    parts: list[tuple[Point, Point, Surface]]
    parts = [((0, y, 0.46), (1, y + 0.25, 0.52), surface) for y in (0, 0.3, 0.6)]
    parts += [((0, 0.88, z), (1, 0.96, z + 0.16), surface) for z in (0.62, 0.84)]
    parts += [((x, 0.05, 0), (x + 0.03, 0.15, 0.46), frame) for x in (0.06, 0.91)]
    parts += [((x, 0.9, 0), (x + 0.03, 1, 0.95), frame) for x in (0.06, 0.91)]
    size = high - low
    for start, end, cover in parts:
        shares = np.array([start, end])
        if size[1] > size[0]:
            shares = np.sort(shares[:, (1, 0, 2)] * (-1, 1, 1) + (1, 0, 0), axis=0)
        yield from box(low + shares[0] * size, low + shares[1] * size, cover)


def foliage(
    low: Doubles, high: Doubles, color: Doubles, random: np.random.Generator
) -> Iterator[Face]:
    """Tufts of leaves scattered through an ellipsoid."""
    middle, radii = (low + high) / 2, (high - low) / 2
    leaf_m = 0.05 + 0.11 * radii.min()
    for _ in range(int(6.5 * (radii.prod() ** (1 / 3) / leaf_m) ** 2)):
        outward = unit(random.normal(size=3))
        facing = unit(outward + random.normal((0, -0.4, 0.5), 0.4))
        along = unit(cross(facing, random.normal(size=3))) * leaf_m * 1.4
        across = cross(facing, along) * 0.6
        centre = middle + outward * radii * random.uniform(0.55, 1)
        shade = random.uniform(0.75, 1.25) + 0.2 * outward[2]
        corners = [centre + along, centre + across, centre - along, centre - across]
        yield face(corners, Surface(np.minimum(color * shade, 255)))


def car(color: Doubles, roof_m: float = CAR_SIZE_M[2]) -> list[Face]:
    """A car at the origin that faces along x. Later faces are in front of earlier ones."""

    def ring(rear: float, front: float, half_width: float, z: float, cut: float) -> Doubles:
        side = [(front, half_width - cut), (front - cut, half_width)]
        side += [(rear + cut, half_width), (rear, half_width - cut)]
        return np.array([(x, y, z) for x, y in side + [(x, -y) for x, y in reversed(side)]])

    def both_sides(corners: ArrayLike, cover: str) -> list[Face]:
        points = np.asarray(corners)
        return [face(each, Surface(bgr(cover))) for each in (points, points[::-1] * (1, -1, 1))]

    paint, glass = Surface(color), Surface(bgr("#33434f"))
    sill, bumper = ring(-2.02, 2.02, 0.84, 0.2, 0.25), ring(-2.1, 2.1, 0.88, 0.36, 0.25)
    waist, deck = ring(-2.1, 2.1, 0.88, 0.72, 0.25), ring(-2.0, 1.8, 0.8, 0.93, 0.22)
    faces = [*band(sill, bumper, Surface(color * 0.3)), *band(bumper, waist, paint)]
    faces += [*band(waist, deck, paint), face(deck, paint)]
    turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    circle = np.column_stack([np.cos(turn), np.zeros(12), np.sin(turn)])
    for axle in (-1.28, 1.3):
        faces += both_sides((axle, -0.89, 0.34) + circle * 0.35, "#18191b")
        faces += both_sides((axle, -0.9, 0.34) + circle * 0.2, "#a4a9ad")
    lamp = np.array([(2.11, 0.3, 0.56), (2.11, 0.66, 0.56), (2.11, 0.66, 0.72), (2.11, 0.3, 0.72)])
    faces += both_sides(lamp, "#f4f2e4") + both_sides(lamp[::-1] * (-1, 1, 1), "#a8161a")
    faces.append(face(lamp * (1, 1.4, 1) - (0, 0.672, 0.1), Surface(bgr("#1d1e20"))))
    # A taller car is an estate, whose roof reaches further back.
    longer_m = 0.55 * (roof_m > 1.48)
    belt = ring(-1.4 - longer_m, 1.05, 0.78, 0.93, 0.1)
    roof = ring(-0.85 - longer_m * 1.3, 0.3, 0.62, roof_m, 0.08)
    for index, pane in enumerate(band(belt, roof, glass)):
        faces.append(pane if index % 2 else replace(pane, surface=paint))
    pillar = [
        (-0.3, -0.79, 0.93),
        (-0.2, -0.79, 0.93),
        (-0.2, -0.63, roof_m),
        (-0.3, -0.63, roof_m),
    ]
    return [*faces, *both_sides(pillar, "#1d1e20"), face(roof, Surface(color * 0.9 + 22))]


def parked_car(
    low: Doubles, high: Doubles, color: Doubles, random: np.random.Generator
) -> Iterator[Face]:
    size = high - low
    heading = np.pi / 2 * (size[1] > size[0]) + np.pi * random.integers(2) + random.normal(0, 0.02)
    cosine, sine = np.cos(heading), np.sin(heading)
    rotation = np.array([(cosine, sine, 0), (-sine, cosine, 0), (0, 0, 1)])
    for part in car(color, size[2]):
        yield replace(part, corners=part.corners @ rotation + (low + high) / 2 * (1, 1, 0))


def faces_of(scene: Scene) -> list[Face]:
    random = np.random.default_rng(scene.seed)
    surfaces = {name: surface_of(material, random) for name, material in scene.materials.items()}
    faces: list[Face] = []
    for prop in scene.scenery:
        surface = Surface(bgr(prop.of)) if prop.of.startswith("#") else surfaces[prop.of]
        for copy in range(prop.repeat):
            low, high = np.array([prop.low, prop.high]) + np.multiply(prop.step, copy)
            faces += _shape(prop, low, high, surface, random)
    return faces


def _shape(
    prop: Prop, low: Doubles, high: Doubles, surface: Surface, random: np.random.Generator
) -> Iterator[Face]:
    match prop.shape:
        case "box":
            return box(low, high, surface)
        case "post":
            return post(low, high, surface)
        case "arrow":
            return arrow(low, high, surface)
        case "bench":
            return bench(low, high, surface)
        case "sign":
            return iter([board(low, high, prop.text, surface.color)])
        case "foliage":
            return foliage(low, high, surface.color, random)
        case "car":
            return parked_car(low, high, surface.color, random)
