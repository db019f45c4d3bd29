"""Compare what objects look like, by the Hellinger distance between their histograms."""

import numpy as np
from scipy.sparse import csr_array

from forensics.records import Bytes, Floats
from forensics.records.blobs import BANDS, BINS, COLOR_NAMES, COMPARED


def unpacked(appearance: bytes) -> Bytes:
    """(BANDS, BINS), even where a segment has no appearance."""
    if not appearance:
        return np.ones((BANDS, BINS), np.uint8)
    return np.frombuffer(appearance, np.uint8).reshape(BANDS, BINS)


def signatures(histograms: Bytes, weights: csr_array) -> Floats:
    """For each row of weights, the blend of these histograms as a unit vector.

    The dot product of two such vectors is the Bhattacharyya coefficient of grey and colour.
    """
    blends = np.empty((weights.shape[0], BANDS, COMPARED), np.float32)
    for band in range(BANDS):
        blends[:, band] = weights @ histograms[:, band, :COMPARED]
    flat = blends.reshape(len(blends), -1)
    flat /= np.maximum(flat.sum(axis=1, keepdims=True), np.float32(1e-6))
    return np.sqrt(flat, out=flat)


def hellinger(first: Floats, second: Floats) -> Floats:
    """From 0 for the same signature to 1 for nothing in common, along the last axis."""
    return np.asarray(np.sqrt(np.maximum(1 - np.einsum("...i,...i", first, second), 0)))


def color_names(histogram: Floats) -> tuple[str, str]:
    """The commonest colours of the upper and the lower half."""
    names = histogram[:, COMPARED:]
    # The outer bands are largely head, feet and ground.
    upper, lower = 0.4 * names[0] + names[1], 0.8 * names[2] + names[3]
    # Edges and shade are colourless whatever the clothes, so a true colour needs fewer votes.
    weights = np.array([1.0 if name in ("black", "grey", "white") else 1.5 for name in COLOR_NAMES])
    return COLOR_NAMES[(upper * weights).argmax()], COLOR_NAMES[(lower * weights).argmax()]
