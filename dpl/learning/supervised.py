"""Fit weights to known evidence: a few gold questions, a run's labels, or the tuning data."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from dpl.data.documents import Gold
from dpl.graph.model import Graph


def gold_targets(graph: Graph, gold: Gold) -> Tensor:
    """[Q, S]: all on the sets nearest to the gold, and 0 for a question with no gold among its candidates."""
    rows = zip(graph.keys, graph.candidates.tolist(), strict=True)
    marked = torch.tensor([[i in gold.get(key, ()) for i in row] for key, row in rows]).float()
    f1 = (
        marked
        @ graph.subsets.members.T
        / (marked.sum(1, keepdim=True) + graph.subsets.sizes)
        * graph.possible
    )
    nearest = (f1 > 0) & (f1 == f1.max(1, keepdim=True).values)
    return nearest / nearest.sum(1, keepdim=True).clamp(min=1)


def log_likelihood(graph: Graph, weights: Tensor, multipliers: Tensor, targets: Tensor) -> Tensor:
    log_scores = graph.log_scores(weights) + graph.subsets.by_size @ multipliers
    return (targets * log_scores.log_softmax(1)).sum()


def maximise(
    objective: Callable[[Tensor], Tensor], start: Tensor, at_least: Sequence[float | None] | None = None
) -> Tensor:
    def negated(values: np.ndarray) -> tuple[float, np.ndarray]:
        point = torch.tensor(values, dtype=torch.float32, requires_grad=True)
        loss = -objective(point)
        return loss.item(), torch.autograd.grad(loss, point)[0].double().numpy()

    bounds = [(low, None) for low in at_least] if at_least else None
    options = {"maxiter": 150, "ftol": 1e-6}
    found = minimize(
        negated, start.double().numpy(), jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    return torch.tensor(found.x, dtype=torch.float32)
