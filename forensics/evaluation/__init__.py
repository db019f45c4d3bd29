"""Measure masks, tracks and anomaly scores against their truth."""
