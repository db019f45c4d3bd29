"""Read tables of delimited text as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from forensics.errors import UsageError
from forensics.records import Doubles, Integers

DELIMITERS = ",;\t|"
HEADER_WITHIN_LINES = 20
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None


def column_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


@dataclass(frozen=True)
class TextTable:
    """Columns of trimmed text, without the empty rows."""

    path: Path
    columns: dict[str, pa.Array]
    lines: Integers
    """Each row's line in the file."""

    def refusal(self, name: str, row: int, cause: str) -> UsageError:
        value = self.columns[name][row].as_py()
        said = f"{name} is {value!r}" if value else f"{name} is empty"
        return UsageError(f"{self.path}, line {self.lines[row]}: {said}, {cause}.")

    def numbers(self, name: str) -> Doubles:
        """A column as numbers, with a decimal comma where that is the only way to read it."""
        text = self.columns[name]
        commas = pc.match_substring(text, ",")
        if pc.any(commas).as_py():
            could_group = pc.match_substring_regex(
                text.filter(commas), r"^[+-]?[1-9]\d{0,2},\d{3}$"
            )
            if pc.all(could_group).as_py() or pc.any(pc.match_substring(text, ".")).as_py():
                cause = "where the comma may mark decimals or thousands. Write 1234.5"
                raise self.refusal(name, pc.index(commas, True).as_py(), cause)
            text = pc.replace_substring(text, ",", ".")
        wrong = pc.index(pc.match_substring_regex(text, NUMBER), False).as_py()
        if wrong >= 0:
            raise self.refusal(name, wrong, "which is not a plain number such as 1234.5")
        return np.asarray(pc.cast(text, pa.float64()), np.float64)


def read_table(
    path: Path, required: Sequence[str], headless: Sequence[str] | None = None
) -> TextTable:
    """Read the table whose header has the `required` names; "a|b" asks for either.

    `headless` names the columns of a file that starts with numbers, such as MOT text.
    """
    text = read_text(path)
    top = text.split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]
    skipped, delimiter, names = _find_header(path, top, required, headless)
    blank_lines = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(DELIMITERS + " `\x1a"):
            return "error"
        blank_lines.append(row.number)
        return "skip"

    places = [str(place) for place in range(len(names))]
    try:
        table = pyarrow.csv.read_csv(
            io.BytesIO(text.encode() + b"\n"),
            pyarrow.csv.ReadOptions(skip_rows=skipped, column_names=places, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=judge,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.large_string())),
        )
    except pa.ArrowInvalid as error:
        cause = str(error).removeprefix("CSV parse error: ").replace("Row #", "line ")
        raise UsageError(f"{path}, {cause.splitlines()[0]}") from None
    cells = [pc.utf8_trim(column.combine_chunks(), ' \t\xa0"') for column in table.columns]
    filled = np.any([np.asarray(pc.binary_length(column)) > 0 for column in cells], axis=0)
    lines = np.arange(len(table) + len(blank_lines)) + skipped + 1
    lines = lines[~np.isin(lines, blank_lines)]
    if not filled.any():
        raise UsageError(f"{path} has no rows below its header.")
    columns = {name: cell.filter(filled) for name, cell in zip(names, cells, strict=True) if name}
    return TextTable(path, columns, lines[filled])


def read_rows(path: Path, required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row of a small table, with its line."""
    table = read_table(path, required)
    return list(zip(table.lines.tolist(), pa.table(table.columns).to_pylist(), strict=True))


def _find_header(
    path: Path, lines: list[str], required: Sequence[str], headless: Sequence[str] | None
) -> tuple[int, str, list[str]]:
    """The number of lines before the first row, the delimiter, and the column names."""
    fewest_missing = list(required)
    for number, line in enumerate(lines):
        for delimiter in DELIMITERS:
            cells = next(
                csv.reader([line[:50_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            names = [column_name(cell) for cell in cells]
            missing = [need for need in required if not set(need.split("|")) & set(names)]
            if not missing:
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise UsageError(f"{path} has two columns named {twice[0]}. Remove one.")
                return number + 1, delimiter, names
            fewest_missing = min(fewest_missing, missing, key=len)
            numeric = [re.match(NUMBER, cell.strip().replace(",", ".")) for cell in cells]
            no_header_yet = len(fewest_missing) == len(required)
            if headless and no_header_yet and sum(map(bool, numeric)) >= len(headless):
                return number, delimiter, [*headless, *[""] * (len(cells) - len(headless))]
    if not any(map(str.strip, lines)):
        raise UsageError(f"{path} is empty.")
    wanted = ", ".join(fewest_missing).replace("|", " or ")
    raise UsageError(f"{path} has no column named {wanted}. Its header must name the columns.")
