"""What a detector hands to a tracker: the patches of foreground in a window's frames."""

from dataclasses import dataclass

from forensics.records import Bytes, Floats, Integers

BANDS = 4
"""A blob is described in this many horizontal bands, from the top down."""
GREY_BINS = 8
COLOR_BINS = 25
COLOR_NAMES = (
    "black",
    "grey",
    "white",
    "red",
    "orange",
    "brown",
    "yellow",
    "green",
    "blue",
    "purple",
    "pink",
)
COMPARED = GREY_BINS + COLOR_BINS
"""The bins by which objects are told apart."""
BINS = COMPARED + len(COLOR_NAMES)
"""A band's three histograms lie end to end: grey levels, colours, colour names."""


@dataclass(frozen=True)
class Blobs:
    """One row for each blob, in order of frame."""

    frames: Integers
    """(m,) indices into the window."""
    boxes: Floats
    """(m, 4) left, top, width, height."""
    areas: Floats
    """(m,) pixels."""
    histograms: Bytes
    """(m, BANDS, BINS): 255 times the share of the band's pixels in each bin."""
    unrest: Floats
    """(m,) from 0 to 1: how much it looks like the background itself in motion."""
    fresh_frames: Integers
    """The frames for which the background was learnt anew. Nothing is followed across them."""
