"""Say when a frame was, never more surely than the case knows."""

from datetime import timedelta

from forensics.evidence.sources import Source
from forensics.search.views import Snapshot
from forensics.times import SECOND_US, spell_time, to_datetime, zone_named


def frame_label(snapshot: Snapshot, source: Source, recorded_us: int) -> str:
    if not source.row["is_dated"]:
        return f"undated, {into_file(recorded_us)} into the file"
    true_us = source.true_us(recorded_us)
    label = spell_time(to_datetime(true_us, zone_named(snapshot.manifest.settings.timezone)))
    remarks = ["corrected"] if true_us != recorded_us else []
    remarks += ["clock change: may be an hour out"] if source.row["time_flag"] else []
    return f"{label} ({', '.join(remarks)})" if remarks else label


def into_file(media_us: int) -> str:
    return str(timedelta(seconds=max(0, media_us) // SECOND_US))
