"""The settings of training, and the named sets of them."""

import math
from dataclasses import dataclass, fields, replace
from types import NoneType
from typing import Any, get_args

import dpl

from ..logic.links import SYMMETRIC, TRANSITIVE

HEAD_NAMES = ("classification", "choice", "multi-choice", "span")
COMPARER = "comparisons"  # The folder, within a reader's, of its network for comparisons.
# By size: one trained on natural language inference, and one trained to find spans.
ENCODERS = {
    "base": ("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "deepset/roberta-base-squad2"),
    "small": ("cross-encoder/nli-MiniLM2-L6-H768", "deepset/tinyroberta-squad2"),
}

_LEAST = {"epochs": 1, "patience": 1, "batch_size": 1, "max_length": 32, "min_sentences": 1}


@dataclass(frozen=True)
class Recipe:
    """docs/readers.md explains each field. Those that are None are settled by the questions."""

    encoder: str = "base"
    comparison_encoder: str | None = None
    head: str | None = None
    epochs: int | None = None
    patience: int = 2
    held_out: float = 0.1
    batch_size: int = 8
    learning_rate: float = 5e-5
    weight_decay: float = 0.01
    warmup_steps: int = 20
    max_length: int = 384
    stride: int = 128
    agreement_weight: float = 1.0
    symmetric_weight: float = 0.0
    transitive_weight: float = 0.0
    anneal_epochs: int = 0
    originals_first: bool = False
    keep: float | None = None
    min_sentences: int = 3
    freeze_embeddings: bool = True
    frozen_layers: float = 0.25
    dropout: bool = False
    fill_blanks: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        if self.head not in (None, *HEAD_NAMES):
            raise dpl.DplError(f"there is no head {self.head!r}. The heads are: {', '.join(HEAD_NAMES)}.")
        for field in fields(self):
            value, kinds = getattr(self, field.name), get_args(field.type) or (field.type,)
            if value is None and NoneType in kinds:
                continue
            if kinds[0] in (int, float):
                least, kind = _LEAST.get(field.name, 0), "whole number" if kinds[0] is int else "number"
                if not isinstance(value, int | kinds[0]) or not least <= value < math.inf:
                    raise dpl.DplError(f"{field.name} must be a {kind} from {least} up, not {value!r}.")
            elif kinds[0] is bool and not isinstance(value, bool):
                raise dpl.DplError(f"{field.name} must be true or false, not {value!r}.")
        if self.seed >= 2**32:
            raise dpl.DplError(f"seed must be below 2**32, not {self.seed}.")
        if self.held_out >= 1:
            raise dpl.DplError(f"held_out is a share of the documents, below 1, not {self.held_out:g}.")
        if self.frozen_layers > 1:
            raise dpl.DplError(
                f"frozen_layers is a share of the layers, up to 1, not {self.frozen_layers:g}."
            )

    def for_comparisons(self) -> "Recipe":
        return replace(self, encoder=str(self.comparison_encoder))

    @property
    def weights(self) -> dict[str, float]:
        return {SYMMETRIC: self.symmetric_weight, TRANSITIVE: self.transitive_weight}


# How readers of format version 1 were trained and read, and how the paper's were.
PLAIN: dict[str, Any] = {"agreement_weight": 0.0, "frozen_layers": 0.0, "fill_blanks": False}
_PAPER = Recipe("FacebookAI/roberta-base", freeze_embeddings=False, dropout=True, warmup_steps=0, **PLAIN)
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
    names: dict[str, Any] = {
        key: str(changes[key]) for key in ("encoder", "comparison_encoder") if changes.get(key)
    }
    given = {key: value for key, value in changes.items() if key != "encoder"}
    return replace(RECIPES[name], **given | names)
