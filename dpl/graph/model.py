"""The arrays of a factor graph. Q questions, M candidates each, S sets of them."""

from dataclasses import dataclass

import torch
from torch import Tensor

from dpl.data.documents import Key
from dpl.graph.subsets import Subsets

IMPOSSIBLE = -1e30  # A log-score. Finite, so that 0 × it is 0.


@dataclass
class Couplings:
    """P pairs of questions, and G factors' values on the T likeliest sets of each; 0 on all other sets."""

    pairs: Tensor  # [P, 2] questions
    sets: Tensor  # [Q, T]
    tables: Tensor  # [G, P, T, T]


@dataclass
class Graph:
    keys: list[Key]
    subsets: Subsets
    candidates: Tensor  # [Q, M] sentence indices in document order, then -1 for none
    unary: Tensor  # [Q, M, functions]
    factors: Tensor  # [factors, Q, S]
    couplings: Couplings | None = None

    def __post_init__(self) -> None:
        self.present = self.candidates >= 0  # [Q, M]
        self.possible = (~self.present).float() @ self.subsets.members.T == 0  # [Q, S]
        self.base = torch.where(self.possible, 0.0, IMPOSSIBLE)

    def only(self, kept: Tensor) -> "Graph":
        """The questions of a [Q] mask, uncoupled."""
        keys = [key for key, keep in zip(self.keys, kept, strict=True) if keep]
        return Graph(keys, self.subsets, self.candidates[kept], self.unary[kept], self.factors[:, kept])

    def split(self, weights: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The weights of functions, of factors and of pair factors."""
        functions, factors = self.unary.shape[2], len(self.factors)
        return weights[:functions], weights[functions : functions + factors], weights[functions + factors :]

    def log_scores(self, weights: Tensor) -> Tensor:
        """[Q, S], before size multipliers and other questions have their say."""
        functions, factors, _ = self.split(weights)
        on_sets = (factors @ self.factors.flatten(1)).view(self.base.shape)
        return (self.unary @ functions) @ self.subsets.members.T + on_sets + self.base
