from dataclasses import astuple

import numpy as np
import pytest

from forensics.errors import UsageError
from forensics.evaluation.anomalies import measure_anomalies
from forensics.evaluation.score_files import read_labelled_scores

TRUTH = "source_id,label\n1,0\n2,1\n"
SCORES = "source_id,score\n1,0.5\n2,3\n"


def read(tmp_path, truth, scores):
    paths = tmp_path / "truth.csv", tmp_path / "scores.csv"
    for path, text in zip(paths, (truth, scores), strict=True):
        path.write_text(text)
    return read_labelled_scores(*paths)


def test_a_ranking_worked_by_hand():
    anomalous = np.array([1, 0, 1, 0, 0, 0], bool)
    scores = np.array([6.0, 5, 4, 3, 2, 1])
    got = measure_anomalies(anomalous, scores, scores > 4.5)
    assert astuple(got) == pytest.approx((7 / 8, 5 / 6, 1 / 4, 1 / 4, 1 / 2, 6, 2))


@pytest.mark.parametrize(("scores", "rate"), [([0, 0, 1], 0), ([1, 1, 1], 0.5), ([1, 1, 0], 1)])
def test_equal_error_rate_of_perfect_blind_and_reversed_scores(scores, rate):
    got = measure_anomalies(np.array([False, False, True]), np.array(scores, float))
    assert (got.equal_error_rate, got.auc, got.miss_rate) == (rate, 1 - rate, None)


@pytest.mark.parametrize(
    ("truth", "scores"),
    [
        (TRUTH, SCORES),
        ("track_id,is_anomaly\n1,no\n2,TRUE\n", "track_id,source_id,score\nb,2,3\na,1,0.5\n"),
        ("track_id,label\na,0.0\nb,1.00E+00\n", "track_id,source_id,score\nb,,3\na,,0.5\n"),
        ("source_id;label\n-1;0\n2.0;1\n", "source_id,score\n'-1,0.5\n2,3\n"),
    ],
)
def test_rows_are_joined_by_whichever_id_they_share(tmp_path, truth, scores):
    joined = read(tmp_path, truth, scores)
    assert (joined.anomalous.tolist(), joined.scores.tolist()) == ([False, True], [0.5, 3])


def test_a_track_without_a_score_is_not_forgiven(tmp_path):
    scores = "source_id,score,is_anomaly\n2,3,true\n1,0.5,false\n9,0,false\n"
    joined = read(tmp_path, TRUTH + "3,1\n", scores)
    assert (joined.scores.tolist(), joined.flagged.tolist()) == ([0.5, 3, 0.5], [0, 1, 0])
    assert (joined.unscored, joined.unlabelled) == (1, 1)


@pytest.mark.parametrize(
    ("truth", "scores", "message"),
    [
        (TRUTH + "3,maybe\n", SCORES, "line 4: label is 'maybe'"),
        (TRUTH + "2,0\n", SCORES, "line 4: source_id is '2', as on line 3"),
        (TRUTH + ",0\n", SCORES, "line 4: source_id is empty"),
        (TRUTH, SCORES + "1,7\n", r"scores\.csv, line 4: source_id is '1'"),
        (TRUTH, SCORES + "3,\n", "line 4: score is empty"),
        (TRUTH, SCORES + "3,1e999\n", "line 4: score is '1e999'"),
        (TRUTH, "source_id,score\n8,1\n", "has none of the tracks"),
        ("source_id,label\n1,0\n2,0\n", SCORES, "labels every track alike"),
    ],
)
def test_a_fault_is_named(tmp_path, truth, scores, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, truth, scores)
