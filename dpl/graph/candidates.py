"""Choose the sentences that a query's evidence is sought among."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dpl.graph import factor_values
from dpl.graph.rows import Row
from dpl.graph.subsets import CANDIDATES
from dpl.graph.weighing import Weighing

NOMINEES = 8  # The last places, which go first to sentences that one of the user's functions singles out.


class Candidates(NamedTuple):
    sentences: np.ndarray  # [at most CANDIDATES], the most promising first
    promise: np.ndarray  # [all sentences], as log-odds up to a constant
    unary: np.ndarray  # [all sentences, functions and classifier]


def choose(rows: Sequence[Row], weighing: Weighing) -> list[Candidates]:
    chosen = []
    for row, screen in zip(rows, weighing.screens(rows), strict=True):
        unary = weighing.unary(row)
        lift = _lift(row, unary, weighing)
        built_in = weighing.built_in[: len(screen)]
        promise = unary @ (screen * built_in) + lift.sum(1)
        promise[row.query.document.blank] = -np.inf
        ranked = np.argsort(-promise, kind="stable")[: int((promise > -np.inf).sum())]
        chosen.append(Candidates(_with_nominees(ranked, lift), promise, unary))
    return chosen


def _lift(row: Row, unary: np.ndarray, weighing: Weighing) -> np.ndarray:
    """[sentences, signals]: what each of the user's functions and factors, and the classifier, adds."""
    count = weighing.unary_count
    own = ~weighing.built_in & (weighing.weights != 0)
    lift = unary[:, own[:count]] * weighing.weights[:count][own[:count]]
    factors = weighing.lineup.factors
    if not (speaking := own[count : count + len(factors)]).any():
        return lift
    is_own = ~weighing.built_in[count : count + len(factors)]
    if row.singles is None:
        row.singles = factor_values.on_singles(
            [f for f, o in zip(factors, is_own, strict=True) if o], row.query
        )
    weights = (weighing.weights[count : count + len(factors)] * speaking)[is_own]
    return np.hstack([lift, (row.singles - np.median(row.singles, 0)) * weights])


def _with_nominees(ranked: np.ndarray, lift: np.ndarray) -> np.ndarray:
    if len(ranked) <= CANDIDATES or not lift.size:
        return ranked[:CANDIDATES]
    highest = lift == lift.max(0)
    singled_out = (highest & (lift > 0) & (highest.sum(0) <= CANDIDATES)).any(1)
    sure, rest = np.split(ranked, [CANDIDATES - NOMINEES])
    return np.concatenate([sure, rest[np.sort(np.argsort(~singled_out[rest], kind="stable")[:NOMINEES])]])


def left_out(candidates: Candidates, expected_size: float) -> np.ndarray:
    """[all sentences]: the probability that each of the others is evidence, and 0 for the candidates."""
    shares = np.exp(candidates.promise - candidates.promise.max(), dtype=float)
    shares *= expected_size / shares.sum()
    shares[candidates.sentences] = 0
    return shares / (1 + shares)
