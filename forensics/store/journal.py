"""What people have said and done in a case: append-only, each line holding the last one's hash."""

import getpass
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

from forensics.errors import CaseError
from forensics.records.case import Correction
from forensics.store.files import writing
from forensics.store.folder import JOURNAL, JOURNAL_LOCK, CaseFolder
from forensics.store.manifest import FORMAT


@dataclass(frozen=True)
class Entry:
    format: int
    number: int
    time: str
    author: str
    action: str
    """Such as clock, settings, rename, model, review or export."""
    reason: str
    details: dict[str, Any]
    previous: str
    hash: str = ""

    def own_hash(self) -> str:
        content = json.dumps(asdict(replace(self, hash="")), sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()


def read_journal(case: CaseFolder) -> list[Entry]:
    entries: list[Entry] = []
    for number, line in enumerate(_whole_lines(case).splitlines(), 1):
        try:
            entry = Entry(**json.loads(line))
        except (ValueError, TypeError):
            entry = None
        previous = entries[-1].hash if entries else ""
        if entry is None or (entry.previous, entry.hash) != (previous, entry.own_hash()):
            raise CaseError(
                f"{case / JOURNAL} has been changed at line {number}. Restore it from a backup."
            )
        entries.append(entry)
    return entries


def append(
    case: CaseFolder,
    action: str,
    details: Mapping[str, Any],
    reason: str = "",
    author: str | None = None,
) -> Entry:
    """Add an entry. The journal has a lock of its own, so a review need not wait for a run."""
    from filelock import FileLock

    with writing(case / JOURNAL), FileLock(case / JOURNAL_LOCK):
        entries = read_journal(case)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        previous = entries[-1].hash if entries else ""
        who = author or login_name()
        entry = Entry(FORMAT, len(entries) + 1, now, who, action, reason, dict(details), previous)
        entry = replace(entry, hash=entry.own_hash())
        whole = len(_whole_lines(case))
        with (case / JOURNAL).open("ab") as file:
            file.truncate(whole)
            file.write(json.dumps(asdict(entry)).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
    return entry


def corrections(entries: list[Entry]) -> list[Correction]:
    """The clock corrections, under their cameras' present names. Later ones override."""
    found: list[Correction] = []
    for entry in entries:
        if entry.action == "clock":
            found.append(Correction(**entry.details))
        elif entry.action == "rename":
            found = renamed(found, entry.details["names"])
    return found


def renamed(everyones: list[Correction], names: Mapping[str, str]) -> list[Correction]:
    return [replace(each, camera=names.get(each.camera, each.camera)) for each in everyones]


def corrections_of(everyones: list[Correction], camera: str) -> tuple[Correction, ...]:
    return tuple(each for each in everyones if each.camera == camera)


def _whole_lines(case: CaseFolder) -> bytes:
    """The journal without a last line that a crash cut short, and so was never confirmed."""
    content = (case / JOURNAL).read_bytes() if (case / JOURNAL).exists() else b""
    return content[: content.rfind(b"\n") + 1]


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
