"""The posterior over sets: exact for a row alone, structured mean field between rows."""

from dataclasses import dataclass

import numpy as np

from dpl.graph.arrays import IMPOSSIBLE, Couplings, Graph
from dpl.graph.heads import logsumexp, softmax
from dpl.graph.subsets import MEMBERS

SWEEPS = 10


@dataclass(frozen=True)
class Posterior:
    """Given that each row has evidence at all. The verdict gives the probability of the empty set."""

    log_scores: np.ndarray  # [R, S] with everything counted in
    sets: np.ndarray  # [R, S] probabilities
    marginals: np.ndarray  # [R, M]
    messages: np.ndarray  # [R, pair factors, S] expected values, given the other rows
    bounds: list[float]  # On the log-partition function, after each update of mean field.


def infer(graph: Graph, weights: np.ndarray, size_shift: np.ndarray) -> Posterior:
    scores, pair_weights = graph.log_scores(weights, size_shift), graph.split(weights)[2]
    messages, bounds = np.zeros((len(graph), len(pair_weights), scores.shape[1]), np.float32), list[float]()
    if graph.couplings is not None:
        messages, bounds = _mean_field(scores, graph.couplings, pair_weights)
        scores = scores + pair_weights @ messages
    sets = softmax(scores)
    return Posterior(scores, sets, sets @ MEMBERS, messages, bounds)


def _mean_field(
    alone: np.ndarray, couplings: Couplings, weights: np.ndarray
) -> tuple[np.ndarray, list[float]]:
    """Update each row given its partners. Rows of one colour share no factor and move together."""
    (first, second), tables = couplings.pairs.T, couplings.tables
    # The sets outside the tables keep their ratios, so they can be merged into one last state.
    outside = alone.astype(float)
    np.put_along_axis(outside, couplings.sets, IMPOSSIBLE, 1)
    own = np.column_stack([np.take_along_axis(alone, couplings.sets, 1), logsumexp(outside)])  # [R, T + 1]
    q = softmax(own)
    incoming = np.zeros((len(alone), len(weights), couplings.sets.shape[1]))  # [R, G, T]

    def expected() -> np.ndarray:
        found, top = np.zeros_like(incoming), q[:, :-1].astype(np.float32)
        np.add.at(found, first, np.einsum("gpab,pb->pga", tables, top[second]))
        np.add.at(found, second, np.einsum("gpab,pa->pgb", tables, top[first]))
        return found

    def weighted(messages: np.ndarray) -> np.ndarray:
        return np.pad(weights @ messages, ((0, 0), (0, 1)))

    colours = _colour(couplings.pairs.tolist(), len(alone))
    bounds, current = [], expected()
    for _ in range(SWEEPS):
        before = q.copy()
        for colour in np.unique(colours):
            moving = colours == colour
            incoming[moving] = current[moving]
            q[moving] = softmax(own + weighted(incoming))[moving]
            current = expected()
            bounds.append(float((q * (own + weighted(current) / 2 - np.log(q + 1e-300))).sum()))
        if np.abs(q - before).max() < 1e-4:
            break
    messages = np.zeros((len(alone), len(weights), alone.shape[1]), np.float32)
    np.put_along_axis(messages, np.broadcast_to(couplings.sets[:, None], incoming.shape), incoming, 2)
    return messages, bounds


def _colour(pairs: list[list[int]], count: int) -> np.ndarray:
    partners: list[list[int]] = [[] for _ in range(count)]
    for a, b in pairs:
        partners[max(a, b)].append(min(a, b))
    colours: list[int] = []
    for earlier in partners:
        colours.append(min(set(range(len(earlier) + 1)) - {colours[other] for other in earlier}))
    return np.array(colours)
