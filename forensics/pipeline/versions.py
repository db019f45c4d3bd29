"""Train, list, compare and roll back a camera's model versions."""

from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import numpy as np

from forensics.case_settings import check_range
from forensics.errors import UsageError
from forensics.pipeline.choices import check_name
from forensics.pipeline.cluster import Cluster
from forensics.pipeline.modelling import publish_scored, with_model
from forensics.pipeline.progress import Progress
from forensics.pipeline.scoring import load_models
from forensics.records.behavior import Drift
from forensics.records.case import corrected_us
from forensics.requests import Lesson
from forensics.search.views import Snapshot, snapshot_of
from forensics.settings import BehaviorSettings
from forensics.store.folder import CaseFolder
from forensics.store.manifest import Camera, ModelVersion, Recipe
from forensics.times import SECOND_US, When, parse_duration_s, span_us, zone_named


@dataclass(frozen=True)
class Change:
    """From one of a camera's models to another."""

    camera: str
    old: ModelVersion | None
    new: ModelVersion
    drift: Drift | None


def train(
    case: CaseFolder, lesson: Lesson, cluster: Cluster, progress: Progress, author: str | None
) -> list[Change]:
    with case.locked() as before:
        snapshot = snapshot_of(case)
        names = [n for n in snapshot.chosen_cameras(lesson.camera) if before.cameras[n].track_count]
        if not names:
            raise UsageError("There are no tracks to learn from. Analyze some footage first.")
        asked = {name: _recipe(snapshot, name, lesson) for name in names}
        after = publish_scored(case, before, cluster, progress, asked, "trained", author)
    return [
        compare(
            replace(snapshot, manifest=after),
            name,
            before.cameras[name].active_model,
            after.cameras[name].active_model,
        )
        for name in names
        if after.cameras[name].active_model != before.cameras[name].active_model
    ]


def use(
    case: CaseFolder,
    camera: str,
    version: int,
    reason: str,
    author: str | None,
    cluster: Cluster,
    progress: Progress,
) -> None:
    """Score a camera's tracks by an earlier or later version."""
    with case.locked() as manifest:
        [name] = snapshot_of(case).chosen_cameras(camera)
        version_of(name, manifest.cameras[name], version)
        publish_scored(
            case, with_model(case, manifest, name, version), cluster, progress, None, reason, author
        )


def compare(snapshot: Snapshot, camera_name: str, old: int, new: int) -> Change:
    from forensics.behavior import drift

    [name] = snapshot.chosen_cameras(camera_name)
    camera = snapshot.manifest.cameras[name]
    newer = version_of(name, camera, new)
    if not old:
        return Change(name, None, newer, None)
    older = version_of(name, camera, old)
    summaries = (load_models(snapshot.case, version)[-1].summary() for version in (older, newer))
    return Change(name, older, newer, drift.compare(*summaries))


def version_of(name: str, camera: Camera, version: int) -> ModelVersion:
    if not 1 <= version <= len(camera.models):
        raise UsageError(
            f"{name} has no model {version}. `forensics models` lists its {len(camera.models)}."
        )
    return camera.models[version - 1]


def _recipe(snapshot: Snapshot, camera: str, lesson: Lesson) -> Recipe:
    zone = zone_named(snapshot.manifest.settings.timezone)
    if lesson.method != BehaviorSettings.method:
        from forensics.behavior.methods import METHODS

        check_name("method", lesson.method, METHODS)
    check_range("The false-alarm rate", lesson.false_alarm_rate, 0.0001, 0.5)
    since_us, until_us = span_us(lesson.since, lesson.until, zone)
    if lesson.last is not None:
        if since_us is not None:
            raise UsageError("Give either the start of the span or its length, not both.")
        parts = snapshot.manifest.cameras[camera].parts.values()
        newest_us = np.array([max(part.end_us for part in parts if part.tracks)])
        corrections = snapshot.corrections_of(camera)
        end_us = int(corrected_us(newest_us, corrections)[0]) if until_us is None else until_us
        since_us = end_us - round(parse_duration_s(lesson.last) * SECOND_US)
    periods = [lesson.exclude] if isinstance(lesson.exclude, str) else lesson.exclude
    model = snapshot.manifest.cameras[camera].model
    earlier_us = model.recipe.exclude_us if model and not lesson.forget_exclusions else ()
    exclude_us = tuple(sorted({*earlier_us, *(_period_us(period, zone) for period in periods)}))
    return Recipe(
        since_us, until_us, exclude_us, BehaviorSettings(lesson.method, lesson.false_alarm_rate)
    )


def _period_us(period: str | tuple[When, When], zone: ZoneInfo) -> tuple[int, int]:
    ends = period.split("/") if isinstance(period, str) else period
    from_us, to_us = span_us(ends[0], ends[1], zone) if len(ends) == 2 else (None, None)
    if from_us is None or to_us is None:
        raise UsageError(
            f"{period!r} is not a period. Write it as 2026-03-14T02:00/2026-03-14T03:00."
        )
    return from_us, to_us
