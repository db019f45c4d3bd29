"""The Python interface: a `Case`, with the same verbs as the command line.

Each verb imports what it needs when it is called, so that a search does not wait for Dask or numba.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from forensics.errors import UsageError
from forensics.pipeline.progress import Progress
from forensics.requests import Choices, ClockCheck, Filter, Lesson
from forensics.store.files import replacing
from forensics.store.folder import CaseFolder
from forensics.times import When

if TYPE_CHECKING:
    import pyarrow as pa

    from forensics.evidence.track_exports import TrackFormat
    from forensics.pipeline.analysis import Summary
    from forensics.pipeline.cluster import Cluster
    from forensics.pipeline.importing import Imported
    from forensics.pipeline.reviewing import Verdict
    from forensics.pipeline.versions import Change
    from forensics.records.case import Correction, Review
    from forensics.search.filters import Found
    from forensics.search.status import Status
    from forensics.search.views import Snapshot
    from forensics.store.journal import Entry

Fields = ParamSpec("Fields")
Request = TypeVar("Request")
Answer = TypeVar("Answer")


def _taking(
    request: Callable[Fields, Request],
) -> Callable[[Callable[["Case", Request], Answer]], Callable[Concatenate["Case", Fields], Answer]]:
    """Let a verb be called with the fields of its request as arguments, types and all."""

    def decorate(
        verb: Callable[["Case", Request], Answer],
    ) -> Callable[Concatenate["Case", Fields], Answer]:
        @wraps(verb)
        def call(case: "Case", /, *args: Fields.args, **kwargs: Fields.kwargs) -> Answer:
            return verb(case, request(*args, **kwargs))

        return call

    return decorate


class Case:
    """A case folder. `analyze` and `import_tracks` make it if it does not exist.

    Work runs on `workers` local processes (by default one for each core), or on the Dask cluster
    at `scheduler`. `author` signs journal entries, and is the login name by default.
    """

    def __init__(
        self,
        path: str | Path,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        author: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.path = Path(os.path.abspath(path))  # noqa: PTH100 (links stay, for workers' mounts)
        if "\\" in self.path.as_posix() or not self.path.as_posix().isprintable():
            raise UsageError(
                f"{path} cannot hold a case: DuckDB misreads backslashes and the like."
            )
        self._folder = CaseFolder(self.path)
        self._workers, self._scheduler, self._author = workers, scheduler, author
        self._progress = progress or Progress()

    @_taking(Choices)
    def analyze(self, choices: Choices) -> "Summary":
        """Analyze the footage that is new, and score it. Takes the fields of `Choices`."""
        from forensics.pipeline import analysis

        with self._cluster() as cluster:
            return analysis.analyze(self._folder, choices, cluster, self._progress)

    @_taking(Choices)
    def dry_run(self, choices: Choices) -> list[dict[str, Any]]:
        """The camera and start that `analyze` would give each file. Writes nothing."""
        from forensics.pipeline import analysis

        return analysis.preview(self._folder, choices, self._progress)

    def import_tracks(
        self,
        file: str | Path,
        camera: str,
        *,
        fps: float | None = None,
        timezone: str | None = None,
    ) -> "Imported":
        """Add and score trajectories from CSV, Parquet or MOT text."""
        from forensics.pipeline.importing import import_tracks

        with self._cluster() as cluster:
            return import_tracks(
                self._folder, Path(file), camera, fps, timezone, cluster, self._progress
            )

    @_taking(Filter)
    def search(self, wanted: Filter) -> "Found":
        """Tracks, strangest first, with the coverage of the span. Takes the fields of `Filter`."""
        from forensics.search.filters import search

        return self._read(search, wanted)

    def sql(self, query: str) -> "pa.Table":
        """Run one SELECT on the views."""
        from forensics.search.queries import run_sql

        return self._read(run_sql, query)

    def cameras(self) -> list[str]:
        return self._read(lambda snapshot: snapshot.cameras)

    def status(self, camera: str | Sequence[str] | None = None) -> "Status":
        from forensics.search.status import status

        return self._read(status, camera)

    def thumbnails(self, track_ids: Sequence[str]) -> dict[str, bytes]:
        """A JPEG for each of these tracks that has one."""
        from forensics.search.details import thumbnails

        return self._read(thumbnails, track_ids)

    def clip(self, track_id: str) -> bytes:
        """An H.264 MP4 of a track, with its box, path and true time drawn on it."""
        from forensics.evidence.clips import track_clip

        return self._read(track_clip, track_id)

    def export_tracks(
        self, camera: str, out: str | Path, format: "TrackFormat | None" = None
    ) -> int:
        """Write a camera's tracks as mot, csv or parquet, and return how many there are."""
        from forensics.evidence.track_exports import export_tracks, track_format

        chosen = track_format(format, Path(out))
        with self.exporting(out) as temporary:
            return self._read(export_tracks, camera, chosen, temporary)

    def export_video(
        self, camera: str, out: str | Path, *, since: When | None = None, until: When | None = None
    ) -> None:
        """Write a camera's footage as an MP4 with every track drawn on it."""
        from forensics.evidence.clips import annotated_video

        with self.exporting(out) as temporary:
            self._read(annotated_video, camera, since, until, temporary)

    @_taking(Lesson)
    def train(self, lesson: Lesson) -> "list[Change]":
        """Give each camera a new model, and score by it. Takes the fields of `Lesson`."""
        from forensics.pipeline import versions

        with self._cluster() as cluster:
            return versions.train(self._folder, lesson, cluster, self._progress, self._author)

    def models(self, camera: str | Sequence[str] | None = None) -> list[dict[str, Any]]:
        """A row for each model version."""
        from forensics.search.status import model_rows

        return self._read(model_rows, camera)

    def compare_models(self, camera: str, old: int, new: int) -> "Change":
        from forensics.pipeline import versions

        return self._read(versions.compare, camera, old, new)

    def use_model(self, camera: str, version: int, reason: str = "") -> None:
        """Roll a camera back, or forward, to one of its model versions."""
        from forensics.pipeline import versions

        with self._cluster() as cluster:
            versions.use(
                self._folder, camera, version, reason, self._author, cluster, self._progress
            )

    def explain(self, track_id: str, model: int | None = None) -> dict[str, Any]:
        """Work out a track's score afresh, by its camera's model or by the given version."""
        from forensics.pipeline.reviewing import explain

        return self._read(explain, track_id, model)

    def review(self, track_id: str, verdict: "Verdict | None" = None, note: str = "") -> "Review":
        """Mark a track confirmed, normal or open, or only note it. Training heeds the marks."""
        from forensics.pipeline.reviewing import review

        return self._read(review, track_id, verdict, note, self._author)

    @_taking(ClockCheck)
    def correct_clock(self, check: ClockCheck) -> "list[Correction]":
        """Record a clock's error, for every view to follow. Takes the fields of `ClockCheck`."""
        from forensics.pipeline.clock import correct_clock

        with self._cluster() as cluster:
            return correct_clock(self._folder, check, self._author, cluster, self._progress)

    def clock_corrections(self, camera: str | Sequence[str] | None = None) -> list[dict[str, Any]]:
        """A row for each correction, oldest first."""
        from forensics.search.status import clock_rows

        return self._read(clock_rows, camera)

    def journal(self) -> "list[Entry]":
        return self._read(lambda snapshot: snapshot.entries)

    @property
    def timezone(self) -> str:
        return self._folder.manifest().settings.timezone

    @contextmanager
    def exporting(self, out: str | Path) -> Iterator[Path]:
        """A path to write to, which becomes `out` once whole. It never replaces an original."""
        from forensics.evidence.sources import check_destination

        self._read(check_destination, Path(out))
        with replacing(Path(out)) as temporary:
            yield temporary

    def _read(
        self,
        ask: Callable[Concatenate["Snapshot", Fields], Answer],
        /,
        *args: Fields.args,
        **kwargs: Fields.kwargs,
    ) -> Answer:
        from forensics.search.views import read

        return read(self._folder, lambda snapshot: ask(snapshot, *args, **kwargs))

    def _cluster(self) -> "Cluster":
        from forensics.pipeline.cluster import Cluster

        return Cluster(self._folder, self._workers, self._scheduler)
