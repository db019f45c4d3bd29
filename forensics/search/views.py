"""Open DuckDB on the files that one manifest lists."""

import glob
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from tempfile import gettempdir
from typing import TypeVar
from unicodedata import normalize
from uuid import uuid4

import duckdb
import pyarrow as pa

from forensics.errors import CaseError, UsageError
from forensics.records.case import FOREVER_US, Correction, Review
from forensics.store import journal, schemas
from forensics.store.folder import CaseFolder
from forensics.store.manifest import Manifest, Part
from forensics.store.tables import schema_of

Answer = TypeVar("Answer")
Database = duckdb.DuckDBPyConnection

_PART_TABLES = {
    "tracks": schemas.TRACKS,
    "scored": schemas.SCORED,
    "points": schemas.POINTS,
    "doubts": schemas.DOUBTS,
    "events": schemas.EVENTS,
    "nuisance": schemas.NUISANCE,
}
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
}
_SIGNATURE = [("number", pa.int64()), ("author", pa.string()), ("time", pa.timestamp("us", "UTC"))]


@dataclass(frozen=True)
class Snapshot:
    """A case as it stood at one moment."""

    case: CaseFolder
    manifest: Manifest
    entries: list[journal.Entry]

    @cached_property
    def corrections(self) -> list[Correction]:
        return journal.corrections(self.entries)

    def corrections_of(self, camera: str) -> tuple[Correction, ...]:
        return journal.corrections_of(self.corrections, camera)

    @property
    def cameras(self) -> list[str]:
        return [name for name, camera in self.manifest.cameras.items() if camera.is_in_use]

    def chosen_cameras(self, names: str | Collection[str] | None) -> list[str]:
        """All cameras, or those named. An unknown name must not pass for a quiet camera."""
        wanted = [
            normalize("NFC", name) for name in ([names] if isinstance(names, str) else names or [])
        ]
        for name in wanted:
            if name not in self.cameras:
                known = ", ".join(self.cameras) or "none yet"
                raise UsageError(
                    f"The case has no camera named {name!r}. Its cameras are: {known}."
                )
        return list(dict.fromkeys(wanted)) or self.cameras

    def connect(self, wants: Callable[[str, Part], bool] = lambda _camera, _part: True) -> Database:
        """The views, on the parts that `wants` accepts. Nothing outside the case can be read."""
        cameras = self.manifest.cameras
        parts = [
            part
            for name, own in cameras.items()
            for part in own.parts.values()
            if wants(name, part)
        ]
        tables = {
            name: (schema, [getattr(p, name) for p in parts])
            for name, schema in _PART_TABLES.items()
        }
        tables["events"][1].extend(camera.events for camera in cameras.values())
        tables["coverage"] = schemas.COVERAGE, [camera.coverage for camera in cameras.values()]
        tables["recordings"] = schemas.RECORDINGS, [self.manifest.recordings]
        database = duckdb.connect(config=_CONFIG)
        script = [f"SET GLOBAL TimeZone = {_text(self.manifest.settings.timezone)}"]
        for name, (schema, files) in tables.items():
            # Even in a list, DuckDB takes brackets in a path for a pattern.
            paths = ", ".join(_text(glob.escape(str(self.case / file))) for file in files if file)
            if paths:
                source = f"read_parquet([{paths}], hive_partitioning = false)"
                script.append(f"CREATE VIEW stored_{name} AS FROM {source}")
            else:
                database.register(f"stored_{name}", schema.empty_table())
        database.register("journal_reviews", self._reviews())
        database.register("clock_periods", self._clock_periods())
        folders = ", ".join(
            _text(root) for root in {str(self.case.root), glob.escape(str(self.case.root))}
        )
        script += [
            _correction_macro(self.corrections),
            Path(__file__).with_name("views.sql").read_text(encoding="utf-8").rstrip(";\n"),
            f"SET temp_directory = {_text(str(Path(gettempdir(), f'forensics-{uuid4().hex}')))}",
            f"SET allowed_directories = [{folders}]",
            "SET enable_external_access = false",
            "SET lock_configuration = true",
        ]
        database.execute(";\n".join(script))
        return database

    def _reviews(self) -> pa.Table:
        rows = [
            entry.details
            | {
                "number": entry.number,
                "author": entry.author,
                "time": datetime.fromisoformat(entry.time),
            }
            for entry in self.entries
            if entry.action == "review"
        ]
        return pa.Table.from_pylist(rows, pa.schema([*schema_of(Review), *_SIGNATURE]))

    def _clock_periods(self) -> pa.Table:
        """For each camera, the spans of recorded time within which one correction holds."""
        rows = []
        for camera in self.manifest.cameras:
            edges = {us for c in self.corrections_of(camera) for us in (c.since_us, c.until_us)}
            rows += [
                {"camera": camera, "from_us": from_us, "to_us": to_us}
                for from_us, to_us in pairwise(sorted({-FOREVER_US, *edges, FOREVER_US}))
            ]
        columns = [("camera", pa.string()), ("from_us", pa.int64()), ("to_us", pa.int64())]
        return pa.Table.from_pylist(rows, pa.schema(columns))


def snapshot_of(case: CaseFolder) -> Snapshot:
    return Snapshot(case, case.manifest(), journal.read_journal(case))


def read(case: CaseFolder, ask: Callable[[Snapshot], Answer]) -> Answer:
    """Ask something of the case as it stands. If runs clear its files away meanwhile, ask again."""
    while True:
        snapshot = snapshot_of(case)
        try:
            return ask(snapshot)
        except (duckdb.IOException, CaseError) as error:
            if case.manifest() != snapshot.manifest:
                continue
            if isinstance(error, CaseError):
                raise
            raise CaseError(f"A file of the case cannot be read. {first_line(error)}") from None


def fetch(database: Database, query: str, *parameters: object) -> pa.Table:
    return database.sql(query, params=parameters).to_arrow_table()


def first_line(error: Exception) -> str:
    return " ".join(str(error).split("\n\nLINE")[0].split())


def _text(text: str) -> str:
    """A string literal, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def _correction_macro(corrections: list[Correction]) -> str:
    cases = "".join(
        f"WHEN camera = {_text(each.camera)} AND us >= {each.since_us:d} AND us < "
        f"{each.until_us:d} "
        f"THEN us + {each.offset_us:d} + floor((us - {each.anchor_us:d}) * "
        f"{each.drift:.17e})::BIGINT "
        for each in reversed(corrections)
    )
    return f"CREATE MACRO corrected(camera, us) AS {f'CASE {cases} ELSE us END' if cases else 'us'}"
