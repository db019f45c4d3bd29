"""Read a recording once, without decoding it all, to learn what it holds."""

import hashlib
import re
from array import array
from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video import VideoStream

from forensics.errors import FootageError, UsageError
from forensics.footage.container import RAW_FORMATS, open_video, packets
from forensics.footage.decoding import Decoder
from forensics.footage.timestamps import find_holes, repair, usual_step_s
from forensics.footage.views import VIEW_SIZE
from forensics.records import Doubles
from forensics.records.footage import MAX_DURATION_US, FrameIndex, Recording
from forensics.times import DAY_US, SECOND_US, parse_time, spell_duration

FINGERPRINT_BYTES = 1 << 16
ONE_VIEW_WITHIN_US = 30 * SECOND_US
FIRST_PLAUSIBLE_YEAR = 1990
"""A container dated earlier was written by a clock that nobody had set."""
PLACEHOLDER_BYTES = 8
"""Packets this small stand in for a frame, whatever their keyframe flag says."""
HEADER_HAS_LENGTH = ("mov", "matroska", "avi", "asf", "flv")


def glimpse(recording: Recording) -> Recording:
    """Add what the header and the first picture show. Quick, whatever the file's length."""
    return _glimpse(recording)[0]


def index_recording(recording: Recording) -> tuple[Recording, FrameIndex]:
    """Add all that reading every packet shows."""
    recording, turns = _glimpse(recording)
    with open_video(recording.path) as (container, stream):
        recording, index = _index(recording, turns, container, stream)
    if recording.duration_us > ONE_VIEW_WITHIN_US:
        with Decoder(recording, index) as decoder:
            for _, frame in decoder.frames_at([int(index.times_us[index.keyframes[-1]])]):
                recording = replace(recording, last_view=_view(frame))
    return recording, index


def hash_file(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _glimpse(recording: Recording) -> tuple[Recording, int]:
    with open_video(recording.path) as (container, stream):
        frame = _first_frame(container, stream)
        aspect = stream.sample_aspect_ratio or Fraction(1)
        turns = round(frame.rotation / 90) % 4
        size = round(frame.width * aspect) if 1 / 4 <= aspect <= 4 else frame.width, frame.height
        width, height = size[::-1] if turns % 2 else size
        view = _view(frame)
        return replace(
            recording,
            fingerprint=_fingerprint(recording),
            width=width,
            height=height,
            duration_us=round(_declared_s(container, stream) * SECOND_US),
            first_view=view,
            last_view=view,
            container_start=_container_start(container, stream),
            sidecar_start=_sidecar_start(Path(recording.path)),
            is_raw=container.format.name in RAW_FORMATS,
        ), turns


def _first_frame(container: InputContainer, stream: VideoStream) -> av.VideoFrame:
    for packet in packets(container, stream):
        try:
            if frames := stream.decode(packet):
                return frames[0]
        except av.FFmpegError:
            continue
    try:
        return stream.decode(None)[0]
    except (av.FFmpegError, IndexError):
        raise FootageError(
            "has no picture that can be decoded: it is damaged or encrypted. "
            "Export it again from the recorder."
        ) from None


def _view(frame: av.VideoFrame) -> bytes:
    return frame.reformat(*VIEW_SIZE, "gray", interpolation="AREA").to_ndarray().tobytes()


def _fingerprint(recording: Recording) -> str:
    with Path(recording.path).open("rb") as file:
        head = file.read(FINGERPRINT_BYTES)
        file.seek(max(0, recording.size_bytes - FINGERPRINT_BYTES))
        return hashlib.sha256(head + file.read() + b"%d" % recording.size_bytes).hexdigest()[:16]


def _container_start(container: InputContainer, stream: VideoStream) -> str:
    if container.format.name == "dhav" and stream.start_time and stream.time_base:
        # FFmpeg reads the recorder's zone-less clock as UTC.
        seconds = float(stream.start_time * stream.time_base)
        return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None).isoformat()
    return _plausible(container.metadata.get("creation_time", ""))


def _sidecar_start(path: Path) -> str:
    """Axis cameras put the start, in UTC, in an XML file beside the video."""
    sidecar = path.with_suffix(".xml")
    if not sidecar.is_file():
        return ""
    with sidecar.open("rb") as file:
        found = re.search(rb"<StartTime>([\dT:.-]+Z)</StartTime>", file.read(1 << 16))
    return _plausible(found[1].decode()) if found else ""


def _plausible(text: str) -> str:
    try:
        moment = parse_time(text)
    except UsageError:
        return ""
    return moment.isoformat() if moment.year >= FIRST_PLAUSIBLE_YEAR else ""


