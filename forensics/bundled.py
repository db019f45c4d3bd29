"""Find the top-level folders that a wheel carries inside the package."""

from pathlib import Path
from typing import Literal


def bundled(folder: Literal["dashboards", "jobs", "sample_data"]) -> Path:
    """The folder inside an installed package, or beside the package in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
