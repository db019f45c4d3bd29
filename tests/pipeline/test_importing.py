from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from forensics import UsageError
from forensics.pipeline.track_files import read_points
from forensics.times import to_us, zone_named
from tests.support import NINE, about, column, rows, spans

BERLIN = zone_named("Europe/Berlin")
NINE_US = to_us(NINE)


def read(tmp_path, content):
    (tmp_path / "tracks.txt").write_bytes(content.encode())
    return read_points(tmp_path / "tracks.txt", 10, BERLIN)


@pytest.mark.parametrize(
    ("content", "zero_us"),
    [
        ("track_id,frame,x,y\n7,10,5.5,20\n7,15,6.5,21\n", 0),
        ("Y;X;Frame;Track ID\r\n21;6,5;15;7,0\r\n20;5,5;10;7\r\n20;5,5;10;7\r\n", 0),
        ("id,time,x,y\n7,1,5.5,20\n7,1.5,6.5,21\n", 0),
        ("track_id,time,x,y\n7,1773478801,5.5,20\n7,1773478801.5,6.5,21\n", NINE_US),
        (
            "track_id,time,x,y\n7,2026-03-14 10:00:01,5.5,20\n7,2026-03-14T09:00:01.5Z,6.5,21",
            NINE_US,
        ),
        ("10,7,4.5,10,2,10,1,-1,-1,-1\n15,7,5.5,11,2,10,1,-1,-1,-1\n", 0),
        ("\ufeff10 7 4.5 10 2 10 1\n15 7 5.5 11 2 10 1\n", 0),
    ],
)
def test_one_track_in_many_forms(tmp_path, content, zero_us):
    points = read(tmp_path, content)
    assert (points.source_ids, points.is_dated) == (["7"], bool(zero_us))
    assert (points.times_us - zero_us).tolist() == [1_000_000, 1_500_000]
    assert (points.places["x"].tolist(), points.places["y"].tolist()) == ([5.5, 6.5], [20, 21])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("1,0,1,1\n1,1,,1", "line 3: x is empty"),
        (",0,1,1", "line 2: track_id is empty"),
        ("1,0,1,1\n1,0,2,2", "line 3: .* another place at the same moment"),
        ("1,03/04/2026 09:00,1,1", "line 2: .* year first"),
        ("1,2026-10-25 02:30:00,1,1", "happens twice"),
        ("1,46095.375,1,1\n1,46095.37501,2,1", "day numbers"),
        ("1,0,1,1\nTotal,0,1,1", "line 3: .* a sum and not a track"),
        ("1,1773478801000,1,1", "must be a number up to"),
    ],
)
def test_a_faulty_file_names_its_fault(tmp_path, lines, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, f"track_id,time,x,y\n{lines}\n")


def test_parquet_with_typed_columns(tmp_path):
    times = [datetime.fromisoformat("2026-03-14 10:00") + timedelta(seconds=s) for s in (1, 0)]
    table = pa.table({"Track_ID": [3, 3], "time": times, "x": [1, 2], "y": [1.0, None]})
    pq.write_table(table, tmp_path / "t.parquet")
    with pytest.raises(UsageError, match="row 2: y is empty"):
        read_points(tmp_path / "t.parquet", 10, BERLIN)
    pq.write_table(table.set_column(3, "y", [[1.0, 2.0]]), tmp_path / "t.parquet")
    points = read_points(tmp_path / "t.parquet", 10, BERLIN)
    assert (points.times_us[0], points.places["x"].tolist()) == (NINE_US, [2, 1])


def test_imported_tracks_are_ordinary_and_are_added_once(case, tmp_path):
    lines = [
        f"{frame},{track},{frame},{9 * track},4,8,1,-1,-1,-1"
        for frame in range(1, 21)
        for track in (1, 2)
    ]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    assert case.import_tracks(tmp_path / "a.txt", "hall", timezone="UTC").assumed_fps == 25
    assert case.import_tracks(tmp_path / "a.txt", "hall", fps=10).tracks == 2
    assert spans(case, zero=datetime.fromtimestamp(0, UTC)) == about([(0.1, 2)] * 2, 1e-6)
    (tmp_path / "b.txt").write_text("\n".join([*lines, "5,3,1,1,4,8,1,-1,-1,-1"]))
    imported = case.import_tracks(tmp_path / "b.txt", "hall", fps=10)
    assert (imported.tracks, imported.already_there) == (1, 2)
    query = (
        "SELECT source_id FROM tracks WHERE isfinite(score) AND time_source = 'undated' ORDER BY 1"
    )
    assert column(case, query) == ["1", "2", "3"]
    case.export_tracks("hall", tmp_path / "out.txt")
    written, given = (
        np.loadtxt(tmp_path / name, delimiter=",")[:, [0, 2, 3, 4, 5]]
        for name in ("out.txt", "b.txt")
    )
    assert sorted(written.tolist()) == sorted(given.tolist())
    with pytest.raises(UsageError, match="no video"):
        case.clip(column(case, "SELECT track_id FROM tracks")[0])


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_an_export_imports_as_the_same_points(analyzed, archive, tmp_path, ending):
    analyzed.export_tracks("gate", tmp_path / f"gate.{ending}")
    analyzed.import_tracks(tmp_path / f"gate.{ending}", "twin")
    analyzed.analyze(archive)
    query = (
        "SELECT time, x, y, width, height, observed FROM points WHERE camera = '{}' ORDER BY ALL"
    )
    assert rows(analyzed, query.format("twin")) == rows(analyzed, query.format("gate"))


def test_an_id_that_starts_afresh_each_day_is_a_new_track(tmp_path):
    points = read(tmp_path, "id,time,x,y\n1,0,1,1\n1,1,2,1\n1,86400,1,1\n1,86401,2,1\n2,5,1,1")
    assert (points.source_ids, points.offsets.tolist()) == (["1", "1", "2"], [0, 2, 4, 5])


def test_a_file_put_right_replaces_its_tracks_but_the_next_export_adds_to_them(case, tmp_path):
    for start_s, x in ((0, 1), (0, 5), (100, 9)):
        (tmp_path / "t.csv").write_text(f"id,time,x,y\n1,{start_s},{x},1\n1,{start_s + 1},{x},9")
        case.import_tracks(tmp_path / "t.csv", "hall", timezone="UTC")
    assert column(case, "SELECT x FROM points ORDER BY time") == [5, 5, 9, 9]
