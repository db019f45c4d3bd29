"""Check a package, zipped or unpacked, against its own hashes and against its case's journal."""

import hashlib
import json
import os
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

from forensics.evidence import seals
from forensics.evidence.findings import Verification, difference
from forensics.store.hashes import read_sums, sha256_of, sums_text
from forensics.store.journal import Entry

LARGEST_LIST_BYTES = 64 << 20


def is_package(folder: Path) -> bool:
    return any((folder / name).exists() for name in (seals.SUMS, seals.FACTS, seals.REPORT))


def check_zip(path: Path) -> Verification:
    """Nothing is unpacked, so a name in the zip cannot lead anywhere."""
    problems = [f"{path.name} {problem}"] if (problem := seals.seal_problem(path)) else []
    try:
        package = zipfile.ZipFile(path)
    except Exception:  # damage makes zipfile raise all sorts
        found = Verification("package", 0, [f"{path.name} cannot be opened as a zip."])
    else:
        with package:
            names = [name for name in package.namelist() if not name.endswith("/")]
            # Of a zip that is cut short, zipfile may find a model inside it, which is a zip too.
            is_ours = not {seals.SUMS, seals.FACTS, seals.REPORT}.isdisjoint(names)
            cut_short = Verification("package", 0, [f"{path.name} is cut short, or is no package."])
            found = _check(names, package.open) if is_ours else cut_short
    return replace(found, problems=found.problems + problems, sha256=sha256_of(path))


def check_folder(root: Path) -> Verification:
    names = [
        path.relative_to(root).as_posix()
        for parent, folders, files in os.walk(root)
        for name in (*files, *folders)
        if (path := Path(parent, name)).is_symlink() or not path.is_dir()
    ]

    def open_plain(name: str) -> IO[bytes]:
        if not (root / name).is_file():
            raise OSError
        return (root / name).open("rb")

    return _check(names, open_plain)


def against_journal(found: Verification, entries: Sequence[Entry]) -> Verification:
    """Anyone can make new hashes for a changed package, but not ones that the case recorded."""
    key, value = ("sha256", found.sha256) if found.sha256 else ("sums_sha256", found.sums_sha256)
    for entry in entries:
        if entry.action == "export" and entry.details[key] == value:
            note = f"Journal entry {entry.number}: {entry.author} exported it at {entry.time}."
            return replace(found, notes=[*found.notes, note])
    problem = "The case's journal has no export with this SHA-256."
    return replace(found, problems=[*found.problems, problem])


def _check(names: Sequence[str], opener: Callable[[str], IO[bytes]]) -> Verification:
    def hashed(name: str) -> str | None:
        if name not in names:
            return None
        with suppress(Exception), opener(name) as file:
            return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
        return "unreadable"

    def content(name: str) -> bytes:
        with suppress(Exception), opener(name) as file:
            return file.read(LARGEST_LIST_BYTES)
        return b""

    sums, stated = content(seals.SUMS), {}
    listed = read_sums(sums)
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        stated = {str(k): str(v) for k, v in json.loads(content(seals.FACTS))["files"].items()}
    # There are two lists, so that a change to one can be told from a change to a file.
    facts_sha256 = hashed(seals.FACTS)
    is_trusted = bool(stated) and (facts_sha256 in listed.values() or seals.FACTS not in listed)
    expected = stated | {seals.FACTS: facts_sha256 or ""} if is_trusted else listed
    expected = {seals.FACTS: ""} | expected
    expected[seals.SUMS] = hashlib.sha256(sums_text(expected)).hexdigest()
    problems = [line for n in sorted(expected) for line in difference(n, expected[n], hashed(n))]
    problems += [f"{name} was added." for name in sorted(set(names) - expected.keys())]
    problems += [f"{name} is there twice." for name, count in Counter(names).items() if count > 1]
    return Verification("package", len(expected), problems, [], "", hashed(seals.SUMS) or "")
