"""The case's codes and times in everyday words."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import streamlit as st
from plain_text import plain

from forensics.search.coverage import Coverage
from forensics.times import spell_duration

Track = dict[str, Any]

_WORDS = {
    "unknown_path": "Off the usual paths",
    "stopping": "Stopping or loitering",
    "noted": "Has a note",
    "confirmed": "Confirmed",
    "normal": "Marked normal",
    "open": "Verdict taken back",
    "unreviewed": "Not yet reviewed",
    "object_left": "Object left behind",
    "camera_defocused": "Camera out of focus",
}


def word(code: str) -> str:
    return _WORDS.get(code) or code.replace("_", " ").capitalize()


def is_dated(row: Track) -> bool:
    return bool(row.get("is_dated", row.get("time_source") != "undated"))


def when(row: Track) -> str:
    """Of a track or an event."""
    if not (is_dated(row) or row["path"]):
        return f"imported track {row['source_id']}, from {into(row)}"
    if not is_dated(row):
        return f"{into(row)} into undated {Path(row['path']).name}"
    flag = f" ({row['time_flag']} %Z)" if row.get("time_flag") else ""
    return f"{row['start_time']:%a %Y-%m-%d %H:%M:%S{flag}}"


def moment(time: datetime) -> str:
    if time.tzinfo and time.astimezone(UTC).year == 1970:
        return f"{timedelta(seconds=int(time.timestamp()))} into undated footage"
    return f"{time:%a %Y-%m-%d %H:%M:%S}"


def into(row: Track) -> timedelta:
    return timedelta(seconds=int(row["media_s"]))


def seconds(row: Track) -> float:
    return float(row["end_time"].timestamp() - row["start_time"].timestamp())


def looks(track: Track) -> str:
    colors = (" over " if track["kind"] == "person" else " and ").join(
        dict.fromkeys(filter(None, [track["upper_color"], track["lower_color"]]))
    )
    kind = "object" if track["kind"] == "other" else track["kind"]
    return ", ".join(filter(None, [kind, colors, spell_duration(seconds(track))])).capitalize()


def say_coverage(coverage: Coverage, *cautions: str, aside: str = "") -> None:
    if coverage.has_gaps:
        st.warning(f"{plain(str(coverage))} The Coverage page has the details. {aside}")
    else:
        st.caption(f"{plain(str(coverage))} {aside}")
    if cautions:
        st.info(plain(" ".join(cautions)))
