"""Readers that answer from the evidence, and do not contradict themselves when a question is turned round."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .augmentation.growing import augment
from .augmentation.rules import rule
from .augmentation.suggestions import suggest_pairs
from .scoring.scores import Consistency, consistency

if TYPE_CHECKING:
    from .model.reader import Reader, load_reader
    from .training.train import train_reader

__all__ = [
    "Consistency",
    "Reader",
    "augment",
    "consistency",
    "load_reader",
    "rule",
    "suggest_pairs",
    "train_reader",
]

# These need torch, whose import takes seconds that `dpl --help` should not.
_LAZY = {"Reader": ".model.reader", "load_reader": ".model.reader", "train_reader": ".training.train"}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
