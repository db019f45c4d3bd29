"""The originals of a package, from every container, codec and state of damage."""

import json
import subprocess
import sys

import av
import numpy as np
import pytest

from forensics.evidence import originals
from forensics.evidence.gaps import gaps_within
from forensics.evidence.sources import Excerpt, Source
from forensics.footage.indexing import index_recording
from forensics.records.footage import Recording
from tests.evidence.unpacking import Unpacked, frames, rgb
from tests.support import SHARED, needs_shared, rows


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """(name, truth, source) for each readable file. Every frame shows its own number."""
    folder = tmp_path_factory.mktemp("awkward")
    subprocess.run(
        [sys.executable, SHARED / "tools/make_awkward.py", folder, "--stamp"], check=True
    )
    found = []
    for name, truth in json.loads((folder / "truth.json").read_text())["files"].items():
        if truth["expect"] != "refuse":
            recording, index = index_recording(Recording(str(folder / name), given_fps=10))
            found.append((name, truth, Source({}, recording, index, ())))
    return found


@needs_shared
def test_a_copy_has_the_sources_pictures_at_their_times(awkward, tmp_path, subtests):
    assert len(awkward) == 45
    for name, truth, source in awkward:
        with subtests.test(name):
            excerpt = Excerpt(source, 7_300_000, 12_950_000)
            found = originals.survey_packets(excerpt)
            out = originals.copy_packets(excerpt, found, tmp_path / name)
            check_copy(name, truth, excerpt, found, out)


def check_copy(name, truth, excerpt, found, out):
    whole, copied = frames(excerpt.source.recording.path), frames(out)
    places = {rgb(frame).tobytes(): number for number, frame in enumerate(whole)}
    first_s = min(packet.media_us for packet in found) / 1e6
    gaps_s = [
        [(us - excerpt.source.recording.start_us) / 1e6 for us in (gap.from_us, gap.to_us)]
        for gap in gaps_within(excerpt, found)
    ]
    wanted = [f for f in copied if 7.299 < first_s + f.time < 12.95]
    sound = [f for f in wanted if not any(a <= first_s + f.time + 0.001 < b for a, b in gaps_s)]
    numbers = [places[rgb(frame).tobytes()] for frame in sound]
    times_s = [first_s + frame.time for frame in sound]
    assert copied[0].rotation == whole[0].rotation
    with av.open(out) as copy, av.open(excerpt.source.recording.path) as source:
        shapes = [each.streams.video[0].sample_aspect_ratio or 1 for each in (copy, source)]
    assert shapes[0] == shapes[1]
    if name.startswith("garbage"):
        assert -0.21 < gaps_s[0][0] - truth["lost_s"][0] < 0.01
        assert times_s[:30] == pytest.approx(np.array(numbers[:30]) / 10, abs=0.002)
    elif name == "vfr.mp4":
        assert (times_s, gaps_s) == (pytest.approx([whole[n].time for n in numbers], abs=0.002), [])
    elif name in ("pts_reset.ts", "resolution_change.ts"):
        # Two streams are joined here, and FFmpeg doubts the last packets of the first.
        assert [places[rgb(frame).tobytes()] for frame in wanted] == list(range(73, 130))
        assert (times_s, gaps_s) == (pytest.approx(np.array(numbers) / 10), [[9.8, 10]])
    else:
        # The one file that starts late has no picture in its first second.
        late = 10 * (name == "starts_mid_gop.ts")
        assert (numbers, gaps_s) == (list(range(73 - late, 130 - late)), [])
        assert times_s == pytest.approx(np.arange(73, 130) / 10, abs=0.002)


def test_packets_are_the_sources_own_bytes(analyzed, archive, tmp_path):
    [row] = rows(analyzed, "FROM tracks WHERE camera = 'yard'")
    unpacked = Unpacked(analyzed.export_evidence([row["track_id"]], tmp_path / "out.zip"))
    [part] = unpacked.track["footage"]
    source, copy = (
        [bytes(packet) for packet in av.open(path).demux() if packet.size]
        for path in (archive / "yard/20260314_090000.mp4", unpacked.root / part["file"])
    )
    assert (part["first_packet"], part["packets"]) == (20, len(copy))
    assert copy == source[20 : 20 + len(copy)]


def test_the_whole_file_goes_in_if_a_copy_does_not_prove_true(
    analyzed, archive, tmp_path, monkeypatch
):
    remux = originals._remux
    monkeypatch.setattr(originals, "_remux", lambda e, ms, out: remux(e, ms[:-5], out))
    [row] = rows(analyzed, "FROM tracks WHERE camera = 'yard'")
    unpacked = Unpacked(analyzed.export_evidence([row["track_id"]], tmp_path / "out.zip"))
    [part] = unpacked.track["footage"]
    assert part["is_whole_file"] and not any(name.endswith(".mkv") for name in unpacked.names)
    original = (archive / "yard/20260314_090000.mp4").read_bytes()
    assert (unpacked.root / part["file"]).read_bytes() == original
