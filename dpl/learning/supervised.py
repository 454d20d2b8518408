"""Fit weights and sizes to known evidence: a few gold questions, a run's labels, or a posterior."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dpl.data.documents import Gold
from dpl.graph.arrays import Graph, by_size
from dpl.graph.heads import logsumexp, softmax
from dpl.graph.rows import Row
from dpl.graph.subsets import LARGEST, MEMBERS, SIZES

_SIZES = np.arange(1, LARGEST + 1)
# Sizes are shifted along these three curves, so that few questions cannot bend single sizes out of line.
SIZE_CURVES = np.array([_SIZES > 1, np.log(_SIZES), np.maximum(_SIZES - 2, 0) / 2], np.float32)


class Fitted(NamedTuple):
    weights: np.ndarray
    size_shift: np.ndarray
    errors: np.ndarray  # Of each weight, with the others held still.
    objective: float


def row_gold(row: Row, gold: Gold) -> list[tuple[int, ...]]:
    """The sets that would each be right for a row. Gold goes to the statements that it matches."""
    query, question = row.query, row.query.question
    if not (marked := gold.get(question.key)):
        return []
    alternatives = [one for one in getattr(marked, "alternatives", ()) if one] or [tuple(marked)]
    if len(question.queries) == 1:
        return alternatives
    matches = question.document.matches
    overlaps = [matches(q.answer, "bigrams").overlap + matches(q.answer).overlap for q in question.queries]
    own, best = overlaps[question.queries.index(query)], np.max(overlaps, 0)
    return [
        tuple(i for i in one if own[i] >= 0.8 * best[i]) or (max(one, key=own.__getitem__),)
        for one in alternatives
    ]


def gold_sets(rows: Sequence[Row], graph: Graph, gold: Gold) -> np.ndarray:
    """[R, S]: the sets nearest to the gold. A row has none if none of its gold is among its candidates."""
    nearest = np.zeros_like(graph.possible)
    for r, row in enumerate(rows):
        sentences = graph.candidates[r].tolist()
        unseen = getattr(gold.get(row.query.question.key), "unseen", ())
        seen = MEMBERS @ np.array([index not in unseen for index in sentences], np.float32)
        for evidence in row_gold(row, gold):
            marked = np.array([index in evidence for index in sentences], np.float32)
            if marked.any():
                f1 = MEMBERS @ marked / (marked.sum() + seen) * graph.possible[r]
                nearest[r] |= f1 >= f1.max() - 1e-6
    return nearest


def log_likelihood(
    graph: Graph, weights: np.ndarray, size_shift: np.ndarray, targets: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """With its gradients for the weights and the size shift.

    `targets` is [R, S]: a mask of the sets that are right, or else probabilities whose log-loss is wanted.
    """
    within = graph.within_sizes(weights)
    scores = within + graph.size_odds(size_shift)[:, SIZES - 1] + graph.scores(weights * ~graph.built_in)
    scores -= logsumexp(scores)[:, None]
    if targets.dtype == bool:
        right = np.where(targets, scores, np.float32(-1e30))
        value, targets = logsumexp(right).sum(dtype=float), softmax(right)
    else:
        value = (targets * scores).sum(dtype=float)
    surplus = targets - np.exp(scores)
    by_sizes = by_size(surplus)

    def slope(change: np.ndarray) -> np.ndarray:
        functions = np.einsum("rm,rmk->k", change @ MEMBERS, graph.unary)
        found = np.concatenate([functions, (graph.factors @ change[:, :, None]).sum(0)[:, 0]])
        return np.pad(found, (0, len(weights) - len(found)))

    among_equals = surplus - np.exp(within) * by_sizes[:, SIZES - 1]
    return float(value), np.where(graph.built_in, slope(among_equals), slope(surplus)), by_sizes.sum(0)


def fit(
    graph: Graph,
    targets: np.ndarray,
    centre: np.ndarray,
    spread: np.ndarray,
    size_shift: np.ndarray,
    size_spread: float,
) -> Fitted:
    """The mode of the targets' likelihood times Gaussian priors."""
    count = len(centre)

    def unpacked(point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shift = size_shift + size_spread * point[count:] @ SIZE_CURVES
        return (centre + spread * point[:count]).astype(np.float32), shift.astype(np.float32)

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, of_weights, of_sizes = log_likelihood(graph, *unpacked(point), targets)
        slope = np.concatenate([spread * of_weights, size_spread * SIZE_CURVES @ of_sizes])
        return value - point @ point / 2, slope - point

    point, value = maximise(objective, np.zeros(count + len(SIZE_CURVES)))
    weights, shift = unpacked(point)
    return Fitted(
        weights, shift, (_information(graph, weights, shift) + (spread + 1e-9) ** -2.0) ** -0.5, value
    )


def _information(graph: Graph, weights: np.ndarray, size_shift: np.ndarray) -> np.ndarray:
    """The variance of each feature over the sets, summed over the rows: what they tell of its weight."""
    sets, found = softmax(graph.log_scores(weights, size_shift)), np.zeros(len(weights))
    for k in range(graph.unary.shape[2] + graph.factors.shape[1]):
        values = (
            graph.unary[:, :, k] @ MEMBERS.T
            if k < graph.unary.shape[2]
            else graph.factors[:, k - graph.unary.shape[2]]
        )
        found[k] = (sets * (values - (sets * values).sum(1, keepdims=True)) ** 2).sum()
    return found


def maximise(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    steps: int = 40,
    tolerance: float = 1e-6,
) -> tuple[np.ndarray, float]:
    from scipy.optimize import minimize

    def negated(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = objective(point)
        return -value, -slope.astype(float)

    found = minimize(
        negated, start, jac=True, method="L-BFGS-B", options={"maxiter": steps, "ftol": tolerance}
    )
    return found.x, -float(found.fun)
