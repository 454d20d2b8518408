"""The expected values were worked out with pencil and paper."""

import pytest
import torch
from dpl_readers.model.losses import Tie, total_loss

WEIGHTS = {"symmetric": 0.5, "transitive": 0.05}


def log_p(*probabilities):
    return torch.tensor(probabilities).log().requires_grad_()


def test_examples_without_partners_have_the_task_loss_alone():
    # (0.22314 + 0.91629) / 2
    assert total_loss(log_p(0.8, 0.4), [], WEIGHTS).item() == pytest.approx(0.56972, abs=1e-5)


@pytest.mark.parametrize("tie", [Tie("symmetric", (0,), 1), Tie("symmetric", (1,), 0)])
def test_symmetric_loss(tie):
    # (0.22314 + 0.91629 + 0.69315 + 0.5 × ln 2) / 3
    assert total_loss(log_p(0.8, 0.4, 0.5), [tie], WEIGHTS).item() == pytest.approx(0.72639, abs=1e-5)


def test_transitive_loss():
    # 0.9 × 0.5 is three times 0.15: (0.10536 + 0.69315 + 1.89712 + 0.05 × ln 3) / 3
    loss = total_loss(log_p(0.9, 0.5, 0.15), [Tie("transitive", (0, 1), 2)], WEIGHTS)
    assert loss.item() == pytest.approx(0.91685, abs=1e-5)


def test_the_gradient_pulls_partners_together_and_leaves_others_alone():
    values = log_p(0.8, 0.4, 0.5)
    total_loss(values, [Tie("symmetric", (0,), 1)], WEIGHTS).backward()
    assert (3 * values.grad).tolist() == pytest.approx([-0.5, -1.5, -1.0])
