"""How much each function and factor had to do with a row's evidence, and with each likely sentence."""

import numpy as np

from dpl.graph.arrays import Graph, by_size
from dpl.graph.decode import best_sets
from dpl.graph.heads import softmax
from dpl.graph.inference import Posterior
from dpl.graph.subsets import MEMBERS, SIZES


def shares(graph: Graph, posterior: Posterior, weights: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """[R, weights]: how much each raises the chosen [R, M] set above the average set of that size."""
    count = chosen.sum(1, keepdims=True)
    rivals = (count == SIZES) & graph.possible
    shared = np.where(rivals, chosen.astype(np.float32) @ MEMBERS.T, -1)
    own = rivals & (shared == shared.max(1, keepdims=True))  # The nearest, if it is not among the sets.
    contrast = (_evenly(own) - _evenly(rivals)).astype(np.float32)[:, :, None]  # [R, S, 1]
    on_sentences = ((contrast[:, :, 0] @ MEMBERS)[:, None] @ graph.unary)[:, 0]
    on_sets = [(values @ contrast)[:, :, 0] for values in (graph.factors, posterior.messages)]
    return np.hstack([on_sentences, *on_sets]) * weights


def reasons(graph: Graph, posterior: Posterior, weights: np.ndarray) -> np.ndarray:
    """[R, M, weights]: the log-odds that each adds to a candidate, beside the row's average candidate.

    For a factor, that is its value on the likely sets that hold the candidate, less its mean over candidates.
    """
    likely = posterior.sets + np.float32(1e-12) * graph.possible
    values = np.concatenate([graph.factors, posterior.messages], 1)  # [R, factors, S]
    usual = by_size(values * likely[:, None]) / (by_size(likely) + np.float32(1e-30))[:, None]
    holding = ((values - usual[:, :, SIZES - 1]) * likely[:, None]) @ MEMBERS  # [R, factors, M]
    on_sets = holding.transpose(0, 2, 1) / (likely @ MEMBERS + 1e-30)[:, :, None]
    found = np.concatenate([graph.unary, on_sets], 2) * graph.present[:, :, None]
    # A user's vote speaks for itself, so an abstention is no reason.
    relative = graph.built_in | (np.arange(len(weights)) >= graph.unary.shape[2])
    return (found - relative * found.sum(1, keepdims=True) / graph.present.sum(1)[:, None, None]) * weights


def changed_rows(graph: Graph, posterior: Posterior, weights: np.ndarray, column: int) -> list[int]:
    """The rows whose evidence would be another without one of the user's signals."""
    if not weights[column]:
        return []
    alone = np.where(np.arange(len(weights)) == column, weights, 0)
    lift = graph.scores(alone) + graph.split(alone)[2] @ posterior.messages
    rows = np.flatnonzero(lift.any(1))
    with_it, without = (
        best_sets(softmax(posterior.log_scores[rows] - less), graph.present[rows])[0]
        for less in (0, lift[rows])
    )
    return rows[(with_it != without).any(1)].tolist()


def _evenly(mask: np.ndarray) -> np.ndarray:
    return mask / np.maximum(mask.sum(1, keepdims=True), 1)
