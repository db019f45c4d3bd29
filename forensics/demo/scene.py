"""Read the files in sample_data/ that describe each camera's place and traffic.

Lengths are metres, with x and y on the ground and z up. Colours are `#rrggbb`.
"""

import tomllib
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, ConfigDict, NaiveDatetime

from forensics.bundled import bundled
from forensics.errors import UsageError

WIDTH, HEIGHT = 640, 360
FPS = 10

Point = tuple[float, float, float]
Waypoints = tuple[tuple[float, float], ...]


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Camera(Entry):
    position: Point
    looks_at: Point
    field_of_view_deg: float


class Light(Entry):
    toward_sun: Point
    sun: Point
    """Strength in red, green and blue."""
    ambient: Point
    lamps: tuple[Point, ...] = ()
    floor_shine: float = 0.0


class Material(Entry):
    color: str
    grain: float = 0.0
    stains: float = 0.0
    tile_m: tuple[float, float] | None = None
    tile_variation: float = 0.04
    joint: float = 0.75
    """Brightness of the lines between tiles."""
    staggered: bool = False
    glows: bool = False


class Prop(Entry):
    """A piece of scenery that fills the box between two corners."""

    shape: Literal["box", "sign", "car", "foliage", "bench", "post", "arrow"] = "box"
    low: Point
    high: Point
    of: str
    """A material's name or a colour."""
    text: str = ""
    repeat: int = 1
    step: Point = (0, 0, 0)


class Route(Entry):
    """One direction of ordinary traffic."""

    name: str
    by: Literal["person", "car"] = "person"
    visits: int
    speed_m_s: float = 1.4
    spread_m: float = 0.2
    path: Waypoints


class Incident(Entry):
    kind: Literal["wrong_way", "running", "loitering", "off_the_path", "left_bag"]
    by: Literal["person", "car"] = "person"
    start_s: float
    speed_m_s: float = 1.4
    color: str
    path: Waypoints
    stop_at: tuple[float, float] | None = None
    stop_s: float = 0.0


class Scene(Entry):
    title: str
    seed: int
    start: NaiveDatetime
    files: int
    file_s: int
    camera: Camera
    light: Light
    materials: dict[str, Material]
    scenery: tuple[Prop, ...]
    routes: tuple[Route, ...]
    incidents: tuple[Incident, ...]

    @property
    def frame_count(self) -> int:
        return self.files * self.file_s * FPS

    def time_of(self, frame: int) -> datetime:
        """The local time that the camera's clock shows."""
        return self.start + timedelta(seconds=frame / FPS)


def camera_names() -> list[str]:
    return sorted(path.stem for path in bundled("sample_data").glob("*.toml"))


def read_scene(name: str) -> Scene:
    if name not in camera_names():
        raise UsageError(f"There is no sample camera {name}. Use {', '.join(camera_names())}.")
    text = (bundled("sample_data") / f"{name}.toml").read_text(encoding="utf-8")
    return Scene.model_validate(tomllib.loads(text))
