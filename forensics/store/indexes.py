"""The file in which a case keeps what reading one recording showed."""

from dataclasses import dataclass
from functools import lru_cache

from forensics.records.footage import FrameIndex, Recording
from forensics.store.folder import CaseFolder
from forensics.store.tables import read_records


@dataclass(frozen=True)
class Survey:
    recording: Recording
    index: FrameIndex


@lru_cache(maxsize=32)
def read_survey(case: CaseFolder, name: str) -> Survey:
    """Kept a while, since each window of short files looks at its neighbours' too."""
    return read_records(case / name, Survey)[0]


def read_index(case: CaseFolder, recording: Recording) -> FrameIndex:
    return read_survey(case, recording.index).index
