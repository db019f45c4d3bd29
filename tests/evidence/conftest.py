import shutil

import pytest

from tests.footage_maker import Walk, film
from tests.support import column


@pytest.fixture
def long_walk(case, footage, three_files):
    """A case of its own with one track, from 4 s to 20 s, through three files of 8 s."""
    shutil.copytree(three_files, footage)
    case.analyze(footage, timezone="UTC", camera="gate")
    [track_id] = column(case, "SELECT track_id FROM tracks")
    return track_id


@pytest.fixture(scope="session")
def three_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three_files")
    for from_s in (0, 8, 16):
        film(folder / f"20260314_0900{from_s:02}.ts", [Walk(4, 20)], 8, from_s)
    return folder
