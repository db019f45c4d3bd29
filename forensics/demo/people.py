"""Jointed figures that walk, run and stand, drawn as shaded strokes, and a bag."""

from dataclasses import dataclass

import cv2
import numpy as np

from forensics.demo.lens import Lens
from forensics.demo.scene import FPS
from forensics.demo.textures import bgr
from forensics.demo.traffic import Mover
from forensics.records import Doubles

TOPS = (
    *("#23395d", "#7d2230", "#2f6144", "#1f2024", "#2f6db5", "#c8862a", "#5a3a78"),
    *("#1d7a80", "#b4472c", "#454c28", "#b03a6b", "#383d48", "#5b3a26", "#4f8fcf"),
)
TROUSERS = ("#1c2740", "#19191c", "#2b4468", "#2d2f36", "#40301f", "#22324f", "#263327")
SKINS = ("#e6b796", "#d39b74", "#a9714b", "#754a30", "#edc3a6")
HAIR = ("#1b1512", "#33231a", "#5a3a20", "#8c6a35", "#201d1d", "#62605f")
BAGS = ("#22242a", "#6a4326", "#8e2b24", "#27486b")
BODY_M = 1.75


@dataclass(frozen=True)
class Stroke:
    """A line through joints, with round ends."""

    joints: Doubles
    """(frames, k, 3) as (forward, left, up) in metres."""
    radius_m: float
    color: Doubles


def _joined(*joints: Doubles) -> Doubles:
    return np.stack(joints, axis=1)


def _limb(start: Doubles, angle: Doubles, length_m: float) -> Doubles:
    """The far end of a limb that hangs from `start`, swung forward by `angle`."""
    direction: Doubles = np.column_stack([np.sin(angle), 0 * angle, -np.cos(angle)])
    return start + length_m * direction


def person(mover: Mover) -> list[Stroke]:
    random = np.random.default_rng(mover.seed)
    top, trousers, skin, hair, bag = (
        bgr(str(random.choice(colors))) * random.uniform(0.9, 1.08)
        for colors in (TOPS, TROUSERS, SKINS, HAIR, BAGS)
    )
    top = bgr(mover.color) if mover.color else top
    scale, build = random.uniform(1.6, 1.88) / BODY_M, random.uniform(0.92, 1.12)
    long_coat, long_hair, backpack, short_sleeves, open_front = random.random(5) < 0.3

    speed_m_s = np.linalg.norm(np.gradient(mover.places, axis=0), axis=1) * FPS
    stride, run = np.clip(speed_m_s / 1.3, 0, 1), np.clip(speed_m_s - 2.2, 0, 1)
    cycle = 2 * np.pi * np.cumsum(speed_m_s / FPS / (1.45 * scale + run)) + random.uniform(0, 7)
    bounce_m = (0.02 * stride + 0.03 * run) * (np.cos(2 * cycle) - 1)
    hips = np.column_stack([0 * cycle, 0.015 * stride * np.cos(cycle), 0.93 + bounce_m])
    neck = _limb(hips, np.pi - 0.04 * stride - 0.22 * run, 0.47)
    head = _limb(neck, np.pi - 0.1 - 0.2 * run, 0.235)

    def at(joint: Doubles, forward: float = 0, left: float = 0, up: float = 0) -> Doubles:
        return joint + np.array([forward, left * build, up], np.float64)

    parts: list[tuple[Doubles, float, Doubles]] = []
    for side in (1, -1):
        swing = side * np.sin(cycle)
        thigh = (0.38 * stride + 0.3 * run) * swing + 0.08 * stride + 0.15 * run
        bend = (0.85 * stride + 0.8 * run) * np.maximum(side * np.cos(cycle + 0.5), 0) ** 2
        hip = at(hips, left=side * 0.085, up=-0.03)
        knee = _limb(hip, thigh, 0.42)
        ankle = _limb(knee, thigh - bend - 0.1 * stride - 0.3 * run, 0.42)
        toe = _limb(ankle, 0.6 * (thigh - bend) + 1.45, 0.14)
        shoulder = at(neck, left=side * 0.185, up=0.01)
        arm = -(0.34 * stride + 0.45 * run) * swing - 0.05
        elbow = at(_limb(shoulder, arm, 0.29), left=side * 0.04)
        wrist = _limb(elbow, arm * 1.2 + 0.3 + 1.2 * run, 0.24)
        parts += [
            (_joined(hip, knee), 0.078, trousers),
            (_joined(knee, ankle), 0.058, trousers),
            (_joined(ankle, toe), 0.045, bgr("#1b1a1a")),
            (_joined(shoulder, elbow), 0.052, top * 0.92),
            (_joined(elbow, wrist), 0.042, skin if short_sleeves else top * 0.92),
            (_joined(wrist, wrist + (wrist - elbow) * 0.25), 0.036, skin),
        ]
    hem_m = -0.2 if long_coat else 0.06
    outline = [at(neck, left=0.1), at(neck, left=-0.1)]
    outline += [at(hips, left=-0.07, up=hem_m), at(hips, left=0.07, up=hem_m)]
    parts += [
        (_joined(*outline, outline[0]), 0.108, top),
        (_joined(at(neck, up=0.1), at(neck, 0.01, up=0.16)), 0.045, skin * 0.85),
        (_joined(at(head, 0.025), at(head, 0.035, up=-0.05)), 0.078, skin),
        (_joined(at(head, 0.0, up=0.035), at(head, -0.025, up=0.01)), 0.09, hair),
    ]
    if long_hair:
        parts.append((_joined(at(head, -0.04), at(head, -0.08, up=-0.17)), 0.085, hair))
    if backpack:
        parts.append((_joined(at(neck, -0.17, up=-0.08), at(hips, -0.17, up=0.2)), 0.125, bag))
    if open_front:
        shirt = _joined(at(neck, 0.08, up=0.03), at(hips, 0.08, up=0.16))
        parts.append((shirt, 0.032, bgr("#d9d9d4")))
    return [
        Stroke(joints * scale, radius_m * scale * build, color) for joints, radius_m, color in parts
    ]


