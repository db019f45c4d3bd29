"""From frames to foreground, blobs and changes of scene."""

REVISION = 3
"""Raised whenever the same footage would give other blobs or events."""
