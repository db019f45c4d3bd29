"""Keep the SHA-256 of files, so that a later change to any of them can be named."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

_SUM = re.compile(r"([0-9a-f]{64})  ([^\n]+)\n")
_SEAL = re.compile(rb'"seal": "([0-9a-f]{64})"\n}\Z')
_UNSEALED = b'"seal": ""\n}'


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hashes_of(root: Path, names: Iterable[str], known: Mapping[str, str]) -> dict[str, str]:
    """Only new files are read. A known one keeps its first hash, whatever has become of it."""
    return {
        name: known.get(name) or sha256_of(root / name)
        for name in sorted(names)
        if name in known or (root / name).is_file()
    }


def sums_text(hashes: Mapping[str, str]) -> bytes:
    """As `sha256sum` writes them."""
    return "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes)).encode()


def read_sums(content: bytes) -> dict[str, str]:
    """The lines that are sound. All were, if `sums_text` gives the content back."""
    return {name: sha256 for sha256, name in _SUM.findall(content.decode(errors="replace"))}


def sealed(values: Mapping[str, Any]) -> bytes:
    """JSON that ends in the hash of the rest of itself."""
    text = json.dumps({**values, "seal": ""}, indent=1, ensure_ascii=False).encode()
    seal = hashlib.sha256(text).hexdigest().encode()
    return text.removesuffix(_UNSEALED) + b'"seal": "%s"\n}' % seal


def is_sealed(content: bytes) -> bool:
    found = _SEAL.search(content)
    unsealed = content[: found.start()] + _UNSEALED if found else b""
    return found is not None and hashlib.sha256(unsealed).hexdigest() == found[1].decode()


def journal_mark(journal: Path, earlier: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """How far the journal has got. Its chain alone would not show that its end was cut off."""
    content = journal.read_bytes() if journal.exists() else b""
    if earlier and not reaches(content, earlier):
        return earlier
    whole = content[: content.rfind(b"\n") + 1]
    return {"bytes": len(whole), "sha256": hashlib.sha256(whole).hexdigest()}


def reaches(content: bytes, mark: Mapping[str, Any]) -> bool:
    return bool(hashlib.sha256(content[: mark["bytes"]]).hexdigest() == mark["sha256"])
