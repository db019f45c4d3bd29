"""Colours, repeating surface textures and lettering."""

from dataclasses import dataclass

import cv2
import numpy as np

from forensics.demo.scene import Material
from forensics.records import Doubles, Floats

SIDE_PX = 512
SIDE_M = 9.0


@dataclass(frozen=True)
class Surface:
    """What covers a face."""

    color: Doubles
    """Blue, green and red, from 0 to 255."""
    image: cv2.typing.MatLike | None = None
    size_m: tuple[float, float] = (1.0, 1.0)
    """The area that the image covers before it repeats."""
    glows: bool = False


def bgr(color: str) -> Doubles:
    return np.array(list(bytes.fromhex(color.removeprefix("#")))[::-1], dtype=np.float64)


def surface_of(material: Material, random: np.random.Generator) -> Surface:
    color = bgr(material.color)
    if not (material.grain or material.stains or material.tile_m):
        return Surface(color, glows=material.glows)
    shade = 1 + material.grain * random.standard_normal((SIDE_PX, SIDE_PX), dtype=np.float32)
    for cells, weight in ((4, 1.0), (16, 0.6), (64, 0.45)):
        shade += material.stains * weight * _clouds(cells, random)
    size_m = (SIDE_M, SIDE_M)
    if material.tile_m:
        width_m, height_m = material.tile_m
        # Powers of two divide the image evenly, so that it repeats without a seam.
        columns, rows = (
            min(64, 2 ** round(np.log2(SIDE_M / side_m))) for side_m in material.tile_m
        )
        shade *= _tiles(columns, rows, material, random)
        size_m = (columns * width_m, rows * height_m)
    image = cv2.merge([cv2.convertScaleAbs(shade, alpha=level) for level in color])
    return Surface(color, image, size_m, material.glows)


def _clouds(cells: int, random: np.random.Generator) -> Floats:
    """Smooth noise whose opposite edges meet."""
    coarse = np.pad(random.standard_normal((cells, cells), dtype=np.float32), 2, mode="wrap")
    cell_px = SIDE_PX // cells
    smooth = cv2.resize(coarse, None, fx=cell_px, fy=cell_px, interpolation=cv2.INTER_CUBIC)
    return np.asarray(smooth[2 * cell_px : -2 * cell_px, 2 * cell_px : -2 * cell_px], np.float32)


def _tiles(columns: int, rows: int, material: Material, random: np.random.Generator) -> Floats:
    width_px, height_px = SIDE_PX // columns, SIDE_PX // rows
    shades = random.normal(1, material.tile_variation, (rows, columns)).astype(np.float32)
    tiles = shades.repeat(height_px, axis=0).repeat(width_px, axis=1)
    tiles[::height_px] = tiles[:, ::width_px] = material.joint
    if material.staggered:
        odd_rows = np.arange(SIDE_PX) // height_px % 2 == 1
        tiles[odd_rows] = np.roll(tiles[odd_rows], width_px // 2, axis=1)
    return tiles


def lettering(text: str, size_px: int) -> cv2.typing.MatLike:
    """One line of white text on black, with a thin margin."""
    font = cv2.FontFace("sans")
    image = np.zeros((size_px * 3 // 2, size_px * (len(text) + 1)), np.uint8)
    (end, _), _ = cv2.putText(image, text, (2, size_px * 11 // 10), (255,), font, size_px, 500)
    return image[:, : end + 2]


def sign(text: str, color: Doubles, width_m: float, height_m: float) -> Surface:
    """A board with centred lines of text, dark on a pale board and white on a dark one."""
    width_px, height_px = round(width_m * 128), round(height_m * 128)
    lines = [lettering(line, 48) for line in text.splitlines()]
    widest = max(line.shape[1] for line in lines)
    block = np.vstack([np.pad(line, ((0, 0), (0, widest - line.shape[1]))) for line in lines])
    scale = 0.88 * min(width_px / widest, height_px / len(block))
    block = cv2.resize(block, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    ink = np.zeros((height_px, width_px, 1))
    top, left = (height_px - block.shape[0]) // 2, (width_px - block.shape[1]) // 2
    ink[top : top + block.shape[0], left : left + block.shape[1], 0] = block / 255
    image = color + ink * ((40 if color.mean() > 150 else 245) - color)
    return Surface(color, image.astype(np.uint8), (width_m, height_m), glows=True)
