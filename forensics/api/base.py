"""What every verb of a case needs: its folder, its cluster and a consistent reading."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from forensics.errors import UsageError
from forensics.pipeline.progress import Progress
from forensics.store.folder import CaseFolder

if TYPE_CHECKING:
    from forensics.pipeline.cluster import Cluster
    from forensics.search.views import Snapshot
    from forensics.store.journal import Entry

Fields = ParamSpec("Fields")
Owner = TypeVar("Owner")
Request = TypeVar("Request")
Answer = TypeVar("Answer")


def taking(
    request: Callable[Fields, Request],
) -> Callable[[Callable[[Owner, Request], Answer]], Callable[Concatenate[Owner, Fields], Answer]]:
    """Let a verb be called with the fields of its request as arguments, types and all."""

    def decorate(
        verb: Callable[[Owner, Request], Answer],
    ) -> Callable[Concatenate[Owner, Fields], Answer]:
        @wraps(verb)
        def call(case: Owner, /, *args: Fields.args, **kwargs: Fields.kwargs) -> Answer:
            return verb(case, request(*args, **kwargs))

        return call

    return decorate


class Base:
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

    @property
    def timezone(self) -> str:
        return self._folder.manifest().settings.timezone

    def cameras(self) -> list[str]:
        return self._read(lambda snapshot: snapshot.cameras)

    def journal(self) -> "list[Entry]":
        return self._read(lambda snapshot: snapshot.entries)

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
