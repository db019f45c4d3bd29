"""`forensics evaluate`: measure masks, tracks and anomaly scores against their truth."""

from dataclasses import asdict
from pathlib import Path

import click

from forensics.cli.output import format_option, print_rows, say
from forensics.errors import UsageError

PATH = click.Path(path_type=Path)
LAYOUT = click.Choice(["mot", "molina"])


@click.group("evaluate")
def command() -> None:
    """Measure tracks, masks or anomaly scores against their truth."""


@command.command("tracks")
@click.argument("truth", type=PATH)
@click.argument("tracks", type=PATH)
@click.option("--truth-layout", type=LAYOUT, help="TRUTH's layout, if it is taken for the other.")
@click.option("--tracks-layout", type=LAYOUT, help="The same for TRACKS.")
@format_option
def evaluate_tracks(
    truth: Path, tracks: Path, truth_layout: str | None, tracks_layout: str | None, format_name: str
) -> None:
    """HOTA, MOTA, IDF1 and Molina's errors.

    TRUTH and TRACKS are MOT text, as `forensics export tracks --format mot` writes, or Molina's
    table (frame, id, min_x, max_x, min_y, max_y, line).
    """
    from forensics.evaluation.molina import measure_molina
    from forensics.evaluation.track_files import read_tracks
    from forensics.evaluation.tracks import measure_tracks

    true_file, found_file = read_tracks(truth, truth_layout), read_tracks(tracks, tracks_layout)
    true_boxes = true_file.boxes.where(true_file.counted)
    if not len(true_boxes):
        raise UsageError(f"{truth} has no boxes to score. Give a truth whose seventh column is 1.")
    for path, file in ((truth, true_file), (tracks, found_file)):
        if file.layout == "molina":
            say(f"{path} was read as Molina's table.")
    last_frame = true_file.boxes.frames.max()
    found = found_file.boxes.where(found_file.boxes.frames <= last_frame)
    if later := len(found_file.boxes) - len(found):
        say(f"Boxes after frame {last_frame}, where the truth ends, were left out: {later}.")
    measures = asdict(measure_tracks(true_boxes, found)) | asdict(measure_molina(true_boxes, found))
    _print(measures, format_name)


@command.command("masks")
@click.argument("truth", type=PATH)
@click.argument("masks", type=PATH)
@format_option
def evaluate_masks(truth: Path, masks: Path, format_name: str) -> None:
    """F-measure and the other CDnet measures.

    TRUTH and MASKS are folders or zip files with one PNG a frame, as `forensics export masks`
    writes. TRUTH may also be a CDnet sequence folder.
    """
    from forensics.evaluation.mask_files import read_mask_pairs
    from forensics.evaluation.masks import measure_masks

    _print(asdict(measure_masks(read_mask_pairs(truth, masks))), format_name)


@command.command("anomalies")
@click.argument("truth", type=PATH)
@click.argument("scores", type=PATH)
@format_option
def evaluate_anomalies(truth: Path, scores: Path, format_name: str) -> None:
    """AUC, average precision and error rates.

    TRUTH is a CSV of source_id or track_id, and label (1 for an anomaly, else 0). Make SCORES with:

    \b
    forensics sql "SELECT track_id, source_id, score, is_anomaly FROM tracks" \\
        --case CASE --format csv > SCORES
    """
    from forensics.evaluation.anomalies import measure_anomalies
    from forensics.evaluation.score_files import read_labelled_scores

    joined = read_labelled_scores(truth, scores)
    if joined.unscored:
        say(f"Tracks with no score count as the least strange: {joined.unscored}.")
    if joined.unlabelled:
        say(f"Scored tracks that are not in {truth} were left out: {joined.unlabelled}.")
    _print(asdict(measure_anomalies(joined.anomalous, joined.scores, joined.flagged)), format_name)


def _print(measures: dict[str, object], format_name: str) -> None:
    """One row for programs, and one line a measure for people."""
    lines = [{"measure": name, "value": value} for name, value in measures.items()]
    print_rows(lines if format_name == "table" else [measures], format_name)
