"""Notice lost frames in raw H.264, which has no timestamps to show them and decodes without error.

Each picture carries a small counter, `frame_num` (ITU-T H.264, 7.3.2.1.1 and 7.3.3). It wraps,
often at 16, so it shows that frames were lost but not how many.
"""

import re

START_OF_UNIT = re.compile(b"\x00\x00\x01([\x01-\x7f])", re.DOTALL)
SLICE, KEY_SLICE, SEQUENCE_PARAMETERS = 1, 5, 7
PROFILES_WITH_CHROMA_FORMAT = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)
HEADER_BYTES = 32


class _Bits:
    def __init__(self, escaped: bytes) -> None:
        data = escaped.replace(b"\x00\x00\x03", b"\x00\x00")
        self._bits, self._at = f"{int.from_bytes(data):0{8 * len(data)}b}", 0

    def fixed(self, count: int) -> int:
        self._at += count
        return int(self._bits[self._at - count : self._at], 2)

    def golomb(self) -> int:
        zeros = self._bits.index("1", self._at) - self._at
        return self.fixed(2 * zeros + 1) - 1


class FrameCounter:
    def __init__(self) -> None:
        self._bit_count: int | None = None
        self._latest: int | None = None

    def follows_a_loss(self, packet: bytes) -> bool:
        """Call it with each packet in turn."""
        for unit in START_OF_UNIT.finditer(packet):
            kind, is_reference = unit[1][0] & 31, unit[1][0] >= 32
            bits = _Bits(packet[unit.end() : unit.end() + HEADER_BYTES])
            try:
                if kind == SEQUENCE_PARAMETERS:
                    self._bit_count = None
                    self._bit_count = _counter_bits(bits)
                elif kind in (SLICE, KEY_SLICE):
                    return self._skips(bits, kind == KEY_SLICE, is_reference)
            except ValueError:  # the header is cut short
                break
        return False

    def _skips(self, bits: _Bits, is_key: bool, is_reference: bool) -> bool:
        if self._bit_count is None:
            return False
        for _ in ("first macroblock", "slice type", "picture parameter set"):
            bits.golomb()
        number, latest = bits.fixed(self._bit_count), self._latest
        skips = not is_key and latest is not None and (number - latest) % 2**self._bit_count > 1
        self._latest = number if is_reference else number - 1
        return skips


def _counter_bits(bits: _Bits) -> int | None:
    """The counter's width, or None where the stream may skip numbers or is of a rare kind."""
    profile = bits.fixed(24) >> 16
    bits.golomb()
    if profile in PROFILES_WITH_CHROMA_FORMAT:
        has_separate_planes = bits.golomb() == 3 and bits.fixed(1)
        for _ in ("luma depth", "chroma depth"):
            bits.golomb()
        has_scaling_lists = bits.fixed(2) & 1
        if has_separate_planes or has_scaling_lists:
            return None
    width, picture_order = bits.golomb() + 4, bits.golomb()
    if picture_order == 0:
        bits.golomb()
    bits.golomb()  # the number of reference frames
    allows_gaps = bits.fixed(1)
    return None if allows_gaps or picture_order == 1 or width > 16 else width
