"""Set up ConceptNet, which the preset `paper` and `x.models.related` read."""

from dpl.models.conceptnet import path, require, setup

__all__ = ["path", "require", "setup"]
