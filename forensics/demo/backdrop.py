"""Render a camera's empty scene once: a depth buffer, a shadow map and simple lighting."""

from dataclasses import dataclass

import cv2
import numpy as np

from forensics.demo.lens import Lens, unit
from forensics.demo.scene import HEIGHT, WIDTH, Camera, Light, Scene
from forensics.demo.solids import Face, cross, faces_of
from forensics.records import Doubles, Floats, Integers

NEAR_M = 0.3
SUN_DISTANCE_M = 300.0
GROUND_M = 0.2
"""Anything lower than this, such as a kerb or a mat, hides nobody."""


@dataclass(frozen=True)
class Backdrop:
    picture: cv2.typing.MatLike
    range_m: Floats
    """For each pixel, the range beyond which a figure is hidden by scenery."""


@dataclass(frozen=True)
class View:
    """What each pixel of a lens meets first."""

    color: cv2.typing.MatLike
    nearness: Floats
    """One over the depth."""
    face: Integers


def render_backdrop(scene: Scene) -> Backdrop:
    faces = faces_of(scene)
    lens = Lens.of(scene.camera, WIDTH * 2, HEIGHT * 2)
    view = _rasterize(faces, lens)
    places = _places(view, lens)
    normals = np.array([face.normal for face in faces], np.float32).take(view.face, axis=0)
    light = _daylight(scene.light, places, normals, _sunlit(scene, faces, places, normals))
    light[np.array([face.surface.glows for face in faces])[view.face]] = 1
    picture = _halved(cv2.multiply(view.color, light, dtype=cv2.CV_32F))
    places = places[::2, ::2]
    on_ground = places[..., 2] < GROUND_M
    if scene.light.floor_shine:
        upright = [face for face in faces if face.corners[:, 2].max() > GROUND_M]
        mirrored = _rasterize(upright, Lens.of(scene.camera).mirrored()).color
        reflection = cv2.GaussianBlur(mirrored, (0, 0), 1.5, sigmaY=4)
        picture += scene.light.floor_shine * on_ground[..., None] * (reflection - picture)
    rows, columns = np.ogrid[-0.56 : 0.56 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    vignette = 1 - 0.16 * (rows**2 + columns**2)
    range_m = np.where(on_ground, np.inf, lens.range_m(places.astype(np.float64)))
    return Backdrop(cv2.convertScaleAbs(picture * vignette[..., None]), range_m.astype(np.float32))


def _halved(image: cv2.typing.MatLike) -> Floats:
    return np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), "f4")


def _rasterize(faces: list[Face], lens: Lens, textured: bool = True) -> View:
    size = (lens.height, lens.width)
    view = View(np.full((*size, 3), 170, np.uint8), np.full(size, 1e-3, "f4"), np.zeros(size, "i8"))
    matrix = lens.matrix
    to_ray = np.linalg.inv(matrix)
    columns, rows = np.arange(lens.width, dtype="f4"), np.arange(lens.height, dtype="f4")[:, None]
    for index, face in enumerate(faces):
        offsets = face.corners - lens.position
        distance_m = float(face.normal @ offsets[0])
        if distance_m > -1e-3 or len(seen := _in_front(offsets @ matrix.T)) < 3:
            continue
        outline = np.rint(seen[:, :2] / seen[:, 2:]).astype(np.int32)
        left, top, width, height = cv2.boundingRect(outline)
        right, bottom = min(left + width, lens.width), min(top + height, lens.height)
        left, top = max(left, 0), max(top, 0)
        if left >= right or top >= bottom:
            continue
        region = np.s_[top:bottom, left:right]
        mask = np.zeros((bottom - top, right - left), np.uint8)
        cv2.fillPoly(mask, [outline], (1,), offset=(-left, -top))
        per_column, per_row, level = (face.normal @ to_ray / distance_m).tolist()
        # The outline is rounded to pixels, and beyond it a face seen edge-on would leap forward.
        nearness = np.minimum(
            columns[left:right] * per_column + (rows[top:bottom] * per_row + level),
            1 / float(seen[:, 2].min()),
        )
        shows = mask.view(bool) & (nearness >= view.nearness[region])
        np.copyto(view.nearness[region], nearness, where=shows)
        if textured:
            np.copyto(view.face[region], index, where=shows)
            cover = _cover(face, lens, (left, top, right - left, bottom - top))
            cv2.copyTo(cover, shows.view(np.uint8), view.color[region])
    return view


