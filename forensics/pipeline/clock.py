"""Record how wrong a recorder's clock was. No footage is decoded again."""

from dataclasses import asdict

from forensics.errors import UsageError
from forensics.pipeline.cataloguing import read_catalogue
from forensics.pipeline.cluster import Cluster
from forensics.pipeline.modelling import publish_scored
from forensics.pipeline.progress import Progress
from forensics.records.case import FOREVER_US, Correction
from forensics.records.footage import MAX_DURATION_US
from forensics.requests import ClockCheck
from forensics.search.views import snapshot_of
from forensics.store import journal
from forensics.store.folder import CaseFolder
from forensics.times import DAY_US, SECOND_US, instant, parse_duration_s, span_us, zone_named

MAX_DRIFT = 0.01
"""A clock that gains or loses more than this, 14 minutes a day, was set in between or misread."""
MAX_OFFSET_US = 100 * 366 * DAY_US


def correct_clock(
    case: CaseFolder, check: ClockCheck, author: str | None, cluster: Cluster, progress: Progress
) -> list[Correction]:
    if not check.reason.strip():
        raise UsageError("A correction needs a reason: say how the clock was checked.")
    if not check.camera:
        raise UsageError("Say which camera's clock it is, with --camera.")
    with case.locked() as manifest:
        settings = manifest.settings
        corrections = [
            _correction(check, name, settings.clock_zone(name))
            for name in snapshot_of(case).chosen_cameras(check.camera)
        ]
        dated = {each.camera for each in read_catalogue(case, manifest) if each.is_dated}
        for name in {correction.camera for correction in corrections} - dated:
            if all(
                part.end_us <= MAX_DURATION_US for part in manifest.cameras[name].parts.values()
            ):
                raise UsageError(
                    f"{name} is undated, so it has no clock to correct. Give its files a start, "
                    "with `forensics analyze --start` or --list."
                )
        for correction in corrections:
            journal.append(case, "clock", asdict(correction), check.reason, author)
        # What is an unusual hour has moved with the clock.
        publish_scored(case, manifest, cluster, progress, reason="clock corrected", author=author)
    return corrections


def _correction(check: ClockCheck, camera: str, zone_name: str) -> Correction:
    zone = zone_named(zone_name)
    offset_us, daily_us = (
        _difference_us(check.slow, check.fast),
        _difference_us(check.loses, check.gains),
    )
    if bool(check.readings) == (offset_us is not None) or len(check.readings) > 2:
        raise UsageError("Give one or two readings of the clock, or else how fast or slow it was.")
    anchor_us = None if check.at is None else instant(check.at, zone)
    drift = (daily_us or 0) / DAY_US
    if check.readings:
        pairs = [(instant(shown, zone), instant(true, zone)) for shown, true in check.readings]
        (anchor_us, true_us), (later_us, later_true_us) = pairs[0], pairs[-1]
        offset_us = true_us - anchor_us
        if len(pairs) == 2:
            if later_us == anchor_us or daily_us is not None:
                raise UsageError(
                    "Two readings give the drift: take them some time apart, and give no other."
                )
            drift = (later_true_us - later_us - offset_us) / (later_us - anchor_us)
    if drift and anchor_us is None:
        raise UsageError(
            "A drift needs the time at which the clock was that fast or slow: give --at."
        )
    if abs(drift) > MAX_DRIFT:
        raise UsageError(
            f"That is a drift of {abs(drift) * 1440:.0f} minutes a day, which no clock has. If "
            "it was "
            "set in between, give a correction for each span, with --since and --until."
        )
    if abs(offset_us or 0) > MAX_OFFSET_US:
        raise UsageError("That is an offset of over a hundred years. Check the figures.")
    since_us, until_us = span_us(check.since, check.until, zone)
    return Correction(
        camera,
        offset_us or 0,
        anchor_us or 0,
        drift,
        -FOREVER_US if since_us is None else since_us,
        FOREVER_US if until_us is None else until_us,
    )


def _difference_us(more: str | None, less: str | None) -> int | None:
    if more is not None and less is not None:
        raise UsageError("A clock cannot be both fast and slow, or both gain and lose.")
    if more is None and less is None:
        return None
    return round((parse_duration_s(more or "0") - parse_duration_s(less or "0")) * SECOND_US)
