"""The verbs that ask a case what happened."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, BinaryIO

from forensics.api.base import Base, taking
from forensics.search.criteria import Filter

if TYPE_CHECKING:
    import pyarrow as pa

    from forensics.records.behavior import ModelSummary
    from forensics.search.activity import Activity
    from forensics.search.details import Sketch
    from forensics.search.filters import Found
    from forensics.search.named import Place, SavedSearch
    from forensics.search.queries import Answer, Limits
    from forensics.search.results import ResultFormat
    from forensics.search.status import Status
    from forensics.search.timeline import Timeline


class Searching(Base):
    @taking(Filter)
    def search(self, wanted: Filter) -> "Found":
        """Tracks, strangest first, with the coverage of the span. Takes the fields of `Filter`."""
        from forensics.search.filters import search

        return self._read(search, wanted)

    @taking(Filter)
    def events(self, wanted: Filter) -> "pa.Table":
        """Scene events and left objects, by the cameras, times and `event` of a `Filter`."""
        from forensics.search.filters import events

        return self._read(events, wanted)

    @taking(Filter)
    def timeline(self, wanted: Filter) -> "Timeline":
        """Each camera's matching tracks and coverage over time. Takes the fields of `Filter`."""
        from forensics.search.timeline import timeline

        return self._read(timeline, wanted)

    @taking(Filter)
    def activity(self, wanted: Filter) -> "Activity":
        """Counts, maps and flows of one camera's matching tracks. Takes the fields of `Filter`."""
        from forensics.search.activity import activity

        return self._read(activity, wanted)

    def places(self, camera: str | Sequence[str] | None = None) -> "list[Place]":
        """The named areas and lines."""
        from forensics.search.named import places_on

        return self._read(places_on, camera)

    def add_place(self, name: str, camera: str, corners: Sequence[Sequence[float]]) -> "Place":
        """Two (x, y) corners make a line and more make an area, in the pixels of `points`."""
        from forensics.search.named import add_place

        return self._read(add_place, name, camera, corners, self._author)

    def remove_place(self, name: str) -> None:
        from forensics.search.named import remove

        self._read(remove, "place", name, self._author)

    def searches(self) -> "list[SavedSearch]":
        """The saved searches. `search(saved=NAME)` runs one."""
        from forensics.search.named import searches

        return list(self._read(searches).values())

    def save_search(self, name: str, **criteria: Any) -> "SavedSearch":
        """Takes the fields of `Filter`."""
        from forensics.search.selection import save_search

        return self._read(save_search, name, Filter(**criteria), self._author)

    def remove_search(self, name: str) -> None:
        from forensics.search.named import remove

        self._read(remove, "search", name, self._author)

    def sql(self, query: str) -> "pa.Table":
        """Run one SELECT on the views."""
        from forensics.search.queries import run_sql

        return self._read(run_sql, query)

    def stream_sql(self, query: str, out: BinaryIO, format: "ResultFormat" = "csv") -> None:
        """Write a query's rows as they come."""
        from forensics.search.queries import stream_sql

        # Not within `_read`, whose second try would repeat the rows already written.
        stream_sql(self._read(lambda snapshot: snapshot), query, format, out)

    def limited_sql(self, query: str, limits: "Limits | None" = None) -> "Answer":
        """Run one SELECT in a process of its own, within limits on time, memory and rows."""
        from forensics.search.queries import Limits, run_limited

        return self._read(run_limited, query, limits or Limits())

    def status(self, camera: str | Sequence[str] | None = None) -> "Status":
        from forensics.search.status import status

        return self._read(status, camera)

    def thumbnails(self, track_ids: Sequence[str]) -> dict[str, bytes]:
        """A JPEG for each of these tracks that has one."""
        from forensics.search.details import thumbnails

        return self._read(thumbnails, track_ids)

    def sketches(self, track_ids: Sequence[str]) -> "dict[str, Sketch]":
        """The thumbnail, the path and the doubts of each of these tracks."""
        from forensics.search.details import sketches

        return self._read(sketches, track_ids)

    def reviews(self, track_id: str) -> list[dict[str, Any]]:
        """All that has been said of a track, oldest first."""
        rows = self._read(lambda snapshot: snapshot.reviews)
        return [dict(row) for row in rows if row["track_id"] == track_id]

    def routes(self, camera: str, version: int | None = None) -> "tuple[ModelSummary, list[int]]":
        """What a model learnt of the camera's latest view, and the picture size of its routes."""
        from forensics.pipeline.scoring import load_models
        from forensics.pipeline.versions import version_of

        [name] = self._read(lambda snapshot: snapshot.chosen_cameras(camera))
        own = self._read(lambda snapshot: snapshot.manifest.cameras[name])
        model = version_of(name, own, own.active_model if version is None else version)
        return load_models(self._folder, model)[-1].summary(), list(model.frame_size)

    def periods_left_out(self, camera: str) -> list[tuple[datetime, datetime]]:
        """What to `exclude` for a new model to leave out what the camera's present one does."""
        from forensics.search.status import periods_left_out

        return self._read(periods_left_out, camera)

    def revision(self) -> str:
        """It changes when tracks, scores, times or places do, so a cache can be kept by it."""
        return self._read(lambda snapshot: snapshot.revision)
