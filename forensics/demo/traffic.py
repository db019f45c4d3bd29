"""Decide who passes each camera, along which line and when."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from forensics.demo.lens import Lens
from forensics.demo.scene import FPS, HEIGHT, WIDTH, Incident, Route, Scene, Waypoints
from forensics.demo.solids import CAR_SIZE_M
from forensics.records import Doubles, Integers

SIZES_M = {"person": (0.6, 0.55, 1.8), "car": CAR_SIZE_M, "bag": (0.6, 0.3, 0.5)}
STEP_M = 0.05
BRAKING_M = 0.7
STARTS_TRIED = 40


@dataclass(frozen=True)
class Mover:
    """A person, car or bag, with one row for each frame from `first_frame` on."""

    kind: str
    route: str
    """The name of its route, or the kind of its incident."""
    seed: int
    """Chooses its looks."""
    first_frame: int
    places: Doubles
    """(n, 3) in metres."""
    headings: Doubles
    """(n,) in radians."""
    color: str | None = None
    """Set for an incident only."""

    @property
    def planted(self) -> bool:
        return self.color is not None

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.first_frame + len(self.places))

    def placed(self, points: Doubles) -> Doubles:
        """Put points, (k, 3) or (n, k, 3) as (forward, left, up), in the scene: (n, k, 3)."""
        cosine, sine = np.cos(self.headings)[:, None], np.sin(self.headings)[:, None]
        forward, left, up = np.moveaxis(points, -1, 0)
        turned = np.broadcast_arrays(
            forward * cosine - left * sine, forward * sine + left * cosine, up
        )
        return np.asarray(np.stack(turned, axis=-1) + self.places[:, None])

    def bounds(self, lens: Lens) -> Doubles:
        """(n, 4) left, top, right and bottom of the room that it takes in the picture."""
        corners = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1)))) * SIZES_M[self.kind]
        pixels, _ = lens.project(self.placed(corners))
        return np.hstack([pixels.min(axis=1), pixels.max(axis=1)])


def plan_traffic(scene: Scene) -> list[Mover]:
    """The incidents at their set times, and then ordinary traffic fitted round them."""
    lens = Lens.of(scene.camera)
    timetable = _Timetable(lens, scene.frame_count)
    for index, incident in enumerate(scene.incidents):
        mover = _travel(incident, lens, np.random.default_rng([scene.seed, index]))
        timetable.add(mover)
        if incident.kind == "left_bag":
            timetable.add(_bag_of(mover, scene.frame_count))
    random = np.random.default_rng(scene.seed)
    wanted = [route for route in scene.routes for _ in range(route.visits)]
    for index in random.permutation(len(wanted)):
        mover = _travel(wanted[index], lens, random)
        # The footage begins and ends empty, so that every visit is whole.
        starts = random.integers(FPS, scene.frame_count - len(mover.places) - FPS, STARTS_TRIED)
        timetable.add(replace(mover, first_frame=timetable.quietest(mover, starts)))
    return timetable.movers


def _line(path: Waypoints, spread_m: float, random: np.random.Generator) -> Doubles:
    """Points `STEP_M` apart along a rounded version of the path, moved a little at random."""
    points = np.array(path)
    points += spread_m * (random.uniform(-1, 1, 2) + random.uniform(-0.7, 0.7, points.shape))
    for _ in range(4):  # Chaikin's corner cutting
        cuts = points[:-1, None] + np.diff(points, axis=0)[:, None] * [[0.25], [0.75]]
        points = np.vstack([points[0], cuts.reshape(-1, 2), points[-1]])
    along_m = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    steps_m = np.arange(0, along_m[-1], STEP_M)
    return np.column_stack([np.interp(steps_m, along_m, axis) for axis in points.T])


def _travel(plan: Route | Incident, lens: Lens, random: np.random.Generator) -> Mover:
    ordinary = isinstance(plan, Route)
    line = _line(plan.path, plan.spread_m if isinstance(plan, Route) else 0, random)
    along_m = np.arange(len(line)) * STEP_M
    speed_m_s = plan.speed_m_s * (random.uniform(0.86, 1.14) if ordinary else 1)
    speeds_m_s = speed_m_s * (1 + 0.04 * np.sin(along_m / 2 + random.uniform(0, 2 * np.pi)))
    steps_s = STEP_M / speeds_m_s
    glances = np.zeros(len(line))
    if isinstance(plan, Incident) and plan.stop_at:
        stop = np.linalg.norm(line - plan.stop_at, axis=1).argmin()
        steps_s /= np.sqrt(np.clip(np.abs(along_m - along_m[stop]) / BRAKING_M, 0.1, 1))
        steps_s[stop] += plan.stop_s
        glances[stop:] = plan.stop_s // 10
    arrivals_s = steps_s.cumsum()
    times_s = np.arange(arrivals_s[0], arrivals_s[-1], 1 / FPS)
    east, north = np.gradient(line, axis=0).T
    x, y, headings, glance = (
        np.interp(times_s, arrivals_s, values)
        for values in (*line.T, np.unwrap(np.arctan2(north, east)), glances)
    )
    # Someone who waits looks one way and then the other.
    headings += 0.9 * np.tanh(3 * np.sin(2 * np.pi * glance))
    places = np.column_stack([x, y, np.zeros_like(x)])
    seed = int(random.integers(2**31))
    if isinstance(plan, Route):
        mover = Mover(plan.by, plan.name, seed, 0, places, headings)
    else:
        start = round(plan.start_s * FPS)
        mover = Mover(plan.by, plan.kind, seed, start, places, headings, plan.color)
    left, top, right, bottom = mover.bounds(lens).T
    inside = np.flatnonzero(
        (right > -20) & (left < WIDTH + 20) & (bottom > -20) & (top < HEIGHT + 20)
    )
    kept = slice(inside[0], inside[-1] + 1)
    return replace(mover, places=places[kept], headings=headings[kept])


def paused_steps(mover: Mover) -> Integers:
    """The rows at which it stands still."""
    return np.flatnonzero(np.linalg.norm(np.diff(mover.places, axis=0), axis=1) < STEP_M / 4)


def _bag_of(carrier: Mover, frame_count: int) -> Mover:
    """A bag that hangs from the right hand until the carrier pauses, and then stays put."""
    paused = paused_steps(carrier)
    frames = np.arange(frame_count - carrier.first_frame)
    lowered = np.interp(frames, [paused[0], paused[-1]], [0, 1])[:, None]
    held = np.minimum(frames, paused[-1])
    in_hand, set_down = carrier.placed(np.array([(0, -0.34, 0.22), (0, -0.6, 0)])).swapaxes(0, 1)
    places = in_hand[held] * (1 - lowered) + set_down[held] * lowered
    return replace(carrier, kind="bag", places=places, headings=carrier.headings[held])


class _Timetable:
    """Who is where in each frame."""

    def __init__(self, lens: Lens, frame_count: int) -> None:
        self.movers: list[Mover] = []
        self._lens = lens
        self._bounds: list[Doubles] = []
        self._in_view = np.zeros(frame_count)

    def add(self, mover: Mover) -> None:
        self.movers.append(mover)
        self._bounds.append(mover.bounds(self._lens))
        self._in_view[mover.frames.start : mover.frames.stop] += mover.kind != "bag"

    def quietest(self, mover: Mover, starts: Integers) -> int:
        """The start at which the mover is least in anyone's way."""
        bounds = mover.bounds(self._lens)
        return min(map(int, starts), key=lambda start: self._trouble(mover, bounds, start))

    def _trouble(self, mover: Mover, bounds: Doubles, start: int) -> float:
        stop = start + len(bounds)
        trouble = float((np.maximum(self._in_view[start:stop] - 1.5, 0) ** 2).sum()) / 4
        for other, other_bounds in zip(self.movers, self._bounds, strict=True):
            first = other.first_frame
            begin, end = max(start, first), min(stop, first + len(other_bounds))
            if begin >= end:
                continue
            mine, theirs = slice(begin - start, end - start), slice(begin - first, end - first)
            ours, others = bounds[mine], other_bounds[theirs]
            overlaps = ((ours[:, :2] < others[:, 2:]) & (others[:, :2] < ours[:, 2:])).all(axis=1)
            if not overlaps.any():
                continue
            apart_m = np.linalg.norm(mover.places[mine] - other.places[theirs], axis=1)
            if apart_m.min() < (SIZES_M[mover.kind][0] + SIZES_M[other.kind][0]) / 2:
                return np.inf
            # A brief crossing costs little, and walking on in front of someone a lot.
            trouble += int(overlaps.sum()) ** 2 / (1 if other.planted else FPS)
        return trouble
