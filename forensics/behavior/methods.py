"""The behaviour methods, by the name that `train --method` takes."""

from forensics.behavior.model import Model
from forensics.behavior.route_model import RouteModel

__all__ = ["METHODS", "Model"]

METHODS: dict[str, type[Model]] = {"default": RouteModel}
