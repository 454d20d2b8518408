"""The readers' commands."""

from .commands import augment, consistency
from .model.commands import answer, train_reader

__all__ = ["answer", "augment", "consistency", "train_reader"]