def _in_front(seen: Doubles) -> Doubles:
    """Cut off the part of a polygon that is behind the lens."""
    if seen[:, 2].min() >= NEAR_M:
        return seen
    kept = []
    for start, end in zip(seen, np.roll(seen, -1, axis=0), strict=True):
        if start[2] >= NEAR_M:
            kept.append(start)
        if (start[2] >= NEAR_M) != (end[2] >= NEAR_M):
            kept.append(start + (end - start) * (NEAR_M - start[2]) / (end[2] - start[2]))
    return np.array(kept)


def _cover(face: Face, lens: Lens, region: tuple[int, int, int, int]) -> cv2.typing.MatLike:
    """The face's plane, painted, as it looks in a region of the picture."""
    left, top, width, height = region
    surface = face.surface
    if surface.image is None:
        plain = np.empty((height, width, 3), np.uint8)
        return cv2.rectangle(plain, (0, 0), (width, height), surface.color.tolist(), cv2.FILLED)
    along = unit(face.corners[1] - face.corners[0])
    texel_m = np.divide(surface.size_m, surface.image.shape[1::-1])
    origin = face.corners[-1] - lens.position
    plane = np.column_stack([along * texel_m[0], cross(along, face.normal) * texel_m[1], origin])
    homography = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ lens.matrix @ plane
    return cv2.warpPerspective(
        surface.image, homography, (width, height), borderMode=cv2.BORDER_WRAP
    )


def _places(view: View, lens: Lens) -> Floats:
    """The point of the scene, (rows, columns, 3), that each pixel shows."""
    depth = 1 / view.nearness
    columns, rows = np.arange(lens.width, dtype="f4"), np.arange(lens.height, dtype="f4")[:, None]
    to_scene = np.column_stack([np.linalg.inv(lens.matrix), lens.position])
    return np.asarray(cv2.transform(cv2.merge([columns * depth, rows * depth, depth]), to_scene))


def _sunlit(scene: Scene, faces: list[Face], places: Floats, normals: Floats) -> Floats:
    """How much direct sun falls on each pixel, found by looking at the scene from the sun."""
    toward_sun = unit(scene.light.toward_sun)
    target = scene.camera.looks_at
    x, y, z = target + toward_sun * SUN_DISTANCE_M
    reach_m = 1.2 * np.linalg.norm(np.subtract(target, scene.camera.position))
    angle_deg = 2 * np.degrees(reach_m / SUN_DISTANCE_M)
    sun = Lens.of(
        Camera(position=(x, y, z), looks_at=target, field_of_view_deg=angle_deg), 900, 900
    )
    casting = [face for face in faces if not face.surface.glows and face.corners[:, 2].max() > 0.05]
    nearest = _rasterize(casting, sun, textured=False).nearness
    # Lifting each point off its face keeps a face from shading itself.
    lifted = cv2.scaleAdd(normals, 0.06, places)
    to_sun = np.column_stack([sun.matrix, -sun.matrix @ sun.position])
    column, row, depth = cv2.split(cv2.transform(lifted, to_sun))
    blocker = cv2.remap(
        nearest, cv2.divide(column, depth), cv2.divide(row, depth), cv2.INTER_NEAREST
    )
    lit = cv2.GaussianBlur((blocker * (depth - 0.05) < 1).astype(np.float32), (0, 0), 2)
    return np.asarray(lit * np.maximum(cv2.transform(normals, toward_sun[None]), 0), np.float32)


def _daylight(light: Light, places: Floats, normals: Floats, sunlit: Floats) -> Floats:
    # Soft light changes slowly, so half the resolution does.
    near, facing = _halved(places), _halved(normals)
    soft = 0.86 + facing @ np.array([0.05, -0.02, 0.14], np.float32)
    for radius_px, reach_m in ((3, 0.16), (12, 0.7)):
        # In a corner, the average of the surroundings stands above the surface.
        around = cv2.stackBlur(near, (radius_px * 4 + 1,) * 2) - near
        rise_m = np.einsum("ijk,ijk->ij", around, facing)
        # What is in front in the picture but far away in the scene shades nothing.
        remoteness = np.einsum("ijk,ijk->ij", around, around) / reach_m**2
        soft *= 1 - 0.45 * np.tanh(2 * np.maximum(rise_m, 0) / reach_m) / (1 + 6 * remoteness)
    for lamp in light.lamps:
        toward = np.array(lamp, np.float32) - near
        squared_m = np.einsum("ijk,ijk->ij", toward, toward)
        soft += np.maximum(np.einsum("ijk,ijk->ij", toward, facing), 0) / (1 + squared_m) ** 1.5
    both = cv2.merge([cv2.resize(soft, sunlit.shape[::-1]), sunlit])
    return np.asarray(cv2.transform(both, np.column_stack([light.ambient, light.sun])[::-1]))
