from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import average_precision_score, normalized_mutual_info_score, roc_auc_score

from benchmarks.behavior import pack, train

DATA = Path(__file__).parents[3] / "shared/data/trajectories"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs ../shared/data/trajectories")


def judged(name):
    table = pq.read_table(DATA / f"{name}.parquet").sort_by(
        [("track_id", "ascending"), ("t", "ascending")]
    )
    starts = np.unique(table["track_id"].to_numpy(), return_index=True)[1]
    points = np.column_stack([table[column].to_numpy() for column in ("t", "x", "y")])
    tracks = pack(np.split(points, starts[1:]), "")
    return table.take(starts), train(tracks).judge(tracks)


@pytest.mark.parametrize(
    ("name", "least"), [("cvrr_cross", 0.98), ("t11", 0.94), ("casia_t15", 0.9)]
)
def test_routes_match_the_published_labels(name, least):
    truth, verdicts = judged(name)
    assert normalized_mutual_info_score(truth["cluster"].to_numpy(), verdicts.route) >= least


def test_the_labelled_anomalies_of_casia_rank_high():
    truth, verdicts = judged("casia_t15")
    assert roc_auc_score(truth["label"].to_numpy(), verdicts.score) >= 0.95
    assert average_precision_score(truth["label"].to_numpy(), verdicts.score) >= 0.3
