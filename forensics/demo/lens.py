"""A pinhole camera: from metres in the scene to pixels."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from forensics.demo.scene import HEIGHT, WIDTH, Camera
from forensics.records import Doubles


def unit(vector: ArrayLike) -> Doubles:
    values = np.asarray(vector, dtype=np.float64)
    return values / float(np.linalg.norm(values))


@dataclass(frozen=True)
class Lens:
    position: Doubles
    axes: Doubles
    """(3, 3) the directions right, down and forward."""
    focal_px: float
    width: int
    height: int

    @classmethod
    def of(cls, camera: Camera, width: int = WIDTH, height: int = HEIGHT) -> "Lens":
        forward = unit(np.subtract(camera.looks_at, camera.position))
        right = unit(np.cross(forward, (0, 0, 1)))
        axes = np.array([right, np.cross(forward, right), forward])
        focal_px = width / 2 / np.tan(np.radians(camera.field_of_view_deg) / 2)
        return cls(np.array(camera.position), axes, float(focal_px), width, height)

    def mirrored(self) -> "Lens":
        """The camera that sees what a polished floor reflects."""
        return replace(self, position=self.position * (1, 1, -1), axes=self.axes * (1, 1, -1))

    @property
    def matrix(self) -> Doubles:
        """(3, 3) from an offset from the camera to (column, row, 1) times depth."""
        focal, column, row = self.focal_px, (self.width - 1) / 2, (self.height - 1) / 2
        inner: Doubles = np.array([[focal, 0, column], [0, focal, row], [0, 0, 1]])
        return inner @ self.axes

    def project(self, points: Doubles) -> tuple[Doubles, Doubles]:
        """Pixels (..., 2) and depths (...) of points (..., 3)."""
        seen = (points - self.position) @ self.matrix.T
        return seen[..., :2] / seen[..., 2:], seen[..., 2]

    def range_m(self, points: Doubles) -> Doubles:
        """How far ahead points (..., 2 or 3) are along the ground: the same from head to foot."""
        return np.asarray((points[..., :2] - self.position[:2]) @ unit(self.axes[2, :2]))
