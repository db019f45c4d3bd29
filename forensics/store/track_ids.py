"""Track ids: the same for the same track in any case, and never a number to a spreadsheet."""

import base64
import hashlib


def track_id(*anchor: object) -> str:
    """`anchor` is made of strings, numbers and lists, and ties the track to its source."""
    return (
        "t"
        + base64.b32encode(hashlib.sha256(ascii(anchor).encode()).digest())[:12].decode().lower()
    )
