"""Read which tracks are truly anomalous, and join a model's scores to them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forensics.delimited import TextTable, read_table
from forensics.errors import UsageError
from forensics.records import Bools, Doubles

IDS = "source_id|track_id"
JOINS = (("source_id", "source_id"), ("track_id", "source_id"), ("track_id", "track_id"))
"""(truth, scores). The track_id of an imported file is the source_id of its tracks in a case."""
ANSWERS = dict.fromkeys(("1", "true", "yes"), True) | dict.fromkeys(("0", "false", "no"), False)


@dataclass(frozen=True)
class LabelledScores:
    """One entry for each track of the truth."""

    anomalous: Bools
    scores: Doubles
    flagged: Bools | None
    unscored: int
    """Tracks of the truth without a score. They count as the least strange and not flagged."""
    unlabelled: int
    """Scored tracks that the truth lacks. They are left out."""


def read_labelled_scores(truth_path: Path, scores_path: Path) -> LabelledScores:
    truth = read_table(truth_path, [IDS, "label|is_anomaly"])
    scored = read_table(scores_path, [IDS, "score"])
    anomalous = _answers(truth, "label" if "label" in truth.columns else "is_anomaly")
    if anomalous.all() or not anomalous.any():
        raise UsageError(
            f"{truth_path} labels every track alike. Label anomalies 1 and normal tracks 0."
        )
    rows = _join(truth, scored)
    known = np.array([row is not None for row in rows])
    picks = [row or 0 for row in rows]
    scores = scored.numbers("score")
    if not np.isfinite(scores).all():
        raise scored.refusal("score", int(np.isfinite(scores).argmin()), "which is too large")
    has_flags = "is_anomaly" in scored.columns
    return LabelledScores(
        anomalous,
        scores=np.where(known, scores[picks], scores[picks][known].min()),
        flagged=_answers(scored, "is_anomaly")[picks] & known if has_flags else None,
        unscored=int((~known).sum()),
        unlabelled=len(scores) - int(known.sum()),
    )


def _join(truth: TextTable, scored: TextTable) -> list[int | None]:
    """For each row of the truth its row of the scores, by the columns that share the most ids."""
    joins = [
        (own, other) for own, other in JOINS if own in truth.columns and other in scored.columns
    ]
    shared = {
        (own, other): len(set(_ids(truth, own)) & set(_ids(scored, other)) - {""})
        for own, other in joins
    }
    if not any(shared.values()):
        raise UsageError(
            f"{scored.path} has none of the tracks in {truth.path}. "
            "Give both files a source_id or a track_id column with the same ids."
        )
    # On a tie the later join wins, since columns of one name are the plainer reading.
    own, other = max(reversed(joins), key=shared.__getitem__)
    true_ids = _ids(truth, own)
    if "" in true_ids:
        raise truth.refusal(own, true_ids.index(""), "but every row needs its track's id")
    _rows_by_id(truth, own)
    rows = _rows_by_id(scored, other)
    return [rows.get(each) for each in true_ids]


def _ids(table: TextTable, name: str) -> list[str]:
    """Without the mark that keeps text from being a formula, or a spreadsheet's `.0`."""
    cells = table.columns[name].to_pylist()
    return [re.sub(r"^'(?=[=+@-])|^(-?\d+)\.0$", r"\1", cell) for cell in cells]


def _rows_by_id(table: TextTable, name: str) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, each in enumerate(_ids(table, name)):
        if each and rows.setdefault(each, row) != row:
            cause = f"as on line {table.lines[rows[each]]}. Keep one row a track, from one camera"
            raise table.refusal(name, row, cause)
    return rows


def _answers(table: TextTable, name: str) -> Bools:
    cells = table.columns[name].to_pylist()
    answers = [
        ANSWERS.get(re.sub(r"(?<=\d)([.,]0+)?(e\+0+)?$", "", cell.lower())) for cell in cells
    ]
    if None in answers:
        raise table.refusal(name, answers.index(None), "but must be 1 or 0, or true or false")
    return np.array(answers, bool)
