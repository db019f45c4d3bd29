"""What checking a package or a case found."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Verification:
    kind: str
    """package or case."""
    checked: int
    """The number of files."""
    problems: list[str]
    """Each names a file, and says whether it has changed, was added or is missing."""
    notes: list[str] = field(default_factory=list)
    """What is worth knowing, but is no sign of a change."""
    sha256: str = ""
    """Of a package's zip."""
    sums_sha256: str = ""
    """Of a package's list of hashes."""
    journal_head: str = ""
    """The number and hash of a case's last entry, to keep elsewhere."""

    @property
    def ok(self) -> bool:
        return not self.problems


def difference(name: str, expected: str, found: str | None) -> list[str]:
    if found is None:
        return [f"{name} is missing."]
    return [] if found == expected else [f"{name} has changed."]
