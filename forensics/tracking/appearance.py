"""Compare what objects look like, by the Hellinger distance between their histograms."""

import numpy as np

from forensics.records import Floats
from forensics.records.blobs import BANDS, BINS, COLOR_BINS, COLOR_NAMES, GREY_BINS

COMPARED = GREY_BINS + COLOR_BINS


def unpacked(appearance: bytes) -> Floats:
    """(BANDS, BINS), even where a segment has no appearance."""
    if not appearance:
        return np.ones((BANDS, BINS), np.float32)
    return np.frombuffer(appearance, np.uint8).reshape(BANDS, BINS).astype(np.float32)


def signatures(histograms: Floats) -> Floats:
    """Unit vectors whose dot product is the Bhattacharyya coefficient of grey and colour."""
    compared = histograms[..., :COMPARED].reshape(*histograms.shape[:-2], BANDS * COMPARED)
    return np.sqrt(compared / np.maximum(compared.sum(axis=-1, keepdims=True), np.float32(1e-6)))


def hellinger(first: Floats, second: Floats) -> Floats:
    """From 0 for the same signature to 1 for nothing in common, along the last axis."""
    return np.sqrt(np.maximum(1 - np.einsum("...i,...i", first, second), 0), dtype=np.float32)


def color_names(histogram: Floats) -> tuple[str, str]:
    """The commonest colours of the upper and the lower half."""
    names = histogram[:, COMPARED:]
    # The outer bands are largely head, feet and ground.
    upper, lower = 0.4 * names[0] + names[1], 0.8 * names[2] + names[3]
    # Edges and shade are colourless whatever the clothes, so a true colour needs fewer votes.
    weights = np.array([1.0 if name in ("black", "grey", "white") else 1.5 for name in COLOR_NAMES])
    return COLOR_NAMES[(upper * weights).argmax()], COLOR_NAMES[(lower * weights).argmax()]
