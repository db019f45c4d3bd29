"""Read boxes from MOT text and from the ground-truth table of Molina and others."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from forensics.delimited import DELIMITERS, NUMBER, TextTable, read_table, read_text
from forensics.errors import UsageError
from forensics.evaluation.boxes import TrackBoxes
from forensics.records import Bools, Doubles, Integers

FRAME, IDENTITY = "frame", "id|track_id"
BOX_HEADINGS = {
    "mot": ("left|bb_left", "top|bb_top", "width|bb_width", "height|bb_height"),
    "molina": ("min_x|x_min|xmin", "max_x|x_max|xmax", "min_y|y_min|ymin", "max_y|y_max|ymax"),
}
CONFIDENCE = "conf|confidence"
UNHEADED = ("frame", "id", *(f"column {place}" for place in range(3, 8)))
LAYOUTS = (
    "MOT text starts frame,id,left,top,width,height,conf and "
    "Molina's table is frame,id,min_x,max_x,min_y,max_y,line"
)


@dataclass(frozen=True)
class TrackFile:
    layout: str
    boxes: TrackBoxes
    counted: Bools
    """False where MOT text has a confidence of 0, which in a truth means "do not score"."""


def read_tracks(path: Path, layout: str | None = None) -> TrackFile:
    """`layout` is mot or molina; without it the header or the seventh column decides."""
    text = read_text(path)
    if not text.strip():
        nothing = np.zeros(0, np.int64)
        return TrackFile(
            layout or "mot", TrackBoxes(nothing, nothing, np.zeros((0, 4))), nothing > 0
        )
    table = _table(path, text)
    layout = layout or _layout(table)
    headed = UNHEADED[-1] not in table.columns
    headings = BOX_HEADINGS[layout] if headed else UNHEADED[2:6]
    names = [_heading(table, each) for each in (FRAME, IDENTITY, *headings)]
    frames, identities = (_whole_numbers(table, name) for name in names[:2])
    _check_once_a_frame(table, names[1], frames, identities)
    counted = np.ones(len(frames), bool)
    confidence = _find(table, CONFIDENCE if headed else UNHEADED[-1])
    if layout == "mot" and confidence:
        counted = table.numbers(confidence) != 0
    boxes = _boxes(table, names[2:], layout)
    return TrackFile(layout, TrackBoxes(frames, identities, boxes), counted)


def _table(path: Path, text: str) -> TextTable:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    number, first = lines[0]
    if re.match(r"\s*\d+ +-?\d", first) and not set(first.strip()) & set(DELIMITERS):
        cells = [_first_cells(path, number, line.split()) for number, line in lines]
        columns = dict(zip(UNHEADED, map(pa.array, zip(*cells, strict=True)), strict=True))
        return TextTable(path, columns, np.array([number for number, _ in lines]))
    # A first row with a slip in it would otherwise be passed over as a title.
    if start := re.match(rf"\s*\d+\s*([{DELIMITERS}])", first):
        _first_cells(path, number, first.split(start[1]))
    return read_table(path, [FRAME, IDENTITY], UNHEADED)


def _first_cells(path: Path, line: int, cells: list[str]) -> list[str]:
    cells = cells[: len(UNHEADED)]
    for name, cell in zip(UNHEADED, cells, strict=False):
        if not re.match(NUMBER, cell.strip(' \xa0"').replace(",", "."), re.ASCII):
            raise UsageError(f"{path}, line {line}: {name} is {cell!r}, not a number. {LAYOUTS}.")
    if len(cells) < len(UNHEADED):
        raise UsageError(f"{path}, line {line} has fewer than seven numbers. {LAYOUTS}.")
    return cells


def _layout(table: TextTable) -> str:
    if UNHEADED[-1] not in table.columns:
        return "molina" if _find(table, BOX_HEADINGS["molina"][0]) else "mot"
    # Molina's seventh column numbers the lines, where MOT text has a confidence.
    seventh = np.sort(table.numbers(UNHEADED[-1]))
    steps = np.diff(seventh)
    numbers_lines = len(steps) and seventh[-1] > 1 and steps.min() == np.median(steps) == 1
    return "molina" if numbers_lines else "mot"


def _find(table: TextTable, choices: str) -> str | None:
    return next((name for name in choices.split("|") if name in table.columns), None)


def _heading(table: TextTable, choices: str) -> str:
    if name := _find(table, choices):
        return name
    raise UsageError(f"{table.path} has no column named {choices.split('|')[0]}. {LAYOUTS}.")


def _refuse_first(table: TextTable, name: str, wrong: Bools, cause: str) -> None:
    if wrong.any():
        raise table.refusal(name, int(wrong.argmax()), cause)


def _whole_numbers(table: TextTable, name: str) -> Integers:
    values = table.numbers(name)
    wrong = (values != np.round(values)) | (np.abs(values) >= 2**53)
    _refuse_first(table, name, wrong, "but must be a whole number of at most 15 digits")
    return values.astype(np.int64)


def _check_once_a_frame(
    table: TextTable, name: str, frames: Integers, identities: Integers
) -> None:
    repeated = np.ones(len(frames), bool)
    repeated[np.unique([frames, identities], axis=1, return_index=True)[1]] = False
    cause = "which already has a box in this frame. Give each track an id of its own"
    _refuse_first(table, name, repeated, cause)


def _boxes(table: TextTable, names: list[str], layout: str) -> Doubles:
    boxes = np.column_stack([table.numbers(name) for name in names])
    for name, values in zip(names, boxes.T, strict=True):
        _refuse_first(table, name, np.abs(values) > 1e9, "which is beyond any picture. Give pixels")
    size_names, cause = names[2:], f"but a size cannot be negative. {LAYOUTS}"
    if layout == "molina":
        boxes = np.hstack([boxes[:, ::2], boxes[:, 1::2] - boxes[:, ::2]])
        size_names, cause = names[1::2], f"which is less than its minimum. {LAYOUTS}"
    for name, sizes in zip(size_names, boxes[:, 2:].T, strict=True):
        _refuse_first(table, name, sizes < 0, cause)
    return boxes