def bag(mover: Mover) -> list[Stroke]:
    """A packed holdall."""

    def stroke(points: list[tuple[float, float]], radius_m: float, color: str) -> Stroke:
        joints = np.array([(forward, 0, up) for forward, up in points])
        return Stroke(np.tile(joints, (len(mover.places), 1, 1)), radius_m, bgr(color))

    body = [(-0.2, 0.14), (0.2, 0.14), (0.19, 0.33), (-0.19, 0.33), (-0.2, 0.14)]
    handle = [(-0.12, 0.42), (-0.07, 0.56), (0.07, 0.56), (0.12, 0.42)]
    return [stroke(body, 0.14, "#b3201f"), stroke(handle, 0.016, "#1b1a1a")]


class StrokePainter:
    """Paints strokes from far to near, each with a lighter core that makes it look round."""

    def __init__(self, strokes: list[Stroke], mover: Mover, lens: Lens) -> None:
        self.points = mover.placed(np.concatenate([each.joints for each in strokes], axis=1))
        self.margin_m = 0.15
        ends = np.cumsum([each.joints.shape[1] for each in strokes])
        self._spans = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        _, depths_m = lens.project(self.points)
        middles_m = np.column_stack([depths_m[:, span].mean(axis=1) for span in self._spans])
        self._order = np.argsort(-middles_m, axis=1, kind="stable")
        self._radii = lens.focal_px * np.array([each.radius_m for each in strokes]) / middles_m
        self._tones = [
            [(*np.minimum(each.color * level, 255).tolist(), 255) for level in (0.72, 1.05)]
            for each in strokes
        ]

    def paint(self, step: int, canvas: cv2.typing.MatLike, pixels: Doubles, zoom: int) -> None:
        outer = np.rint(pixels * 16).astype(np.int32)
        inner = outer - round(self._radii[step].mean() * zoom * 4)
        radii = (self._radii[step] * zoom).tolist()
        for index in self._order[step].tolist():
            span, (dark, light) = self._spans[index], self._tones[index]
            width = 2 * radii[index]
            cv2.polylines(canvas, [outer[span]], False, dark, max(round(width - 0.5), 1), shift=4)
            cv2.polylines(canvas, [inner[span]], False, light, max(round(width * 0.6), 1), shift=4)
