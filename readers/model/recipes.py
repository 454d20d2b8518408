"""The settings of training, and the named sets of them."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

import dpl

from ..links import SYMMETRIC, TRANSITIVE

HEADS = ("classification", "choice", "multi-choice", "span")
INFERENCE_ENCODER = "cross-encoder/nli-MiniLM2-L6-H768"
SPAN_ENCODER = "deepset/tinyroberta-squad2"

_LEAST = {"epochs": 1, "patience": 1, "batch_size": 1, "max_length": 32, "min_sentences": 1}


@dataclass(frozen=True)
class Recipe:
    """docs/readers.md explains each field."""

    encoder: str | None = None  # None: a small one that suits the head.
    head: str | None = None  # None: the one that fits the questions.
    epochs: int = 4
    patience: int = 2
    held_out: float = 0.1
    batch_size: int = 16
    learning_rate: float = 3e-5
    weight_decay: float = 0.01
    warmup_steps: int = 20
    max_length: int = 384
    stride: int = 128
    symmetric_weight: float = 0.1
    transitive_weight: float = 0.05
    anneal_epochs: int = 1
    originals_first: bool = False
    keep: float = 1.0
    min_sentences: int = 3
    freeze_embeddings: bool = True
    dropout: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        if self.head not in (None, *HEADS):
            raise dpl.DplError(f"there is no head {self.head!r}. The heads are: {', '.join(HEADS)}.")
        for field in fields(self):
            if field.type in (int, float):
                value, least = getattr(self, field.name), _LEAST.get(field.name, 0)
                kinds, kind = (int, "whole number") if field.type is int else (int | float, "number")
                if not isinstance(value, kinds) or not least <= value < math.inf:
                    raise dpl.DplError(f"{field.name} must be a {kind} from {least} up, not {value!r}.")
            elif field.type is bool and not isinstance(value := getattr(self, field.name), bool):
                raise dpl.DplError(f"{field.name} must be true or false, not {value!r}.")
        if self.seed >= 2**32:
            raise dpl.DplError(f"seed must be below 2**32, not {self.seed}.")
        if self.held_out >= 1:
            raise dpl.DplError(f"held_out is a share of the documents, below 1, not {self.held_out:g}.")

    @property
    def weights(self) -> dict[str, float]:
        return {SYMMETRIC: self.symmetric_weight, TRANSITIVE: self.transitive_weight}


_PAPER = Recipe(
    encoder="FacebookAI/roberta-base", freeze_embeddings=False, warmup_steps=0, transitive_weight=0
)
RECIPES = {
    "default": Recipe(),
    "wiqa": replace(
        _PAPER,
        head="classification",
        keep=0.5,
        symmetric_weight=0.5,
        transitive_weight=0.05,
        anneal_epochs=3,
        learning_rate=2e-5,
        max_length=256,
        batch_size=64,
        epochs=15,
        patience=5,
    ),
    "quarel": replace(
        _PAPER,
        head="choice",
        keep=0.8,
        symmetric_weight=0.1,
        anneal_epochs=25,
        learning_rate=1e-5,
        max_length=512,
        batch_size=16,
        warmup_steps=150,
        epochs=150,
        patience=10,
    ),
    "hotpotqa": replace(
        _PAPER,
        head="span",
        keep=0.9,
        symmetric_weight=0.25,
        anneal_epochs=3,
        originals_first=True,
        learning_rate=5e-5,
        max_length=384,
        batch_size=12,
        weight_decay=0,
        epochs=6,
        patience=3,
    ),
}


def choose_recipe(name: str, changes: dict[str, Any]) -> Recipe:
    if name not in RECIPES:
        raise dpl.DplError(f"there is no recipe {name!r}. The recipes are: {', '.join(RECIPES)}.")
    known = [field.name for field in fields(Recipe)]
    if unknown := [key for key in changes if key not in known]:
        raise dpl.DplError(f"there is no setting {unknown[0]!r}. The settings are: {', '.join(known)}.")
    if changes.get("encoder") is not None:
        changes = {**changes, "encoder": str(changes["encoder"])}
    return replace(RECIPES[name], **changes)
