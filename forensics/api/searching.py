"""The verbs that ask a case what happened."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from forensics.api.base import Base, taking
from forensics.search.criteria import Filter

if TYPE_CHECKING:
    import pyarrow as pa

    from forensics.search.filters import Found
    from forensics.search.status import Status


class Searching(Base):
    @taking(Filter)
    def search(self, wanted: Filter) -> "Found":
        """Tracks, strangest first, with the coverage of the span. Takes the fields of `Filter`."""
        from forensics.search.filters import search

        return self._read(search, wanted)

    def sql(self, query: str) -> "pa.Table":
        """Run one SELECT on the views."""
        from forensics.search.queries import run_sql

        return self._read(run_sql, query)

    def status(self, camera: str | Sequence[str] | None = None) -> "Status":
        from forensics.search.status import status

        return self._read(status, camera)

    def thumbnails(self, track_ids: Sequence[str]) -> dict[str, bytes]:
        """A JPEG for each of these tracks that has one."""
        from forensics.search.details import thumbnails

        return self._read(thumbnails, track_ids)
