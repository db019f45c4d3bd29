"""How well scores rank anomalous tracks above normal ones, and how often the alarm is wrong."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from forensics.records import Bools, Doubles


@dataclass(frozen=True)
class AnomalyMeasures:
    auc: float
    average_precision: float
    equal_error_rate: float
    """The false-alarm rate at the threshold where the miss rate equals it."""
    false_alarm_rate: float | None
    """The share of normal tracks that were flagged; None without flags."""
    miss_rate: float | None
    """The share of anomalies that were not flagged; None without flags."""
    tracks: int
    anomalies: int


def measure_anomalies(
    anomalous: Bools, scores: Doubles, flagged: Bools | None = None
) -> AnomalyMeasures:
    """Higher scores are stranger. There must be both normal and anomalous tracks."""
    false_alarms, hits, _ = roc_curve(anomalous, scores)
    # False alarms less misses rise along the curve from -1 to 1, and the rates meet at 0.
    equal_error_rate = np.interp(0, false_alarms - (1 - hits), false_alarms)
    return AnomalyMeasures(
        auc=float(roc_auc_score(anomalous, scores)),
        average_precision=float(average_precision_score(anomalous, scores)),
        equal_error_rate=float(equal_error_rate),
        false_alarm_rate=None if flagged is None else float(flagged[~anomalous].mean()),
        miss_rate=None if flagged is None else float((~flagged[anomalous]).mean()),
        tracks=len(anomalous),
        anomalies=int(anomalous.sum()),
    )
