"""Read true masks and a detector's masks, one PNG a frame, from folders or zip files."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np

from forensics.delimited import read_text
from forensics.errors import UsageError
from forensics.records import Bytes

SPAN_FILE = "temporalROI.txt"
Picture = Path | zipfile.Path


def read_mask_pairs(truth: Path, masks: Path) -> Iterator[tuple[Bytes, Bytes]]:
    """(truth, mask) for each scored frame, paired by their order.

    `truth` may also be a CDnet sequence: a folder with groundtruth/ or groundtruth.zip.
    """
    inside = (truth / name for name in ("groundtruth", "groundtruth.zip"))
    source = next((path for path in inside if path.exists()), truth)
    with ExitStack() as stack:
        true_pictures, pictures = _pictures(source, stack), _pictures(masks, stack)
        span = _scored_span(source, len(true_pictures))
        if len(pictures) == len(true_pictures):
            pictures = pictures[span]
        elif len(pictures) != len(true_pictures[span]):
            raise UsageError(
                f"{masks} has {len(pictures)} masks, but {source} has {len(true_pictures)}. "
                "Give one mask for every frame."
            )
        for true_picture, picture in zip(true_pictures[span], pictures, strict=True):
            yield _decode(true_picture), _decode(picture)


def _pictures(path: Path, stack: ExitStack) -> list[Picture]:
    entries: list[Picture]
    try:
        if path.is_dir():
            entries = list(path.iterdir())
        else:
            archive = stack.enter_context(zipfile.ZipFile(path))
            entries = [zipfile.Path(archive, name) for name in archive.namelist()]
    except zipfile.BadZipFile:
        raise UsageError(f"{path} is not a zip file. Give a folder or zip of PNG files.") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    # Names that start with a dot are what macOS adds beside each file.
    pictures = [entry for entry in entries if re.fullmatch(r"(?i)[^.].*\.png", entry.name)]
    if not pictures:
        raise UsageError(f"{path} holds no PNG files. Give one mask for every frame.")
    return sorted(pictures, key=_counting_order)


def _counting_order(picture: Picture) -> str:
    """Puts 9.png before 10.png."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(picture))


def _scored_span(source: Path, count: int) -> slice:
    path = source.parent / SPAN_FILE
    if source.stem != "groundtruth":
        path = source / SPAN_FILE
    if not path.is_file():
        return slice(None)
    span = re.fullmatch(r"\s*(\d{1,9})[\s,]+(\d{1,9})\s*", read_text(path))
    if not span or not 1 <= int(span[1]) <= int(span[2]) <= count:
        raise UsageError(
            f"{path} is not a span of the truth's {count} frames. "
            f"Write the first and last frame to score, such as 1 {count}."
        )
    return slice(int(span[1]) - 1, int(span[2]))


def _decode(picture: Picture) -> Bytes:
    try:
        data = np.frombuffer(picture.read_bytes(), np.uint8)
    # zipfile raises RuntimeError for a password or a compression that it lacks.
    except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise UsageError(f"{picture} cannot be read: {error}. Make the file again.") from None
    grey = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE) if len(data) else None
    if grey is None:
        raise UsageError(f"{picture} is not a whole PNG picture. Make the file again.")
    if grey.max() == 1:
        raise UsageError(f"{picture} holds only 0 and 1. Save masks with 255 for what moves.")
    return np.asarray(grey, np.uint8)
