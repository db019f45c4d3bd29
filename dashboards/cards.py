"""A grid of tracks: each one's thumbnail, path and reasons."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from panels import jpeg_address, tag
from scenes import Scene, scene_of
from wording import Track, looks, when, word

from forensics import Case
from forensics.search.details import Sketch
from forensics.search.named import Place

NOTABLE_RISK = 0.2
"""Smaller doubts are listed with the clip, but would put a badge on nearly every card."""
_VERDICT_COLORS = {"confirmed": "blue", "normal": "green"}


def cards(case: Case, tracks: Sequence[Track], first: int, places: Sequence[Place]) -> Element:
    """A click gives the track, and its place among the results counted from `first`."""
    sketches = case.sketches([track["track_id"] for track in tracks])
    cameras = list(dict.fromkeys(track["camera"] for track in tracks))
    scenes = [scene_of(case, camera) for camera in cameras]
    made = []
    for at, track in enumerate(tracks, first):
        if sketch := sketches.get(track["track_id"]):  # a run may have just replaced it
            number = cameras.index(track["camera"])
            picture = path_picture(scenes[number], track, sketch, places, f"#scene{number}")
            made.append(_card(track, sketch, picture, at))
    pictures = (scene.image(f"scene{number}") for number, scene in enumerate(scenes))
    return tag("div", tag("svg.unseen", tag("defs", *pictures)), tag("div.cards", *made))


def path_picture(
    scene: Scene, track: Track, sketch: Sketch, places: Sequence[Place] = (), use: str = ""
) -> Element:
    color = "#ff4d4d" if track["is_anomaly"] else "#facc15"
    path = scene.arrow(scene.fitted(sketch.path, sketch.frame_size), color, 2, head=1.5)
    return scene.svg(*scene.places(places), path, image=tag("use", href=use) if use else None)


def badges(track: Track, sketch: Sketch) -> Element:
    marks = [("red", word(reason)) for reason in track["reasons"] if track["is_anomaly"]]
    marks += [("red", "Flagged")] if track["is_anomaly"] and not marks else []
    if color := _VERDICT_COLORS.get(track["verdict"]):
        marks.append((color, word(track["verdict"])))
    marks += [("blue", f"Lead, likeness {track['likeness']:.2f}")] if "likeness" in track else []
    is_doubted = any(doubt["risk"] >= NOTABLE_RISK for doubt in sketch.doubts)
    marks += [("amber", "Identity uncertain")] if is_doubted else []
    marks += [("", looks(track))]
    return tag("span.badges", *(tag(f"span.badge.{color}", text) for color, text in marks))


def _card(track: Track, sketch: Sketch, picture: Element, at: int) -> Element:
    thumbnail = tag("img", src=jpeg_address(sketch.thumbnail), alt="") if sketch.thumbnail else None
    why = track["explanation"].partition(" Low confidence:")[0]  # the page says that once
    return tag(
        "button.card",
        tag("span.pictures", thumbnail, picture),
        tag(
            "span.words",
            tag("span.head", tag("b", track["camera"]), tag("span", when(track))),
            badges(track, sketch),
            tag("span.why.faint", why, title=track["explanation"]),
        ),
        pick={"open": track["track_id"], "at": at},
    )
