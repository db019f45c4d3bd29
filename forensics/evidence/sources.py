"""Get back to the original footage."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import av

from forensics.errors import FootageError, UsageError
from forensics.footage.decoding import Decoder
from forensics.footage.discovery import is_unchanged
from forensics.search.views import Database, Snapshot, fetch
from forensics.store.folder import CaseFolder, is_own_name
from forensics.store.indexes import read_survey

RecordingRow = Mapping[str, Any]


def analyzed_recordings(database: Database, camera: str) -> list[RecordingRow]:
    query = """
        FROM stored_recordings WHERE camera = ? AND status IN ('analyzed', 'partial')
        ORDER BY start_us, path
    """
    rows: list[RecordingRow] = fetch(database, query, camera).to_pylist()
    return rows


def source_frames(
    case: CaseFolder, row: RecordingRow, from_us: int, to_us: int
) -> Iterator[tuple[int, av.VideoFrame, int]]:
    """Each frame in a span of recorded time, with that time and the turns that stand it up."""
    survey = read_survey(case, row["index"])
    recording = replace(survey.recording, path=row["path"], modified_ns=row["modified_ns"])
    if not is_unchanged(recording):
        raise FootageError(
            f"{row['path']} is no longer there, or has changed. If the footage has moved, "
            "run `forensics analyze` on its new place: it will be recognised."
        )
    start_us = row["start_us"]
    with Decoder(recording, survey.index) as decoder:
        for media_us, frame in decoder.frames(max(0, from_us - start_us), to_us - start_us):
            yield start_us + media_us, frame, survey.index.turns


def check_destination(snapshot: Snapshot, out: Path) -> None:
    """An export must replace neither footage nor any part of the case."""
    target, root = out.resolve(), snapshot.case.root.resolve()
    if target.is_dir():
        raise UsageError(f"{out} is a folder. Give the name of the file to write.")
    if target.is_relative_to(root) and is_own_name(target.relative_to(root).parts[0]):
        raise UsageError(f"{out} is part of the case. Give another name for the export.")
    if target.exists():
        with snapshot.connect() as database:
            query = "SELECT path FROM recordings WHERE size_bytes = ?"
            rows = database.execute(query, [target.stat().st_size]).fetchall()
        sources = [
            i.path for camera in snapshot.manifest.cameras.values() for i in camera.imports.values()
        ]
        if any(Path(path).resolve() == target for path in [*sources, *(row[0] for row in rows)]):
            raise UsageError(
                f"{out} is one of the case's originals. Give another name for the export."
            )
