"""The originals of a package, from every container, codec and state of damage."""

import json
import subprocess
import sys

import av
import numpy as np
import pytest

from forensics import Case
from forensics.evidence import originals
from forensics.evidence.gaps import gaps_within
from forensics.evidence.sources import Excerpt, Source
from forensics.search.views import snapshot_of
from forensics.store.folder import CaseFolder
from tests.evidence.unpacking import Unpacked, frames, rgb
from tests.support import SHARED, needs_shared, rows


@pytest.fixture(scope="module")
def awkward(tmp_path_factory, scheduler):
    """(name, truth, source) for each readable file. Every frame shows its own number."""
    folder = tmp_path_factory.mktemp("awkward")
    tool = [sys.executable, SHARED / "tools/make_awkward.py", folder / "files", "--stamp"]
    subprocess.run(tool, check=True)
    truth = json.loads((folder / "files/truth.json").read_text())["files"]
    (folder / "list.csv").write_text(
        "\n".join(["file,camera,start", *(f"{n},{n}," for n in truth)])
    )
    case = Case(folder / "case", scheduler=scheduler)
    case.analyze(folder / "files", list=folder / "list.csv", timezone="UTC", fps=10)
    snapshot = snapshot_of(CaseFolder(case.path))
    readable = rows(case, "FROM stored_recordings WHERE status <> 'unreadable'")
    return [(row["camera"], truth[row["camera"]], Source.of(snapshot, row)) for row in readable]


@needs_shared
def test_a_copy_has_the_sources_pictures_at_their_times(awkward, tmp_path, subtests):
    assert len(awkward) == 45
    for name, truth, source in awkward:
        with subtests.test(name):
            start_us = source.recording.start_us
            excerpt = Excerpt.within(source, start_us + 7_300_000, start_us + 12_950_000)
            found, out = originals.survey_packets(excerpt), tmp_path / f"{name}.mkv"
            assert originals.copy_packets(excerpt, found, out)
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
        assert gaps_s[0][0] == pytest.approx(truth["lost_s"][0], abs=0.11)
        assert times_s[:30] == pytest.approx(np.array(numbers[:30]) / 10, abs=0.002)
    elif name == "vfr.mp4":
        assert (times_s, gaps_s) == (pytest.approx([whole[n].time for n in numbers], abs=0.002), [])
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
