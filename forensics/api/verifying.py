"""Check that a case or an evidence package is as it was made."""

from pathlib import Path
from typing import TYPE_CHECKING

from forensics.errors import UsageError
from forensics.pipeline.progress import Progress
from forensics.store.folder import LOCK, CaseFolder
from forensics.store.journal import read_journal

if TYPE_CHECKING:
    from forensics.evidence.findings import Verification


def verify(
    path: str | Path, *, case: str | Path | None = None, progress: Progress | None = None
) -> "Verification":
    """Name what has changed, was added or is missing in a zip, an unpacked package or a case.

    Given the `case` that a package came from, its journal must have that very export.
    """
    from forensics.evidence import package_checks

    target = Path(path)
    if CaseFolder(target).exists() or (target / LOCK).is_file():
        if case is not None:
            raise UsageError(f"{path} is a case. Only a package can be checked against another.")
        return _verify_case(CaseFolder(target), progress or Progress())
    if target.is_file():
        found = package_checks.check_zip(target)
    elif package_checks.is_package(target):
        found = package_checks.check_folder(target)
    else:
        raise UsageError(f"{path} is neither a case nor an evidence package, zipped or unpacked.")
    if case is None:
        return found
    origin = CaseFolder(Path(case))
    origin.manifest()  # refuses what is not a case
    return package_checks.against_journal(found, read_journal(origin))


def _verify_case(case: CaseFolder, progress: Progress) -> "Verification":
    from forensics.evidence.case_checks import check_case

    is_begun = False

    def watch(read_bytes: int, total_bytes: int) -> None:
        nonlocal is_begun
        if total_bytes and not is_begun:
            progress.begin("Hashing sources", total_bytes, "bytes")
            is_begun = True
        if is_begun:
            progress.advance(read_bytes)

    return check_case(case, watch)
