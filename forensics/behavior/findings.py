"""Name what is odd about a track, from the surprise of each of its cues."""

from dataclasses import dataclass, replace

import numpy as np

from forensics.behavior.calibration import PRIORS
from forensics.behavior.normality import Comparison, Normality
from forensics.records import Doubles, Integers

WORTH_A_WORD = 0.5
"""A finding is mentioned from this share of the alarm level."""
CODES = {
    "path": "unknown_path",
    "detour": "unknown_path",
    "rare_route": "rare_route",
    "wrong_way": "wrong_way",
    "fast": "too_fast",
    "slow": "too_slow",
    "stay": "stopping",
    "linger": "stopping",
    "back": "turning_back",
    "back_step": "turning_back",
    "large": "unusual_size",
    "small": "unusual_size",
    "hour": "unusual_hour",
}


@dataclass(frozen=True)
class Finding:
    """One way in which one track differs."""

    name: str
    """A key of `CODES`."""
    level: float
    """As a share of the alarm level."""
    station: int
    figure: float
    usual: float


def find(
    normality: Normality, compared: Comparison, levels: Doubles, route: Integers, rows: Integers
) -> dict[int, list[Finding]]:
    """For each track at `rows`, at least one finding, strongest first and one for each code."""
    against = normality.against_flow(compared, rows).tolist()
    on_rare = normality.is_rare(route)
    found = {}
    for row, against_share in zip(rows.tolist(), against, strict=True):
        by_code = _strongest_by_code(compared, levels[:, row], row)
        turn, path = by_code.get("turning_back"), by_code.get("unknown_path")
        # The way back from a turn is against the flow as a matter of course.
        if path and against_share >= 0.2 and not (turn and turn.name == "back"):
            station = int(compared.cues["path"].station[row])
            wrong_way = Finding("wrong_way", path.level, station, against_share, 0.0)
            by_code = {"wrong_way": wrong_way, **by_code}
            if against_share >= 0.5:
                del by_code["unknown_path"]
        if path and on_rare[row]:
            followers, tracks = normality.route_tracks[route[row]], normality.route_tracks.sum()
            rare = replace(path, name="rare_route", figure=followers, usual=tracks)
            by_code = {"rare_route": rare, **by_code}
        # Whoever waits also shifts about.
        if turn and turn.figure < 2 and "stopping" in by_code:
            del by_code["turning_back"]
        found[row] = sorted(by_code.values(), key=lambda finding: -finding.level)
    return found


def _strongest_by_code(compared: Comparison, levels: Doubles, row: int) -> dict[str, Finding]:
    names = list(PRIORS)
    by_code: dict[str, Finding] = {}
    for index in np.argsort(-levels, kind="stable").tolist():
        if by_code and levels[index] < WORTH_A_WORD:
            break
        name, cue = names[index], compared.cues[names[index]]
        facts = int(cue.station[row]), float(cue.figure[row]), float(cue.usual[row])
        by_code.setdefault(CODES[name], Finding(name, float(levels[index]), *facts))
    return by_code
