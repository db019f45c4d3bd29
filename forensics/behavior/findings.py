"""Name what is odd about a track, from the surprise of each of its cues."""

from dataclasses import dataclass, replace

import numpy as np

from forensics.behavior.calibration import PRIORS
from forensics.behavior.normality import Comparison, Normality
from forensics.records import Doubles, Integers

WORTH_A_WORD = 0.6
"""A finding is mentioned from this share of the lowest alarm level that a camera can have."""
CODES = {
    "path": "unknown_path",
    "detour": "unknown_path",
    "rare_route": "rare_route",
    "flow": "wrong_way",
    "fast": "too_fast",
    "dash": "too_fast",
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
    normality: Normality,
    compared: Comparison,
    levels: Doubles,
    route: Integers,
    rows: Integers,
    least: float,
) -> dict[int, list[Finding]]:
    """For each track at `rows`: its strongest finding, then any others from level `least` up."""
    flow = compared.cues["flow"]
    on_rare = normality.is_rare(route)
    found = {}
    for row in rows.tolist():
        against_share = float(flow.figure[row])
        by_code = _strongest_by_code(compared, levels[:, row], row, least)
        turn, path = by_code.get("turning_back"), by_code.get("unknown_path")
        wait = by_code.get("stopping")
        lingered = wait is not None and wait.name == "linger" and wait.level > 1
        if path and wait and lingered:
            # Pacing about makes an odd path too, but the lingering is the news.
            path = by_code["unknown_path"] = replace(path, level=min(path.level, 0.99 * wait.level))
        # Pacing, and the way back from a turn, are partly against the flow as a matter of course.
        expected = against_share < 0.7 and (lingered or (turn is not None and turn.name == "back"))
        if path and against_share >= 0.2 and not expected:
            level = max(path.level, by_code.get("wrong_way", path).level)
            wrong_way = Finding("flow", level, int(flow.station[row]), against_share, 0.0)
            first = {"wrong_way": wrong_way} if against_share >= 0.5 else {}
            by_code = {**first, **by_code, "wrong_way": wrong_way}
            if against_share >= 0.75:
                del by_code["unknown_path"]
        if path and on_rare[row]:
            followers, tracks = normality.route_tracks[route[row]], normality.route_tracks.sum()
            rare = replace(path, name="rare_route", figure=followers, usual=tracks)
            by_code = {"rare_route": rare, **by_code}
        # Whoever waits also shifts about, and a wobble is not worth a word beside other findings.
        if turn and len(by_code) > 1 and turn.figure < (2 if wait else 0.25):
            del by_code["turning_back"]
        found[row] = sorted(by_code.values(), key=lambda finding: -finding.level)
    return found


def _strongest_by_code(
    compared: Comparison, levels: Doubles, row: int, least: float
) -> dict[str, Finding]:
    names = list(PRIORS)
    by_code: dict[str, Finding] = {}
    for index in np.argsort(-levels, kind="stable").tolist():
        if by_code and levels[index] < least:
            break
        name, cue = names[index], compared.cues[names[index]]
        facts = int(cue.station[row]), float(cue.figure[row]), float(cue.usual[row])
        by_code.setdefault(CODES[name], Finding(name, float(levels[index]), *facts))
    return by_code
