from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensics import CaseError, UsageError
from forensics.records.case import Correction, corrected_us
from forensics.search.views import Snapshot
from forensics.store.folder import CaseFolder
from tests.support import NINE, about, column, rows, spans

GATE = "camera = 'gate'"


def test_every_view_follows_a_correction_and_keeps_the_recorded_time(analyzed, command, scheduler):
    views = ("tracks", "recordings", "coverage")
    before = {view: spans(analyzed, view, where=GATE) for view in views}
    windows = sorted(analyzed.path.glob("windows/*/*"))
    status, out, _ = command(
        *("clock", "--case", analyzed.path, "--camera", "gate", "--fast", "1h30s"),
        *("--reason", "Checked by phone", "--author", "desk", "--scheduler", scheduler),
    )
    assert (status, "Checked by phone" in out, "desk" in out) == (0, True, True)
    for view in views:
        assert spans(analyzed, view, NINE - timedelta(seconds=3630), GATE) == about(
            before[view], 1e-6
        )
    lag = "SELECT DISTINCT camera, epoch(recorded_time) - epoch(time) AS s FROM points ORDER BY ALL"
    assert [(row["camera"], round(row["s"])) for row in rows(analyzed, lag)] == [
        ("gate", 3630),
        ("yard", 0),
    ]
    assert analyzed.search(until="2026-03-14 08:30").total == 3
    assert sorted(analyzed.path.glob("windows/*/*")) == windows


def test_two_readings_give_the_drift(analyzed):
    readings = [
        ("2026-03-04 09:00", "2026-03-04 09:00:10"),
        ("2026-03-24 09:00", "2026-03-24 09:00:50"),
    ]
    analyzed.correct_clock(camera="yard", readings=readings, reason="two checks")
    assert spans(analyzed, "recordings", where="camera = 'yard'") == about([(30, 50)], 0.001)
    assert analyzed.clock_corrections()[0]["add_s_a_day"] == pytest.approx(2)


def test_a_correction_for_part_of_the_time_opens_a_gap_and_can_be_taken_back(analyzed):
    analyzed.correct_clock(camera="gate", slow="100s", since="2026-03-14 09:00:25", reason="reset")
    assert spans(analyzed, "coverage", where=GATE) == [(0, 25), (25, 125), (125, 140)]
    assert analyzed.search(camera="gate").coverage.unexamined_s == 100
    analyzed.correct_clock(camera="gate", fast="0s", reason="a mistake")
    assert spans(analyzed, where=GATE) == about([(3, 8), (17, 23), (30, 35)])


def test_a_correction_follows_its_camera_to_a_new_name(analyzed, archive, tmp_path):
    analyzed.correct_clock(camera="yard", slow="100s", reason="checked")
    (tmp_path / "c.toml").write_text("[cameras.yard]\nname = 'Back yard'")
    assert analyzed.analyze(archive, config=tmp_path / "c.toml").decoded_s == 0
    assert analyzed.cameras() == ["Back yard", "gate"]
    assert spans(analyzed, where="camera = 'Back yard'") == about([(106, 111)])


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"fast": "1s", "reason": " "}, "needs a reason"),
        ({}, "one or two readings"),
        ({"fast": "1s", "slow": "1s"}, "both fast and slow"),
        ({"fast": "1s", "gains": "2s"}, "give --at"),
        ({"fast": "1s", "gains": "1h", "at": "2026-03-14 09:00"}, "no clock has"),
    ],
)
def test_a_doubtful_correction_is_refused(analyzed, check, message):
    with pytest.raises(UsageError, match=message):
        analyzed.correct_clock(**{"camera": "gate", "reason": "checked"} | check)
    assert not analyzed.clock_corrections()


TIMES = st.integers(-(10**15), 2 * 10**15)
CORRECTIONS = st.builds(
    Correction, st.just("it's"), TIMES, TIMES, st.floats(-0.01, 0.01), TIMES, TIMES
)


@settings(max_examples=25)
@given(st.lists(CORRECTIONS, max_size=4), st.lists(TIMES, min_size=1, max_size=9))
def test_sql_and_numpy_correct_alike(first_analysis, corrections, times_us):
    folder = CaseFolder(first_analysis.path)
    snapshot = Snapshot(folder, folder.manifest(), [])
    vars(snapshot)["corrections"] = corrections
    with snapshot.connect() as database:
        found = database.execute(
            "SELECT corrected('it''s', unnest(?::BIGINT[]))", [times_us]
        ).fetchall()
    assert [us for (us,) in found] == corrected_us(np.array(times_us), corrections).tolist()


def test_the_journal_shows_tampering_and_survives_a_torn_line(analyzed):
    journal = analyzed.path / "journal.jsonl"
    journal.write_bytes(journal.read_bytes() + b'{"format": 1, "num')
    analyzed.correct_clock(camera="gate", fast="5s", reason="checked")
    assert column(analyzed, "SELECT count(*) FROM tracks") == [4]
    journal.write_text(journal.read_text().replace("-5000000", "-6000000"))
    with pytest.raises(CaseError, match="has been changed at line 3"):
        analyzed.search()
