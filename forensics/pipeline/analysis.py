"""The main job: from a folder of footage to scored tracks."""

import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from forensics.case_settings import CaseSettings
from forensics.errors import UsageError
from forensics.footage.discovery import is_unchanged
from forensics.footage.layouts import read_path
from forensics.pipeline.cataloguing import read_catalogue, update_catalogue, write_catalogue
from forensics.pipeline.choices import Request
from forensics.pipeline.cluster import Cluster
from forensics.pipeline.footage_run import FootageRun, work_files
from forensics.pipeline.ledger import note_on, with_ledger
from forensics.pipeline.modelling import publish_scored
from forensics.pipeline.progress import Progress
from forensics.pipeline.surveying import cause_of, survey
from forensics.records.footage import Recording
from forensics.requests import Choices
from forensics.store import journal
from forensics.store.folder import CaseFolder
from forensics.store.manifest import Manifest
from forensics.store.tables import read_table
from forensics.times import to_datetime, zone_named

FILES_SHOWN_TO_WORKERS = 200


@dataclass(frozen=True)
class Summary:
    """How a run ended. The counts of files are of those it was given; the rest, of the case."""

    files: int
    undated_files: int
    clock_change_files: int
    """Files that start in an hour that daylight saving repeats or skips."""
    doubled_files: int
    """Copies and sub streams, which are counted once."""
    problems: dict[str, str]
    """Why each of these files could not be read, in whole or in part."""
    decoded_s: float
    elapsed_s: float
    timezone: str
    cameras: int
    tracks: int
    anomalies: int


def analyze(case: CaseFolder, choices: Choices, cluster: Cluster, progress: Progress) -> Summary:
    began, request = time.monotonic(), Request(choices)
    readable = [file.path for file in request.arrival.files if not file.problem]
    cluster.footage = readable[:: 1 + len(readable) // FILES_SHOWN_TO_WORKERS]
    with case.locked(lambda: Manifest(request.settings(None))) as before:
        known = read_catalogue(case, before)
        settings = _settled(request, before.settings, known, progress)
        read = partial(survey, cluster, case, progress=progress)
        recordings = update_catalogue(known, request.arrival, settings, read, progress)
        _mention_idle_settings(settings, recordings, progress)
        run = FootageRun(case, replace(before, settings=settings), known, cluster, progress)
        manifest, recordings = run.run(recordings)
        manifest = replace(manifest, catalogue=write_catalogue(case, recordings))
        manifest = with_ledger(case, manifest, recordings)
        if names := _renames(known, recordings):
            journal.append(case, "rename", {"names": names})
        manifest = publish_scored(case, manifest, cluster, progress)
        if manifest != before:
            current = work_files(case, manifest, recordings)
            case.clear_work(current, work_files(case, before, known) - current)
        return _summary(case, manifest, request, run.decoded_s, time.monotonic() - began)


def preview(case: CaseFolder, choices: Choices, progress: Progress) -> list[dict[str, Any]]:
    """What a run would understand of its files, from their headers alone. Writes nothing."""
    from forensics.footage.indexing import glimpse

    def glimpsed(file: Recording) -> Recording:
        try:
            return file if file.problem else glimpse(file)
        except Exception as error:
            return replace(file, problem=cause_of(error))

    def read(files: Sequence[Recording]) -> list[Recording]:
        with ThreadPoolExecutor() as pool:
            return list(pool.map(glimpsed, files))

    request = Request(choices)
    manifest = case.manifest() if case.exists() else None
    known = read_catalogue(case, manifest) if manifest else []
    settings = _settled(request, manifest.settings if manifest else None, known, progress)
    recordings = update_catalogue(known, request.arrival, settings, read, progress)
    _mention_idle_settings(settings, recordings, progress)
    given = {file.path for file in request.arrival.files}
    zone = zone_named(settings.timezone)
    return [
        {
            "path": each.path,
            "camera": each.camera,
            "start_time": to_datetime(each.start_us, zone) if each.is_dated else None,
            "time_source": each.time_source,
            "layout": read_path(each.named_as, settings.patterns).layout,
            "status": "readable" if each.status == "pending" else each.status,
            "note": note_on(each, each.problem),
        }
        for each in recordings
        if each.path in given and not each.absence
    ]


def _settled(
    request: Request, kept: CaseSettings | None, known: Sequence[Recording], progress: Progress
) -> CaseSettings:
    settings = request.settings(kept)
    if kept and settings.timezone != kept.timezone:
        given = {file.path for file in request.arrival.files}
        others = (
            r
            for r in known
            if r.is_dated and r.path not in given and not settings.camera(r.camera).timezone
        )
        if other := next(filter(is_unchanged, others), None):
            raise UsageError(
                f"The case is in {kept.timezone}, and a change to {settings.timezone} would "
                "re-date "
                f"{other.path} too. Give all of the case's footage if that is right, or else set "
                "the timezone of the new cameras in a config file."
            )
    progress.say(f"Recorders' clocks are read as {settings.timezone} time (see --timezone).")
    return settings


def _mention_idle_settings(
    settings: CaseSettings, recordings: Sequence[Recording], progress: Progress
) -> None:
    names = {name for r in recordings for name in (r.camera, r.given_camera or r.path_camera)}
    for idle in sorted(settings.cameras.keys() - names):
        cameras = ", ".join(sorted({recording.camera for recording in recordings}))
        progress.say(
            f"The settings for camera {idle} apply to no footage. The cameras are: {cameras}."
        )


def _renames(known: Sequence[Recording], recordings: Sequence[Recording]) -> dict[str, str]:
    """The cameras all of whose footage has gone to one other name."""
    now = {(recording.named_as, recording.sha256): recording.camera for recording in recordings}
    heirs = defaultdict(set)
    for old in known:
        heirs[old.camera].add(now.get((old.named_as, old.sha256)))
    single = {old: names - {None} for old, names in heirs.items()}
    return {
        old: str(*names) for old, names in single.items() if len(names) == 1 and old not in names
    }


def _summary(
    case: CaseFolder, manifest: Manifest, request: Request, decoded_s: float, elapsed_s: float
) -> Summary:
    given = {(file.path, file.size_bytes, file.modified_ns) for file in request.arrival.files}
    columns = ["path", "size_bytes", "modified_ns", "status", "note", "is_dated", "time_flag"]
    rows = read_table(case / manifest.recordings, columns).to_pylist()
    rows = [row for row in rows if (row["path"], row["size_bytes"], row["modified_ns"]) in given]
    used = [row for row in rows if row["status"] in ("analyzed", "partial")]
    cameras = [camera for camera in manifest.cameras.values() if camera.parts]
    return Summary(
        files=len(given),
        undated_files=sum(not row["is_dated"] for row in used),
        clock_change_files=sum(bool(row["time_flag"]) for row in used),
        doubled_files=sum(row["status"] in ("copy", "sub_stream") for row in rows),
        problems={
            row["path"]: row["note"] for row in rows if row["status"] in ("partial", "unreadable")
        },
        decoded_s=decoded_s,
        elapsed_s=elapsed_s,
        timezone=manifest.settings.timezone,
        cameras=len(cameras),
        tracks=sum(camera.track_count for camera in cameras),
        anomalies=sum(camera.flagged_count for camera in cameras),
    )
