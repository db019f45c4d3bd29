"""The report of a package: one HTML file that needs no other, and runs no script."""

import base64
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from forensics.times import spell_duration

GAP_CAUSES = {
    "file gone": "The source file was no longer there when this package was made.",
    "damaged": "The source is damaged: its pictures here are absent or cannot be trusted.",
    "no frames": "The source holds no frames here: the recorder paused, or they were lost.",
    "not recorded": "The case has no readable footage of this time.",
    "file join": "One file ends and the next starts. Start times are only good to a second, so "
    "nothing need be missing.",
}
START_SOURCES = {
    "user": "as the user gave it",
    "path": "read from the file's name and folder",
    "sidecar": "read from the recorder's file beside it",
    "metadata": "read from the file's own header",
}


def report(
    facts: Mapping[str, Any],
    entries: Sequence[Mapping[str, Any]],
    pictures: Mapping[str, bytes],
    hashes: Mapping[str, str],
) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(causes=GAP_CAUSES, start_sources=START_SOURCES)
    environment.filters.update(
        time=_time,
        duration=spell_duration,
        base64=lambda content: base64.b64encode(content).decode(),
    )
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    numbers = {source["path"]: number for number, source in enumerate(facts["sources"], 1)}
    return environment.from_string(template).render(
        facts, entries=entries, pictures=pictures, hashes=hashes, numbers=numbers
    )


def _time(moment: datetime | None) -> str:
    return moment.isoformat(" ", "milliseconds") if moment else "undated"
