"""On data drawn from the model, the true weight is known in closed form."""

import numpy as np
import pytest
import torch
from scipy.special import logit

from dpl.learning.agreement import Credit, credit, dependence
from dpl.learning.beliefs import Belief
from dpl.learning.rows import Rows

NONE = np.zeros(0, int)


def drawn(seed, *features):
    """Rows with the given functions of the hidden label, and each one's true chance of being evidence."""
    generator = np.random.default_rng(seed)
    cavity = generator.beta(0.4, 1.2, 12_000)
    label, noise = generator.random(len(cavity)) < cavity, generator.normal(size=(3, len(cavity)))
    values = np.stack([feature(label, noise) for feature in features], 1).astype(float)
    return Rows(values, np.arange(len(cavity)) // 10, (torch.zeros(0), torch.zeros(0))), cavity


@pytest.mark.parametrize(("on_evidence", "on_rest"), [(0.7, 0.1), (0.1, 0.7), (0.3, 0.3), (0.5, 0.25)])
def test_a_vote_earns_its_log_odds_ratio(on_evidence, on_rest):
    from scipy.stats import norm

    rows, cavity = drawn(0, lambda y, noise: norm.cdf(noise[0]) < np.where(y, on_evidence, on_rest))
    found = credit(rows, 0, cavity, NONE, 0)
    assert found.error < 0.2
    assert found.estimate == pytest.approx(logit(on_evidence) - logit(on_rest), abs=3 * found.error)


def test_a_gaussian_score_earns_its_shift_over_its_variance():
    rows, cavity = drawn(1, lambda y, noise: 2 * noise[0] + 2 * y)
    assert credit(rows, 0, cavity, NONE, 0).estimate == pytest.approx(2 / 4, abs=0.08)


def test_a_shared_label_is_not_dependence_but_shared_noise_is():
    rows, cavity = drawn(
        2,
        lambda y, noise: y / 2 + noise[0],
        lambda y, noise: y / 2 + noise[1],
        lambda y, n: y / 2 + n[0] + n[2],
    )
    assert dependence(rows, 0, cavity, NONE, np.array([1])) < 0.01
    # Half the variance is shared, which is odds of 1.
    assert dependence(rows, 0, cavity, NONE, np.array([2])) == pytest.approx(1, abs=0.15)


def test_clear_data_overrules_a_stated_prior_and_vague_data_does_not():
    belief = Belief(centre=1, scale=0.25, calibrated=False)
    clear, vague = belief.updated(Credit(-2, 0.1, 0, 0)), belief.updated(Credit(-2, 0.1, 5, 0))
    assert (clear.status, clear.weight) == ("inverted", pytest.approx(-2, abs=0.02))
    assert clear.high - clear.low == pytest.approx(2 * 1.645 * 0.1, abs=0.02)
    assert (vague.status, vague.weight) == ("prior", 1)
