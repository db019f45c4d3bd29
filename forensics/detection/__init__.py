"""From frames to foreground, blobs and changes of scene."""

REVISION = 4
"""Raised whenever the same footage would give other blobs or events."""
