"""From a posterior to each row's evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dpl.graph import candidates
from dpl.graph.arrays import Graph
from dpl.graph.candidates import Candidates
from dpl.graph.heads import logit
from dpl.graph.inference import Posterior
from dpl.graph.subsets import CANDIDATES, LARGEST, MEMBERS, SIZES

_COUNTS = np.arange(1, LARGEST + 1)
# [S, sizes × M]: what choosing a candidate, among that many, adds to F1 if the set is the true one.
_GAINS = (
    (2 * MEMBERS[:, None] / (SIZES[:, None] + _COUNTS)[:, :, None])
    .reshape(len(MEMBERS), -1)
    .astype(np.float32)
)


class Finding(NamedTuple):
    """One row's evidence, given that it has any."""

    evidence: list[int]
    probabilities: np.ndarray  # [sentences]
    expected_f1: float
    left_out: float  # How many sentences of the evidence are expected to lie outside the candidates.

    @property
    def doubts(self) -> dict[str, float]:
        """What confidence is judged from."""
        odds = float(logit(np.array(self.expected_f1), 1e-3))
        return {"odds": odds, "left_out": np.log1p(10 * self.left_out), "size": np.log(len(self.evidence))}


def best_sets(sets: np.ndarray, present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The [R, M] mask of the set with the highest expected F1, and that F1.

    For a given size, expected F1 is a sum over the members, so the best members can be taken one by one
    (Dembczyński et al., 2011).
    """
    expected = np.where(present[:, None], (sets @ _GAINS).reshape(-1, LARGEST, CANDIDATES), -np.inf)
    order = np.argsort(-expected, 2, kind="stable")
    taken = np.arange(CANDIDATES) < _COUNTS[:, None]
    f1 = np.where(taken, np.take_along_axis(expected, order, 2), 0).sum(2)  # [R, sizes]
    size, chosen = f1.argmax(1), np.zeros_like(present)
    np.put_along_axis(chosen, order[np.arange(len(sets)), size], taken[size], 1)
    return chosen, f1.max(1)


def findings(graph: Graph, posterior: Posterior, chosen: Sequence[Candidates]) -> list[Finding]:
    masks, f1 = best_sets(posterior.sets, graph.present)
    found = []
    for own, mask, marginals, score in zip(chosen, masks, posterior.marginals, f1.tolist(), strict=True):
        count = len(own.sentences)
        probabilities = candidates.left_out(own, float(marginals.sum()))
        outside = float(probabilities.sum())
        probabilities[own.sentences] = marginals[:count].clip(max=1)
        found.append(Finding(sorted(own.sentences[mask[:count]].tolist()), probabilities, score, outside))
    return found
