"""The one filter behind the command line, job files, Python and the dashboard."""

from collections.abc import Sequence
from dataclasses import dataclass

from forensics.case_settings import Typed
from forensics.times import When


@dataclass(frozen=True, kw_only=True)
class Filter(Typed):
    """Which tracks to find. All that is given must hold."""

    camera: str | Sequence[str] | None = None
    since: When | None = None
    until: When | None = None
    """A track is found if any of it lies in the span. Times without a zone are in the case's."""
    anomalies: bool = False
    by_time: bool = False
    """Earliest first, rather than strangest first."""
    limit: int | None = None
    skip: int = 0
