"""Find out what happened in recorded CCTV. `Case` is the way in."""

from typing import TYPE_CHECKING

from forensics.errors import CaseError, FootageError, ForensicsError, UsageError

if TYPE_CHECKING:
    from forensics.api import Case
    from forensics.pipeline.progress import Progress

__all__ = ["Case", "CaseError", "FootageError", "ForensicsError", "Progress", "UsageError"]


def __getattr__(name: str) -> object:
    """Import on first use, so that `forensics --help` and the workers start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'forensics' has no attribute {name!r}")
    from forensics import api

    return getattr(api, name)
