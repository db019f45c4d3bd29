"""Undo the trembling of a camera on a pole.

The shift is found on a few hundred strong edges: a walk to the best whole pixel, then one robust
step of Lucas and Kanade (1981). Turning and zooming are not modelled.
"""

import cv2
import numpy as np

from forensics.detection.pictures import BLACK, Picture
from forensics.kernels import kernel
from forensics.records import Bytes, Floats, Integers

REACH = 8
"""The largest shift followed, in pixels. A larger one is a moved camera."""
SMALLEST_SHIFT = 0.25
FEWEST_EDGES = 40
TILES = 16


class Steadier:
    """Lays pictures over one reference picture."""

    def __init__(self, reference: Bytes) -> None:
        across = cv2.Sobel(reference, cv2.CV_32F, 1, 0, scale=1 / 8)
        down = cv2.Sobel(reference, cv2.CV_32F, 0, 1, scale=1 / 8)
        places = np.concatenate([_strongest(np.abs(across)), _strongest(np.abs(down))])
        rows, columns = places.T
        self._places = places
        self._edges = np.stack(
            [plane[rows, columns] for plane in (reference, across, down)], axis=1, dtype=np.float32
        )
        # Edges in a few tiles only may all belong to one moving object.
        self._usable = len(places) >= max(FEWEST_EDGES, TILES * TILES // 2)

    def steady(self, picture: Picture) -> tuple[Picture, tuple[int, int]]:
        """The picture moved back into place, and the whole pixels (x, y) by which it was off."""
        if not self._usable:
            return picture, (0, 0)
        x, y = _shift(picture.luma, self._places, self._edges)
        if max(abs(x), abs(y)) < SMALLEST_SHIFT:
            return picture, (0, 0)
        chroma = np.stack([_moved(plane, x / 2, y / 2) for plane in picture.chroma])
        return Picture(_moved(picture.luma, x, y), chroma), (round(x), round(y))


def _moved(plane: Bytes, x: float, y: float) -> Bytes:
    height, width = plane.shape
    centre = ((width - 1) / 2 + x, (height - 1) / 2 + y)
    return np.asarray(cv2.getRectSubPix(plane, (width, height), centre))


def _strongest(slope: Floats) -> Integers:
    """(n, 2) row and column of the steepest place in each tile that has an edge."""
    margin = REACH + 2
    height, width = ((side - 2 * margin) // TILES for side in slope.shape)
    if min(height, width) < 1:
        return np.empty((0, 2), np.int64)
    inner = slope[margin : margin + TILES * height, margin : margin + TILES * width]
    tiles = inner.reshape(TILES, height, TILES, width).swapaxes(1, 2).reshape(TILES * TILES, -1)
    rows, columns = np.divmod(tiles.argmax(axis=1), width)
    tile_rows, tile_columns = np.divmod(np.arange(TILES * TILES), TILES)
    places = np.stack([rows + tile_rows * height, columns + tile_columns * width], axis=1)
    return np.asarray(places[tiles.max(axis=1) >= 4] + margin, np.int64)


@kernel
def _shift(luma: Bytes, places: Integers, edges: Floats) -> tuple[float, float]:
    seen = known = 1.0
    for index in range(len(places)):
        seen += luma[places[index, 0], places[index, 1]] - BLACK
        known += edges[index, 0] - BLACK
    gain = known / max(seen, 1.0)

    x = y = 0
    unmoved = least = np.inf
    for attempt in range(REACH // 2):
        from_x, from_y = x, y
        # The eight neighbours first: a steady camera needs no more.
        for step in range(25):
            step_x, step_y = (step + 2) % 5 - 2, (step // 5 + 2) % 5 - 2
            if max(abs(step_x), abs(step_y)) == 2 and least < 6 * len(places):
                continue
            error = 0.0
            for index in range(len(places)):
                value = luma[places[index, 0] + from_y + step_y, places[index, 1] + from_x + step_x]
                error += min(abs((value - BLACK) * gain + BLACK - edges[index, 0]), 30.0)
            if attempt == 0 and step == 0:
                unmoved = error
                if error < 2 * len(places):
                    return 0.0, 0.0
            if error < least:
                least, x, y = error, from_x + step_x, from_y + step_y
        if x == from_x and y == from_y:
            break
    if least > 0.95 * unmoved:
        x = y = 0
    if least > 20 * len(places):
        return 0.0, 0.0

    xx = xy = yy = along_x = along_y = 0.0
    for index in range(len(places)):
        value = luma[places[index, 0] + y, places[index, 1] + x]
        residual = (value - BLACK) * gain + BLACK - edges[index, 0]
        across, down = edges[index, 1], edges[index, 2]
        steepness = across * across + down * down
        if residual * residual < steepness + 25:
            xx += across * across / steepness
            xy += across * down / steepness
            yy += down * down / steepness
            along_x += across * residual / steepness
            along_y += down * residual / steepness
    determinant = (xx + 1) * (yy + 1) - xy * xy
    return (
        x - ((yy + 1) * along_x - xy * along_y) / determinant,
        y - ((xx + 1) * along_y - xy * along_x) / determinant,
    )
