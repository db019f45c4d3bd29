import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensics.footage.frame_numbers import FrameCounter
from tests.footage_maker import film


def losses(packets):
    counter = FrameCounter()
    return [number for number, packet in enumerate(packets) if counter.follows_a_loss(packet)]


def raw_packets(folder, **options):
    with av.open(film(folder / "raw.h264", seconds=8, container="h264", options=options)) as source:
        return [bytes(packet) for packet in source.demux() if packet.size]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bf": "3", "g": "70"},
        {"profile": "baseline", "g": "70"},
        {"x264-params": "tff=1:slices=3"},
    ],
)
def test_a_whole_stream_shows_no_loss(tmp_path, options):
    assert losses(raw_packets(tmp_path, **options)) == []


@pytest.fixture(scope="module")
def packets(tmp_path_factory):
    return raw_packets(tmp_path_factory.mktemp("raw"))


@given(st.integers(21, 28), st.integers(1, 10))
def test_frames_lost_between_keyframes_are_noticed(packets, first, count):
    assert losses(packets[:first] + packets[first + count :]) == [first]


@given(st.lists(st.binary(max_size=12), max_size=4), st.sampled_from([0x67, 0x65, 0x41]))
def test_garbage_raises_nothing(packets, junk, header):
    assert 0 not in losses([packets[0], *(b"\0\0\1" + bytes([header]) + each for each in junk)])
