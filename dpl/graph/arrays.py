"""The arrays of a factor graph: R rows, M candidates each, and S sets of them."""

from dataclasses import dataclass

import numpy as np

from dpl.graph.subsets import MEMBERS, SIZES, STARTS

IMPOSSIBLE = np.float32(-1e30)  # A log-score. Finite, so that 0 × it is 0.


@dataclass
class Couplings:
    """P pairs of rows, and G factors' values on the T likeliest sets of each; 0 on all other sets."""

    pairs: np.ndarray  # [P, 2] rows
    sets: np.ndarray  # [R, T]
    tables: np.ndarray  # [G, P, T, T]


@dataclass
class Graph:
    candidates: np.ndarray  # [R, M] sentence indices, the most promising first, then -1 for none
    unary: np.ndarray  # [R, M, functions and classifier]
    factors: np.ndarray  # [R, factors, S]
    sizes: np.ndarray  # [R, sizes] log-odds
    # [weights]. The preset's say which sentences are evidence. Only the user's also say how many.
    built_in: np.ndarray
    couplings: Couplings | None = None

    def __post_init__(self) -> None:
        self.present = self.candidates >= 0  # [R, M]
        self.possible = (~self.present).astype(np.float32) @ MEMBERS.T == 0  # [R, S]

    def __len__(self) -> int:
        return len(self.candidates)

    def only(self, kept: np.ndarray) -> "Graph":
        """Some of the rows, uncoupled."""
        return Graph(
            self.candidates[kept], self.unary[kept], self.factors[kept], self.sizes[kept], self.built_in
        )

    def split(self, weights: np.ndarray) -> list[np.ndarray]:
        """The weights of functions, of factors and of pair factors."""
        return np.split(weights, np.cumsum([self.unary.shape[2], self.factors.shape[1]]))

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """[R, S]: the weighted sum of each set's features."""
        functions, factors, _ = self.split(weights.astype(np.float32))
        on_sets = factors @ self.factors if factors.any() else 0
        return (self.unary @ functions) @ MEMBERS.T + on_sets

    def within_sizes(self, weights: np.ndarray) -> np.ndarray:
        """[R, S]: the log-probability that the preset gives each set, among those of its size."""
        scores = np.where(self.possible, self.scores(weights * self.built_in), IMPOSSIBLE)
        scores -= np.maximum.reduceat(scores, STARTS, 1)[:, SIZES - 1]
        scores -= np.log(by_size(np.exp(scores)))[:, SIZES - 1]
        return np.where(self.possible, scores, IMPOSSIBLE)

    def size_odds(self, size_shift: np.ndarray) -> np.ndarray:
        """[R, sizes]: the log-probability of each size, before the user's functions have their say."""
        odds = np.where(self.possible[:, STARTS], self.sizes + size_shift, IMPOSSIBLE)
        odds -= odds.max(1, keepdims=True)
        return odds - np.log(np.exp(odds).sum(1, keepdims=True))

    def log_scores(self, weights: np.ndarray, size_shift: np.ndarray) -> np.ndarray:
        """[R, S], before other rows have their say."""
        scores = self.within_sizes(weights) + self.size_odds(size_shift)[:, SIZES - 1]
        own = weights * ~self.built_in
        return scores + self.scores(own) if own.any() else scores


def by_size(values: np.ndarray) -> np.ndarray:
    """Sums [R, S] to [R, sizes]."""
    return np.add.reduceat(values, STARTS, -1)
