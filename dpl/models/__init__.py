"""Access to pretrained models."""

from dpl.models.access import Entity, Models

__all__ = ["Entity", "Models"]
