"""Zip a package so that no byte of it can change unnoticed.

The hashes of its files leave out the zip's own headers, so the zip's comment, which is its last
bytes, holds the hash of all that comes before.
"""

import hashlib
import zipfile
from collections.abc import Iterable
from pathlib import Path

SUMS, FACTS, REPORT, JOURNAL = "SHA256SUMS", "package.json", "report.html", "journal.jsonl"
COMMENT = b"forensics evidence package; SHA-256 of the bytes before these digits: "
DIGITS = 64
PACKED_SUFFIXES = (".csv", ".html", ".json", ".jsonl")


def write_zip(root: Path, names: Iterable[str], out: Path) -> None:
    with zipfile.ZipFile(out, "w", strict_timestamps=False) as package:
        package.comment = COMMENT + b"0" * DIGITS
        for name in names:
            is_text = name.endswith(PACKED_SUFFIXES)
            package.write(root / name, name, zipfile.ZIP_DEFLATED if is_text else None)
    seal = _seal(out)
    with out.open("r+b") as file:
        file.seek(-DIGITS, 2)
        file.write(seal)


def seal_problem(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(COMMENT) - DIGITS))
        ending = file.read()
    if not ending.startswith(COMMENT):
        return "has no seal: it was cut short, added to or packed again."
    return "" if ending[-DIGITS:] == _seal(path) else "has changed: it does not match its seal."


def _seal(path: Path) -> bytes:
    sha256, left = hashlib.sha256(), path.stat().st_size - DIGITS
    with path.open("rb") as file:
        while block := file.read(min(left, 1 << 20)):
            sha256.update(block)
            left -= len(block)
    return sha256.hexdigest().encode()
