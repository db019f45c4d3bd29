import csv
import io
import json

import pytest

from forensics import UsageError
from tests.support import column, everything

COLUMNS = {
    "tracks": "track_id camera start_time end_time source_id route score confidence is_anomaly "
    "reasons explanation",
    "points": "track_id time x y width height observed",
    "events": "camera start_time end_time kind",
    "nuisance": "camera start_time end_time why",
    "recordings": "path camera sha256 start_time time_source status",
    "coverage": "camera start_time end_time status",
}


@pytest.mark.parametrize("view", COLUMNS)
def test_the_views_have_their_columns_and_zoned_times(first_analysis, view):
    types = {
        r["column_name"]: r["column_type"]
        for r in first_analysis.sql(f"DESCRIBE {view};").to_pylist()
    }
    assert set(COLUMNS[view].split()) <= set(types)
    assert {types[name] for name in types if name.endswith("time")} == {"TIMESTAMP WITH TIME ZONE"}


@pytest.mark.parametrize(
    ("wanted", "starts_s"),
    [
        ({}, [3, 6, 17, 30]),
        ({"camera": "yard"}, [6]),
        ({"since": "2026-03-14 09:00:10", "until": "2026-03-14 09:00:19"}, [6, 17]),
        ({"since": "2026-03-14 10:00:25+01:00"}, [30]),
        ({"until": "2026-03-14"}, [3, 6, 17, 30]),
        ({"until": "2026-03-13"}, []),
        ({"limit": 2, "skip": 1}, [6, 17]),
    ],
)
def test_a_track_is_found_if_any_of_it_is_in_the_span(first_analysis, wanted, starts_s):
    found = first_analysis.search(by_time=True, **wanted).tracks
    assert [time.second for time in found["start_time"].to_pylist()] == starts_s


def test_the_strangest_comes_first(first_analysis):
    scores = first_analysis.search().tracks["score"].to_pylist()
    assert (len(scores), scores) == (4, sorted(scores, reverse=True))


def test_a_search_says_how_much_was_not_examined(first_analysis, command):
    span = "--since", "2026-03-14 08:59:50", "--until", "2026-03-14 09:00:30"
    status, out, err = command("search", "--case", first_analysis.path, *span, "--format", "json")
    assert (status, len(json.loads(out))) == (0, 3)
    assert "Of the 1 min 20 s of camera time asked for, 30 s was not examined: 30 s missing." in err
    assert not first_analysis.search(camera="gate").coverage.has_gaps
    stopped_early = first_analysis.search(camera="yard", since="2026-03-14 09:00:25")
    assert stopped_early.coverage.unexamined_s == 15
    assert (
        first_analysis.search(since="2026-04-01", until="2026-04-01").coverage.unexamined_s
        == 2 * 86400
    )


def test_a_search_by_time_owns_up_to_undated_footage(case, archive, tmp_path):
    (tmp_path / "clip.mp4").write_bytes((archive / "yard/20260314_090000.mp4").read_bytes())
    case.analyze(tmp_path / "clip.mp4", timezone="UTC")
    assert "20 s of undated footage" in str(case.search(since="2026-03-14").coverage)
    assert case.search().tracks["time_source"].to_pylist() == ["undated"]


def test_a_misspelt_camera_is_not_a_quiet_one(first_analysis):
    with pytest.raises(UsageError, match=r"no camera named 'gaet'\. Its cameras are: gate, yard"):
        first_analysis.search(camera="gaet")


@pytest.mark.parametrize(
    "query",
    [
        "COPY (SELECT 1) TO '{file}'",
        "WITH x AS (COPY (SELECT 1) TO '{file}') SELECT 1",
        "SELECT 1; COPY (SELECT 1) TO '{file}'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{file}'",
        "FROM read_text('{outside}')",
        "SET enable_external_access = true",
        "SELEC 1",
    ],
)
def test_sql_reads_the_case_and_does_nothing_else(analyzed, tmp_path, query):
    (tmp_path / "outside.txt").write_text("not the case's")
    before, file = everything(analyzed), next(analyzed.path.glob("tracks/*.scored.parquet"))
    with pytest.raises(UsageError, match="The query cannot be run"):
        analyzed.sql(query.format(file=file, outside=tmp_path / "outside.txt"))
    assert everything(analyzed) == before


def test_printed_text_stays_text(first_analysis, command):
    query = "SELECT '=1+1' AS a, -2 AS a, 'x' || chr(27) || '[2J' AS b, 'nan'::DOUBLE AS c"

    def printed(format_name):
        return command("sql", query, "--case", first_analysis.path, "--format", format_name)[1]

    assert list(csv.reader(io.StringIO(printed("csv"))))[1] == ["'=1+1", "-2", "x\x1b[2J", ""]
    assert list(json.loads(printed("json"))[0].values()) == ["=1+1", -2, "x\x1b[2J", None]
    assert "\x1b" not in printed("table")


def test_every_track_has_a_thumbnail(first_analysis):
    pictures = first_analysis.thumbnails(column(first_analysis, "SELECT track_id FROM tracks"))
    assert [picture[:2] for picture in pictures.values()] == [b"\xff\xd8"] * 4
