"""Access to pretrained models."""

from dpl.models.access import Models
from dpl.models.entities import Entity
from dpl.models.reader import Reading

__all__ = ["Entity", "Models", "Reading"]
