"""Write what the detector sees in one video: a PNG for every frame."""

import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from forensics.case_settings import CameraSettings
from forensics.detection.detectors import DETECTORS
from forensics.errors import FootageError, UsageError
from forensics.footage.discovery import find_recordings
from forensics.footage.indexing import index_recording
from forensics.footage.window_reader import MAX_BATCH_FRAMES, WindowReader
from forensics.footage.windows import Sampler, cut_windows
from forensics.pipeline.choices import check_name
from forensics.pipeline.observe import masks
from forensics.pipeline.progress import Progress
from forensics.settings import AnalysisSettings
from forensics.store.files import writing
from forensics.store.hashes import sha256_of
from forensics.times import SECOND_US

EVERY_FRAME_FPS = 1e6


def export_masks(
    video: Path, out: Path, detector: str, camera: CameraSettings, progress: Progress
) -> int:
    """Returns the number of frames. One that could not be decoded gets an empty mask."""
    check_name("detector", detector, DETECTORS)
    settings = AnalysisSettings(detector, sensitivity=camera.sensitivity)
    if video.is_dir():
        raise UsageError(f"{video} is a folder. Give one video file.")
    [file] = find_recordings([video])
    try:
        if file.problem:
            raise FootageError(file.problem)
        recording, index = index_recording(
            replace(file, sha256=sha256_of(video), given_fps=camera.fps or 0)
        )
    except FootageError as error:
        raise FootageError(f"{video} {error}") from None
    times_us = np.sort(index.times_us[index.times_us >= 0])
    names = [f"mask{number:06}.png" for number in range(1, len(times_us) + 1)]
    if any(not re.fullmatch(r"mask\d+\.png", path.name) for path in out.glob("*.png")):
        raise UsageError(f"{out} holds other pictures. Give a new or empty folder for the masks.")

    def write(number: int, mask: cv2.typing.MatLike) -> None:
        grown = cv2.resize(mask, (recording.width, recording.height))
        (out / names[number]).write_bytes(
            cv2.imencode(".png", 255 * (grown > 127).astype(np.uint8))[1].tobytes()
        )
        unwritten.discard(number)
        progress.advance(1)

    unwritten = set(range(len(names)))
    # Every frame is looked at, so a window of the usual length might not fit in one batch.
    longest_us = recording.duration_us * MAX_BATCH_FRAMES * 9 // (10 * len(names))
    window_us = min(round(settings.window_s * SECOND_US), longest_us)
    settings, sampler = (
        replace(settings, max_fps=EVERY_FRAME_FPS),
        Sampler([recording], lambda _: index),
    )
    progress.begin("Detecting", len(names), "frames")
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        for earlier in out.glob("mask*.png"):
            earlier.unlink()
        for start_us, pieces in cut_windows(
            [recording], lambda _: index, window_us, lambda *_: False
        ):
            samples = sampler.around(start_us, pieces[-1].to_us, recording)
            reader = WindowReader(
                pieces, samples, {recording.recording_id: recording}, lambda _: index, settings
            )
            for frames, context in reader.batches():
                numbers = np.searchsorted(times_us, start_us + np.round(frames.times_s * SECOND_US))
                for number, mask in zip(
                    numbers.tolist(), masks(frames, context, settings), strict=True
                ):
                    write(number, mask)
        for number in sorted(unwritten):
            write(number, np.zeros((2, 2), np.uint8))
    return len(names)
