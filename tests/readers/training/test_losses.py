"""The expected values were worked out with pencil and paper."""

import pytest
import torch
from dpl_readers.logic.links import Link
from dpl_readers.logic.opposites import Poles
from dpl_readers.model.beliefs import OneOf
from dpl_readers.training import losses
from scipy.stats import entropy

WEIGHTS = {"symmetric": 0.5, "transitive": 0.05}


def link(relation, sources, target):
    return Link(relation, "d", sources, target)


def total_loss(values, links, weights):
    return losses.total_loss({("d", n): value for n, value in enumerate(values)}, links, weights)


def log_p(*probabilities):
    return torch.tensor(probabilities).log().requires_grad_()


def test_examples_without_partners_have_the_task_loss_alone():
    # (0.22314 + 0.91629) / 2
    assert total_loss(log_p(0.8, 0.4), [], WEIGHTS).item() == pytest.approx(0.56972, abs=1e-5)


@pytest.mark.parametrize("pair", [link("symmetric", (0,), 1), link("symmetric", (1,), 0)])
def test_symmetric_loss(pair):
    # (0.22314 + 0.91629 + 0.69315 + 0.5 × ln 2) / 3
    assert total_loss(log_p(0.8, 0.4, 0.5), [pair], WEIGHTS).item() == pytest.approx(0.72639, abs=1e-5)


def test_transitive_loss():
    # 0.9 × 0.5 is three times 0.15: (0.10536 + 0.69315 + 1.89712 + 0.05 × ln 3) / 3
    loss = total_loss(log_p(0.9, 0.5, 0.15), [link("transitive", (0, 1), 2)], WEIGHTS)
    assert loss.item() == pytest.approx(0.91685, abs=1e-5)


def test_the_gradient_pulls_partners_together_and_leaves_others_alone():
    values = log_p(0.8, 0.4, 0.5)
    total_loss(values, [link("symmetric", (0,), 1)], WEIGHTS).backward()
    assert (3 * values.grad).tolist() == pytest.approx([-0.5, -1.5, -1.0])


@pytest.mark.parametrize("reverses", [True, False])
def test_disagreement_is_the_mean_of_the_two_divergences(reverses):
    labels, p, q = Poles("effect", "more", "less", ("same",)), [0.7, 0.2, 0.1], [0.3, 0.5, 0.2]
    first, second = (OneOf(labels.labels, log_p(*own)) for own in (p, q))
    turned = [q[1], q[0], q[2]] if reverses else q
    expected = (entropy(p, turned) + entropy(turned, p)) / 2
    assert losses.disagreement(first, second, labels, reverses).item() == pytest.approx(expected, abs=1e-6)