def _declared_s(container: InputContainer, stream: VideoStream) -> float:
    """The length that the header promises, which a cut file does not keep; 0 if there is none."""
    format_name, base = container.format.name.split(",")[0], stream.time_base or 0
    if format_name not in HEADER_HAS_LENGTH:
        return 0.0
    if format_name == "avi":
        return float(stream.frames * base)
    # Matroska, ASF and FLV give the end of the longest stream, counted from zero.
    start_s = 0 if format_name == "mov" else float((stream.start_time or 0) * base)
    end_s = float((stream.duration or 0) * base) or (container.duration or 0) / av.time_base
    return max(0.0, end_s - start_s)


def _index(
    recording: Recording, turns: int, container: InputContainer, stream: VideoStream
) -> tuple[Recording, FrameIndex]:
    stamps, corrupt, hidden = array("d"), [], []
    keyframes: list[tuple[int, int, int, int]] = []
    for number, packet in enumerate(packets(container, stream)):
        pts, dts = packet.pts, packet.dts
        stamps.extend((np.nan if pts is None else pts, np.nan if dts is None else dts))
        if packet.is_keyframe and packet.size > PLACEHOLDER_BYTES:
            position = -1 if packet.pos is None else packet.pos
            keyframes.append((number, position, packet.size, (dts if pts is None else pts) or 0))
        if packet.is_corrupt:
            corrupt.append(number)
        if packet.is_discard:
            hidden.append(number)
    if len(stamps) // 2 - len(hidden) < 2:
        raise FootageError("holds a single still picture, not a video.")

    format_name = container.format.name
    pts_s, dts_s = np.reshape(stamps, (-1, 2)).T * float(stream.time_base or 0)
    # AVI has no display times, and those that FFmpeg makes up are wrong round B-frames.
    untimed = format_name == "avi" or not np.isfinite(pts_s).all()
    stamps_s = np.full_like(pts_s, np.nan) if recording.is_raw else dts_s if untimed else pts_s
    step_s = usual_step_s(stamps_s) or 1 / _frame_rate(recording, stream)
    times_s, restarts = repair(stamps_s, step_s, format_name)
    times_s -= np.delete(times_s, hidden).min()
    times_us = np.round(times_s * SECOND_US).astype(np.int64)

    holes_us = find_holes(times_us)
    end_s = _end_s(times_s, step_s)
    # Sound may outlast the picture a little, and the header counts both.
    slack_s = 0 if len(times_s) - 1 in corrupt else max(2 * step_s, 0.5) * len(container.streams)
    duration_us = round(end_s * SECOND_US)
    if (end_s + slack_s) * SECOND_US < recording.duration_us < MAX_DURATION_US:
        holes_us = np.vstack([holes_us, [duration_us, recording.duration_us]])
        duration_us = recording.duration_us
    if duration_us > MAX_DURATION_US:
        raise FootageError(
            f"has timestamps that span {duration_us // DAY_US} days, over the limit of "
            f"{MAX_DURATION_US // DAY_US} for one file. Export it in shorter parts."
        )

    places = np.array(keyframes or [(0, -1, 0, 0)], np.int64)
    after_holes = np.searchsorted(np.maximum.accumulate(times_us), holes_us[:, 1])
    note = ""
    if restarts:
        when = spell_duration(times_s[restarts[0]])
        note = f"Its timestamps start afresh {when} in; later times assume no pause there."
    return replace(recording, duration_us=duration_us, note=note), FrameIndex(
        times_us=times_us,
        keyframes=places[:, 0],
        keyframe_places=places[:, 1:],
        breaks=np.union1d(corrupt, after_holes).astype(np.int64),
        holes_us=holes_us,
        shown_in_order=untimed and stream.codec_context.has_b_frames,
        turns=turns,
    )


def _end_s(times_s: Doubles, step_s: float) -> float:
    """The last frame lasts as long as those just before it."""
    last = np.sort(times_s)[-6:]
    return float(last[-1] + (np.median(np.diff(last)) or step_s))


def _frame_rate(recording: Recording, stream: VideoStream) -> float:
    # Only the codec's own figure will do: for a raw stream FFmpeg's others are an invented 25.
    stated = stream.codec_context.name != "mjpeg" and stream.codec_context.framerate
    rate = recording.given_fps or float(stated or 0)
    if not 0 < rate <= 1000:
        raise FootageError(
            "has neither timestamps nor a frame rate. Give the recorder's frame rate with --fps, "
            "or as fps for its camera in the config file."
        )
    return rate
