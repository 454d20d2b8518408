"""Values drawn from a known model, so that the true weight is the oracle."""

import numpy as np
import pytest

from dpl.learning.agreement import Items, agreement, independence, pivot

COUNT = 20_000


def drawn(make_values):
    random = np.random.default_rng(0)
    signals = random.standard_normal((COUNT, 3))
    # As in the graph, the posterior is no linear function of the signals.
    chances = 1 / (1 + np.exp(2 - 1.5 * signals[:, 0] - signals[:, 1] * signals[:, 2]))
    evidence = random.random(COUNT) < chances
    return Items(
        make_values(evidence, signals, random).astype(float),
        chances[None],
        signals,
        np.arange(COUNT) // 10,
        1.0,
    )


def logit(p):
    return np.log(p / (1 - p))


@pytest.mark.parametrize(("recall", "false"), [(0.7, 0.1), (0.5, 0.25), (0.1, 0.6), (0.3, 0.3)])
def test_a_votes_weight_is_its_log_odds_ratio(recall, false):
    items = drawn(lambda evidence, _, random: random.random(COUNT) < np.where(evidence, recall, false))
    found, truth = agreement(items, items.chances[0], 0.5), logit(recall) - logit(false)
    assert abs(found.weight - truth) < 3 * found.error < 0.7
    if recall != false:
        silent = -truth * pivot(items, items.chances[0], truth)
        assert silent == pytest.approx(np.log((1 - recall) / (1 - false)), abs=0.1)


def test_a_scores_weight_is_its_shift_over_its_variance():
    items = drawn(lambda evidence, _, random: 30 * evidence + 20 * random.standard_normal(COUNT))
    assert agreement(items, items.chances[0], 0).weight == pytest.approx(30 / 20**2, rel=0.15)


def test_a_rewording_agrees_as_well_as_a_judge_but_is_told_from_one():
    judge = drawn(lambda evidence, _, random: evidence ^ (random.random(COUNT) < 0.1))
    echo = drawn(lambda _, signals, random: signals[:, 0] + 0.5 * random.standard_normal(COUNT) > 1)
    assert agreement(echo, echo.chances[0], 0.5).weight > 3 < agreement(judge, judge.chances[0], 0.5).weight
    echoed, judged = (independence(items, items.chances[0]) for items in (echo, judge))
    assert echoed.own_share < 0.1 and echoed.rivalry < 0.7 and judged.own_share > 0.8 and judged.rivalry > 1
