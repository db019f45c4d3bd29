"""Write the rows of a search or a query as CSV, JSON or Parquet, a batch at a time."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Literal, TypeAlias, get_args

import numpy as np
import pyarrow as pa

from forensics.errors import UsageError
from forensics.formats import FORMULA_STARTS, write_csv, write_json
from forensics.search.views import rows_of
from forensics.times import SECOND_US, to_datetime, zone_named

ResultFormat = Literal["csv", "json", "parquet"]
Rows: TypeAlias = pa.Table | pa.RecordBatchReader

BATCH_ROWS = 1 << 16
FEW_ROWS = 2000
"""Below this, writing row by row takes less time than loading Arrow's functions."""
_MINUTE_US = 60 * SECOND_US


def format_of(out: Path) -> ResultFormat:
    formats: dict[str, ResultFormat] = {f".{each}": each for each in get_args(ResultFormat)}
    if out.suffix.lower() not in formats:
        raise UsageError(f"The name {out.name} must end in one of: {', '.join(formats)}.")
    return formats[out.suffix.lower()]


def distinct(names: list[str]) -> list[str]:
    """A query may give two columns one name, and a row can hold only one of them."""
    return [
        name if names.index(name) == at else f"{name}_{at + 1}" for at, name in enumerate(names)
    ]


def as_bytes(rows: Rows, format_name: ResultFormat) -> bytes:
    out = io.BytesIO()
    write_results(rows, format_name, out)
    return out.getvalue()


def as_text(table: pa.Table) -> pa.Table:
    """The table with all but its plain numbers spelled out, which any grid can show."""
    is_number = [
        pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in table.schema.types
    ]
    rows = rows_of(table)
    return pa.table(
        {
            name: table[name] if keep else [None if r[name] is None else str(r[name]) for r in rows]
            for name, keep in zip(table.column_names, is_number, strict=True)
        }
    )


def write_results(rows: Rows, format_name: ResultFormat, out: BinaryIO) -> None:
    names = distinct(rows.schema.names)
    reader = rows.to_reader(BATCH_ROWS) if isinstance(rows, pa.Table) else rows
    tables = (pa.Table.from_batches([batch]).rename_columns(names) for batch in reader)
    if format_name == "parquet":
        import pyarrow.parquet as pq

        schema = pa.schema(map(pa.Field.with_name, rows.schema, names))
        with pq.ParquetWriter(out, schema, compression="zstd") as writer:
            for table in tables:
                writer.write_table(table)
    elif format_name == "json":
        text = io.StringIO()
        write_json(text, (row for table in tables for row in rows_of(table)))
        out.write(text.getvalue().encode())
    else:
        out.writelines(_csv(names, tables))


def _csv(names: list[str], tables: Iterator[pa.Table]) -> Iterator[bytes]:
    def row_by_row(rows: list[dict[str, object]]) -> bytes:
        text = io.StringIO()
        write_csv(text, names, rows)
        return text.getvalue().encode()

    yield (header := row_by_row([]))
    for table in tables:
        lines = _lines(table) if len(table) >= FEW_ROWS else None
        yield row_by_row(rows_of(table))[len(header) :] if lines is None else lines


def _lines(table: pa.Table) -> bytes | None:
    """What `write_csv` writes, worked out by whole columns. None if one is of an unusual type."""
    import pyarrow.compute as pc

    columns = [_cells(column.combine_chunks()) for column in table.columns]
    if any(column is None for column in columns):
        return None
    lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
    lines = pc.if_else(pc.equal(lines, ""), '""', lines)
    whole: bytes = (
        pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0]
        .cast(pa.binary())
        .as_py()
    )
    return whole + b"\n"


def _cells(values: pa.Array) -> pa.Array | None:
    import pyarrow.compute as pc

    kind = values.type
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return values.cast(pa.string())
    if pa.types.is_floating(kind):
        text = pc.if_else(pc.is_finite(values), values, None).cast(pa.float64()).cast(pa.string())
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
        return pc.if_else(is_whole, pc.binary_join_element_wise(text, ".0", ""), text)
    if pa.types.is_timestamp(kind) and kind.tz and kind.unit == "us":
        return _times(values)
    if pa.types.is_list(kind) and pa.types.is_string(kind.value_type):
        return None if values.values.null_count else _cells(pc.binary_join(values, " "))
    if not pa.types.is_string(kind):
        return None
    is_formula = pc.is_in(pc.utf8_slice_codeunits(values, 0, 1), pa.array(FORMULA_STARTS))
    values = pc.if_else(is_formula, pc.binary_join_element_wise("'", values, ""), values)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(values, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(values, '[",\r\n]'), quoted, values)


def _times(values: pa.Array) -> pa.Array:
    import pyarrow.compute as pc

    zone, times_us = zone_named(values.type.tz), values.cast(pa.int64())
    # Clocks change on the minute, so each minute's offset is looked up once.
    minutes, which = np.unique(times_us.fill_null(0).to_numpy() // _MINUTE_US, return_inverse=True)
    moments = [to_datetime(minute * _MINUTE_US, zone) for minute in minutes.tolist()]
    offsets = pa.array([moment.utcoffset() for moment in moments]).cast(pa.int64()).take(which)
    endings = pa.array([moment.isoformat(timespec="minutes")[16:] for moment in moments])
    local = pc.add(times_us, offsets).cast(pa.timestamp("us")).cast(pa.string())
    return pc.binary_join_element_wise(
        pc.binary_replace_slice(local, 10, 11, "T"), endings.take(which), ""
    )
