"""The default model: Dominant Sets finds routes, and tracks are judged against their members."""

from dataclasses import astuple, dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from forensics.behavior.dominant_sets import cluster, sample
from forensics.behavior.model import Arrays
from forensics.behavior.neighbors import find_neighbors
from forensics.behavior.outlines import Outlines, outline
from forensics.behavior.scale import Scale, learn_scale
from forensics.records import Doubles, Integers, Texts
from forensics.records.behavior import ModelSummary, Route, Trajectories, Verdicts
from forensics.settings import BehaviorSettings


@dataclass(frozen=True)
class RouteModel:
    """Scores a track by the distance of its path from the nearest members of routes."""

    scale: Scale
    normal: Outlines
    ids: Texts
    routes: Integers
    facts: Doubles

    @classmethod
    def train(
        cls, trajectories: Trajectories, recorded_s_by_hour: Doubles, settings: BehaviorSettings
    ) -> Self:
        scale = learn_scale(trajectories)
        outlines = outline(trajectories, scale)
        routes = cluster(outlines.vectors()) + 1
        kept = np.flatnonzero((routes > 0) | (routes.max() == 0))
        kept = kept[sample(len(kept), 800)]
        facts = np.array([len(trajectories), settings.false_alarm_rate, 1.5])
        return cls(scale, outlines[kept], trajectories.track_ids[kept], routes[kept], facts)

    def judge(self, trajectories: Trajectories) -> Verdicts:
        outlines = outline(trajectories, self.scale)
        index = {name: i for i, name in enumerate(self.ids.tolist())}
        own = np.array([index.get(name, -1) for name in trajectories.track_ids.tolist()], np.int64)
        near = find_neighbors(outlines, self.normal, own)
        score = np.nan_to_num(near.whole_distance[:, 2], posinf=0).astype(float)
        odd = score > self.facts[2]
        return Verdicts(
            score,
            odd,
            ["low"] * len(score),
            self.routes[near.whole[:, 0]],
            [["unknown_path"] if flag else [] for flag in odd],
            ["Left the usual paths." if flag else "Kept to the usual paths." for flag in odd],
            outlines.point[np.arange(len(score)), near.misfit.argmax(axis=1)],
            [self.ids[row[row >= 0][:3]].tolist() for row in near.whole],
        )

    def summary(self) -> ModelSummary:
        routes = []
        for number in np.unique(self.routes[self.routes > 0]).tolist():
            members = self.routes == number
            path = np.median([self.normal.x[members], self.normal.y[members]], axis=1).T
            routes.append(Route(number, float(members.mean()), tuple(map(tuple, path.tolist()))))
        tracks, rate, threshold = self.facts.tolist()
        return ModelSummary(int(tracks), threshold, rate, "low", tuple(routes))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        rest = {"scale": np.array(astuple(self.scale)), "ids": self.ids, "routes": self.routes}
        return vars(self.normal) | rest | {"facts": self.facts}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        normal = Outlines(*(arrays[field.name] for field in fields(Outlines)))
        scale = Scale(*arrays["scale"].tolist())
        return cls(scale, normal, arrays["ids"], arrays["routes"], arrays["facts"])
