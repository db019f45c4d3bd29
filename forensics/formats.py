"""Write counts in words, and rows as CSV or JSON that keep users' text as text."""

import csv
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import TextIO

Row = Mapping[str, object]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def counted(count: int, noun: str = "track") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def write_csv(out: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row[column]) for column in columns] for row in rows)


def write_json(out: TextIO, rows: Iterable[Row]) -> None:
    lines = (json.dumps(_plain(row), ensure_ascii=False) for row in rows)
    out.write("[" + ",\n ".join(lines) + "]\n")


def _plain(value: object) -> object:
    match value:
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case None | int() | str():
            return value
        case datetime():
            return value.isoformat(timespec="microseconds")
        case bytes():
            return value.hex()
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    return str(value)


def _cell(value: object) -> object:
    value = _plain(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = " ".join(map(str, value))
    # A spreadsheet would run such a camera or file name as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
