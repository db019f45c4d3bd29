"""The detectors that can be chosen by name."""

from forensics.detection.foreground import Detector
from forensics.detection.look_ahead import LookAheadDetector

DETECTORS: dict[str, type[Detector]] = {"default": LookAheadDetector}
