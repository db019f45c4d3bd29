"""Name a result by what it was made from."""

import hashlib
import json
from dataclasses import fields, is_dataclass


def digest(*parts: object) -> str:
    """32 hex digits that stand for JSON values and dataclasses of them."""
    return hashlib.sha256(json.dumps(parts, default=_values, sort_keys=True).encode()).hexdigest()[
        :32
    ]


def _values(record: object) -> object:
    if isinstance(record, bytes):
        return hashlib.sha256(record).hexdigest()
    if not is_dataclass(record):
        raise TypeError(f"cannot digest {type(record).__name__}")
    return {field.name: getattr(record, field.name) for field in fields(record)}
