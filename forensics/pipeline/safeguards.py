"""Refuse a run that would silently change the time of footage that the case already has."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from forensics.case_settings import CaseSettings
from forensics.errors import UsageError
from forensics.records.case import Correction, corrected_us
from forensics.records.footage import Recording
from forensics.store.journal import corrections_of, renamed
from forensics.times import SECOND_US

Change = tuple[Recording, Recording]
"""A recording as it was, and as it is to be."""


def changes(known: Sequence[Recording], recordings: Sequence[Recording]) -> list[Change]:
    now = {(recording.named_as, recording.sha256): recording for recording in recordings}
    return [(old, new) for old in known if (new := now.get((old.named_as, old.sha256)))]


def renames(changed: Sequence[Change]) -> dict[str, str]:
    """The cameras all of whose footage has gone to one other name."""
    heirs = defaultdict(set)
    for old, new in changed:
        heirs[old.camera].add(new.camera)
    return {
        old: names.pop() for old, names in heirs.items() if len(names) == 1 and old not in names
    }


def check_zone_change(
    changed: Sequence[Change], given: Collection[str], before: CaseSettings, after: CaseSettings
) -> None:
    """A new zone may be meant for another site's footage, rather than to put a wrong one right."""
    if before.timezone == after.timezone:
        return
    cameras = {new.camera for _, new in changed if new.path in given}
    for old, new in changed:
        is_included = new.camera in cameras if new.absence else new.path in given
        if old.start_us != new.start_us and not is_included:
            raise UsageError(
                f"The case is in {before.timezone}, and a change to {after.timezone} would re-date "
                f"{new.path} too. Give all of the case's footage if that is right, or else set the "
                "timezone of the new cameras in a config file."
            )


def check_corrections(changed: Sequence[Change], corrections: list[Correction]) -> None:
    """Joining, parting or re-dating cameras must not add or drop a clock correction."""
    groups = defaultdict(list)
    for old, new in changed if corrections else []:
        if old.is_dated:
            groups[old.camera, new.camera].append((old.start_us, new.start_us))
    later = renamed(corrections, renames(changed))
    for (old_name, new_name), starts_us in groups.items():
        was_us, will_us = np.array(starts_us).T
        was_added_us = corrected_us(was_us, corrections_of(corrections, old_name)) - was_us
        added_us = corrected_us(will_us, corrections_of(later, new_name)) - will_us
        if np.abs(added_us - was_added_us).max() > SECOND_US:
            raise UsageError(
                f"This run would change which clock corrections apply to {old_name}'s footage. "
                "Take "
                "them back with `forensics clock --fast 0s`, run it, and enter them again."
            )
