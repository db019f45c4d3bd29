"""Moving cars, drawn as flat faces."""

import cv2
import numpy as np

from forensics.demo.lens import Lens, unit
from forensics.demo.scene import Light
from forensics.demo.solids import car
from forensics.demo.textures import bgr
from forensics.demo.traffic import Mover
from forensics.records import Doubles

PAINTS = ("#e4e5e3", "#1f3f7a", "#9c1f24", "#c3c8cd", "#1f5a46", "#2f74b5", "#c46a1e", "#5b2440")


class CarPainter:
    """Paints the faces of a car that are turned towards the camera, lit like the parked ones."""

    def __init__(self, mover: Mover, lens: Lens, light: Light) -> None:
        random = np.random.default_rng(mover.seed)
        faces = car(bgr(mover.color or str(random.choice(PAINTS))), random.uniform(1.38, 1.56))
        self.points = mover.placed(np.vstack([face.corners for face in faces]))
        self.margin_m = 0.1
        ends = np.cumsum([len(face.corners) for face in faces])
        self._spans = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        normals = mover.placed(np.array([face.normal for face in faces])) - mover.places[:, None]
        self._facing = (normals * (lens.position - self.points[:, ends - 1])).sum(axis=2) > 0
        direct = np.maximum(normals @ unit(light.toward_sun), 0)[..., None]
        strength = (0.86 + 0.14 * normals[..., 2:]) * light.ambient + direct * light.sun
        colors = np.array([face.surface.color for face in faces]) * strength[..., ::-1]
        self._colors = np.insert(np.minimum(colors, 255), 3, 255, axis=2)

    def paint(self, step: int, canvas: cv2.typing.MatLike, pixels: Doubles, zoom: int) -> None:
        corners = np.rint(pixels * 16).astype(np.int32)
        colors = self._colors[step].tolist()
        for index in np.flatnonzero(self._facing[step]).tolist():
            cv2.fillConvexPoly(canvas, corners[self._spans[index]], colors[index], shift=4)
