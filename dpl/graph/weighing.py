"""A fitted model as arrays, in the order of a lineup."""

from collections.abc import Sequence

import numpy as np

from dpl.data.fitted import Model
from dpl.functions.presets import CLASSIFIER, Lineup
from dpl.graph.heads import Head, standardised
from dpl.graph.rows import Row
from dpl.graph.subsets import LARGEST


class Weighing:
    def __init__(self, lineup: Lineup, model: Model) -> None:
        self.lineup, self.model, self.names = lineup, model, lineup.names
        calibration = model.calibration
        self.unary_count = len(lineup.functions) + 1  # The classifier comes last.
        self.weights = np.array([model.weights.get(name, 0.0) for name in self.names], np.float32)
        self.pivots = np.array(
            [model.pivots.get(name, 0.0) for name in self.names[: self.unary_count]], np.float32
        )
        self.size_shift = np.array(model.size_shift or [0.0] * LARGEST, np.float32)
        self.built_in = np.array([name in model.priors or name == CLASSIFIER for name in self.names])
        self._traits, self._sizes = calibration["traits"], Head(calibration["sizes"])
        self._scales = self._by_trait(self.names, calibration["scales"], 0).T
        self._yielding = np.array(
            [
                calibration["yielding"] if n in calibration["scales"] and n in model.priors else 1
                for n in self.names
            ]
        )
        # A preset's functions pick candidates with weights of their own, since no factor has spoken yet.
        functions = self.names[: self.unary_count]
        self._screens = np.array(
            [name in calibration["screen"] and name in model.priors for name in functions]
        )
        self._screen = self._by_trait(functions, calibration["screen"], 1).T

    def scales(self, rows: Sequence[Row]) -> np.ndarray:
        """[rows, weights]: by how much each built-in weight is multiplied, for a query with these traits."""
        scales = np.exp(self._standardised(rows) @ self._scales)
        return np.where([[row.consulted] for row in rows], scales * self._yielding, scales).astype(np.float32)

    def screens(self, rows: Sequence[Row]) -> np.ndarray:
        """[rows, functions and classifier]: the weights that rank sentences as candidates."""
        fitted = self._screen[0] + self._standardised(rows) @ self._screen[1:]
        return np.where(self._screens, fitted, self.weights[: self.unary_count]).astype(np.float32)

    def sizes(self, rows: Sequence[Row]) -> np.ndarray:
        """[rows, sizes]: the log-odds of 1, 2, … sentences."""
        return self._sizes([row.traits for row in rows]).astype(np.float32)

    def unary(self, row: Row) -> np.ndarray:
        """[sentences, functions and classifier], measured from the pivots wherever a function spoke."""
        classified = np.zeros(len(row.features), np.float32) if row.classified is None else row.classified
        values = np.column_stack([row.features, classified])
        if self.pivots.any():
            values[:, :-1] -= self.pivots[:-1] * spoken(row.raw, row.features)
        return values

    def _standardised(self, rows: Sequence[Row]) -> np.ndarray:
        return standardised([row.traits for row in rows], self._traits)

    def _by_trait(self, names: Sequence[str], stored: dict[str, list[float]], more: int) -> np.ndarray:
        none = [0.0] * (len(self._traits) + more)
        return np.array(
            [stored.get(n, none) if n in self.model.priors and n != CLASSIFIER else none for n in names]
        )


def spoken(raw: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Where a function's value counts. One that abstains on all of a query is not about that query."""
    return (~np.isnan(raw) | (features != 0)) & features.any(0)
