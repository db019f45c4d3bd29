"""The words that explain a verdict to somebody who is not a programmer."""

from forensics.behavior.findings import Finding
from forensics.behavior.scale import UNITS_ACROSS_WITHOUT_BOXES


def explain(found: list[Finding], flagged: bool, route: int, share: float, boxed: bool) -> str:
    """One sentence. `share` is the route's; `boxed` says that lengths are in object heights."""
    if flagged:
        text = "; ".join(_phrase(finding, boxed) for finding in found)
        return f"{text[0].upper()}{text[1:]}."
    if found:
        return f"Below the alarm level, but {_phrase(found[0], boxed)}."
    if route and share >= 0.005:
        return f"Followed route {route}, like {share:.0%} of tracks, with nothing unusual."
    return "Nothing unusual."


def thin_history(tracks: int) -> str:
    """The sentence that ends every explanation of a model with low confidence."""
    counted = "1 track" if tracks == 1 else f"{tracks} tracks"
    return f" Low confidence: the camera's history is only {counted}."


def _phrase(finding: Finding, boxed: bool) -> str:
    figure, usual = finding.figure, finding.usual
    match finding.name:
        case "path":
            return f"left the usual paths, by about {_length(figure, boxed)}"
        case "detour":
            return f"made a detour of about {_length(max(figure - usual, 0.1), boxed)}"
        case "rare_route":
            return f"took a route that only {figure:.0f} of {usual:,.0f} tracks take"
        case "flow":
            return f"went against the usual direction for {figure:.0%} of its path"
        case "dash":
            return f"sped up to {_round(figure)} times the usual speed for that place"
        case "slow" if 0 < figure < 0.25:
            return f"moved {1 / figure:.0f} times slower than is usual for that place"
        case "fast" | "slow":
            return f"moved at {_round(figure)} times the usual speed for that place"
        case "stay":
            return f"stood {_round(figure)} s where most stay under {_round(max(usual, 0.1))} s"
        case "linger":
            others = f"most take {_round(usual)} s" if usual >= 0.05 else "most pass straight by"
            return f"stayed around one spot for {_round(figure)} s where {others}"
        case "back_step":
            return f"doubled back abruptly, by {_length(figure, boxed)}"
        case "back":
            return f"turned round and went back by {_length(figure, boxed)}"
        case "large" | "small":
            return f"was {_round(figure)} times the usual size for that place"
        case _:
            return (
                f"came at a time of day that had {figure:.0f} other tracks, "
                f"where an average time has {usual:,.0f}"
            )


def _length(units: float, boxed: bool) -> str:
    if boxed:
        return f"{_round(units)} times the usual object's height"
    return f"{_round(100 * units / UNITS_ACROSS_WITHOUT_BOXES)}% of the scene's span"


def _round(value: float) -> str:
    return f"{value:.0f}" if value >= 9.95 else f"{value:.1f}"
