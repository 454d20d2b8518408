"""Small models fitted by gradient descent, and stored as `dpl.graph.heads.Head` reads them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dpl.graph.heads import standardised


def descend(
    groups: list[dict[str, Any]], loss: Callable[[Tensor], Tensor], weights: Tensor, steps: int, size: int
) -> None:
    """Adam, on batches of rows that are drawn in proportion to `weights`."""
    torch.manual_seed(0)
    optimiser = torch.optim.Adam(groups, lr=0.04)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(1, 2 * (1 - step / steps)))
    for _ in range(steps):
        optimiser.zero_grad()
        loss(torch.multinomial(weights, size, replacement=True)).backward()
        optimiser.step()
        schedule.step()


def moments(measures: Sequence[Mapping[str, float]], weights: np.ndarray) -> dict[str, list[float]]:
    """Each measure's centre and spread. A rare one gets a spread that does not clip it away."""
    values = np.array([list(measure.values()) for measure in measures], float)
    centre = np.average(values, 0, weights)
    spread = np.sqrt(np.average((values - centre) ** 2, 0, weights))
    spread = np.maximum(spread, np.abs(values[weights > 0] - centre).max(0) / 4) + 1e-3
    return dict(zip(measures[0], rounded(np.column_stack([centre, spread])), strict=True))


def fit_head(
    measures: Sequence[Mapping[str, float]],
    weights: np.ndarray,
    log_likelihood: Callable[[Tensor, Tensor], Tensor],
    curves: np.ndarray,
    *,
    units: int = 0,
    ridge: float = 1e-3,
    hidden_ridge: float = 3e-3,
    noise: float = 0.0,
) -> dict[str, Any]:
    """`log_likelihood(outputs, rows)` is maximised. The inputs move the outputs along `curves`."""
    inputs, basis = moments(measures, weights), torch.tensor(curves).float()
    values = torch.tensor(standardised(measures, inputs)).float()
    torch.manual_seed(0)
    linear, bias = torch.zeros(len(inputs), len(basis)), torch.zeros(basis.shape[1])
    hidden, offsets, output = (
        0.2 * torch.randn(len(inputs), units),
        torch.zeros(units),
        torch.zeros(units, len(basis)),
    )
    parameters = [parameter.requires_grad_() for parameter in (linear, bias, hidden, offsets, output)]

    def loss(rows: Tensor) -> Tensor:
        own = values[rows] + noise * torch.randn(len(rows), len(inputs))
        outputs = (own @ linear + torch.tanh(own @ hidden + offsets) @ output) @ basis + 3 * bias
        penalty = ridge * linear.square().sum() + hidden_ridge * (
            hidden.square().sum() + output.square().sum()
        )
        return penalty - log_likelihood(outputs, rows).mean()

    descend([{"params": parameters}], loss, torch.tensor(weights), 800, 1024)
    used = output.abs().amax(1) > 0.01
    found = {
        "linear": linear @ basis,
        "bias": 3 * bias,
        "hidden": hidden[:, used],
        "offsets": offsets[used],
        "output": output[used] @ basis,
    }
    return {"inputs": inputs} | {name: rounded(value.detach().numpy()) for name, value in found.items()}


def rounded(values: Any, digits: int = 3) -> Any:
    return (np.round(np.asarray(values, float), digits) + 0.0).tolist()
