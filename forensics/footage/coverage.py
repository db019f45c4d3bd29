"""Put spans of coverage together, so that each moment has one status."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from forensics.records.footage import Span
from forensics.times import SECOND_US

BEST_FIRST = ("analyzed", "screened", "obscured", "damaged", "missing")
WORST_FIRST = BEST_FIRST[::-1]
NAMING_GAP_US = SECOND_US
"""File names are good to a second, so a shorter gap between two files is no gap."""


def flatten(spans: Iterable[Span], order: tuple[str, ...] = BEST_FIRST) -> list[Span]:
    """Spans without gaps or overlaps. Where several overlap, the status first in `order` holds."""
    changes: dict[int, Counter[str]] = {}
    for span in spans:
        changes.setdefault(span.start_us, Counter())[span.status] += 1
        changes.setdefault(span.end_us, Counter())[span.status] -= 1
    active: Counter[str] = Counter()
    flat: list[Span] = []
    for start_us, end_us in pairwise(sorted(changes)):
        active.update(changes[start_us])
        status = next((each for each in order if active[each]), None)
        if status is None:
            is_naming_gap = flat and end_us - start_us < NAMING_GAP_US
            status = flat[-1].status if is_naming_gap else "missing"
        if flat and flat[-1].status == status:
            start_us = flat.pop().start_us
        flat.append(Span(start_us, end_us, status))
    return flat
