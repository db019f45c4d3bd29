"""Floors under the figures in docs/tracking.md, through the commands that users run."""

from pathlib import Path

import pytest

from benchmarks import accuracy

SHARED = Path(__file__).resolve().parents[3] / "shared"
pytestmark = pytest.mark.skipif(
    not (SHARED / accuracy.PETS).is_dir(), reason="needs the public footage in ../shared/data"
)


def test_tracks_on_pets(tmp_path):
    measures = accuracy.pets(SHARED, "as published", tmp_path)
    assert measures["hota"] >= 60
    assert measures["mota"] >= 78
    assert measures["idf1"] >= 85
    assert measures["switches"] <= 8


@pytest.mark.parametrize("sequence", ["sbi_CaVignal", "sbi_HighwayI"])
def test_masks_of_someone_there_from_the_start_and_of_cars_with_shadows(sequence, tmp_path):
    assert accuracy.f_measure(SHARED / "data/masks" / sequence, tmp_path) >= 0.82
