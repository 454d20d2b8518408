"""From a posterior to labels."""

import numpy as np
import torch
from torch import Tensor

from dpl.data.documents import Key
from dpl.data.labels import Label
from dpl.graph.subsets import Subsets

LEFT_OUT_PROBABILITY = 0.01  # The most that a sentence outside the candidates can get.


def best_sets(sets: Tensor, subsets: Subsets, present: Tensor) -> tuple[Tensor, Tensor]:
    """The [Q, M] mask of the set with the highest expected F1, and that F1.

    For a given size, expected F1 is a sum over the members, so the best members can be taken one by one
    (Dembczyński et al., 2011).
    """
    sizes = torch.arange(1, subsets.largest + 1)
    gain = 2 * subsets.members[:, None] / (subsets.sizes[:, None] + sizes)[:, :, None]  # [S, sizes, M]
    expected = torch.tensordot(sets, gain, 1).masked_fill(~present[:, None], -torch.inf)  # [Q, sizes, M]
    ordered, order = expected.sort(dim=2, descending=True, stable=True)
    taken = torch.arange(subsets.candidates) < sizes[:, None]
    f1, size = torch.where(taken, ordered, 0.0).sum(2).max(1)
    chosen = torch.zeros_like(present).scatter(1, order[torch.arange(len(sets)), size], taken[size])
    return chosen, f1


def to_label(
    key: Key,
    candidates: np.ndarray,
    marginals: np.ndarray,
    chosen: np.ndarray,
    expected_f1: float,
    promise: np.ndarray,
    unsupported: float,
) -> Label:
    """`promise` scores every sentence as a candidate; `unsupported` is the probability of the empty set."""
    ceiling = min(LEFT_OUT_PROBABILITY, marginals.min())
    probabilities = ceiling * np.exp(np.minimum(promise - promise[candidates].min(), 0).astype(float))
    probabilities[candidates] = marginals
    probabilities = np.clip(probabilities * (1 - unsupported), 1e-12, 1)
    rounded = tuple(float(f"{p:.4g}") for p in probabilities.tolist())
    if unsupported > 0.5:
        return Label(*key, (), rounded, round(unsupported, 4), "unsupported")
    return Label(*key, tuple(candidates[chosen].tolist()), rounded, round(expected_f1 * (1 - unsupported), 4))
