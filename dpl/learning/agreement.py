"""What the data says of one weight: the log-odds between a feature and the latent label, given the others."""

from dataclasses import dataclass

import numpy as np

from dpl.learning.rows import Rows

INDEPENDENT = 0.01  # Dependence below this is left uncontrolled, which halves the estimate's error.
# The posterior is never quite right, so other columns explain a little more of any accurate feature.
MISFIT = 0.04
LEVELS = 6  # A score is cut into this many levels, whose frequencies are left free.
# On the tuning files, the estimate's error in standard units was about 1.5 × √(dependence odds).
BIAS_PER_DEPENDENCE = 1.5
# Built-in signals read the same words as the factors, so some of their dependence is never visible.
BUILT_IN_BIAS = 0.25
_RIDGE = 0.05  # On the standardised log-odds. It keeps a perfect function's estimate finite.


@dataclass(frozen=True)
class Credit:
    """The weight is `estimate`, give or take sampling `error` and the `bias` that dependence may cause."""

    estimate: float
    error: float
    bias: float
    log_likelihood: float

    @property
    def variance(self) -> float:
        return self.error**2 + self.bias**2


def dependence(rows: Rows, column: int, cavity: np.ndarray, some: np.ndarray, more: np.ndarray) -> float:
    """Beyond the label and `some` columns, how much of a feature `more` columns explain, as odds."""
    pair = np.stack([rows.centred[:, column], rows.centre(cavity)], 1)

    def unexplained(columns: np.ndarray) -> float:
        feature, label = (pair - rows.fit(pair, columns)).T
        squares = feature @ feature - (feature @ label) ** 2 / (label @ label + 1e-12)
        return squares / max(len(feature) - rows.question_count - np.count_nonzero(rows.spread[columns]), 1)

    before, after = unexplained(some), unexplained(more)
    by_label = (pair[:, 0] @ pair[:, 1]) ** 2 / (pair[:, 1] @ pair[:, 1] + 1e-12) / len(pair)
    return max(before - after - MISFIT * by_label, 0) / max(after, 1e-9 * rows.spread[column] ** 2)


def possible_bias(odds: float, is_built_in: bool) -> float:
    """How far the estimate may be off, in log-odds per standard deviation of the feature.

    A feature that follows the built-in signals beyond what the label explains also follows them in ways that
    linear controls miss, and that looks like agreement with the label. The visible part bounds the rest.
    """
    return float(np.hypot(BIAS_PER_DEPENDENCE * np.sqrt(odds), BUILT_IN_BIAS * is_built_in))


def plain_agreement(rows: Rows, column: int, cavity: np.ndarray) -> tuple[float, float]:
    """The range, within two errors, of the weight that a feature would earn if it depended on nothing."""
    feature, label = rows.centred[:, column], rows.centre(cavity)
    slope = feature @ label / (label @ label + 1e-12)
    noise = np.square(feature - slope * label).mean() + 1e-12
    error = 1 / np.sqrt(noise * (label @ label) + 1e-12)
    return float(slope / noise - 2 * error), float(slope / noise + 2 * error)


def credit(rows: Rows, column: int, cavity: np.ndarray, others: np.ndarray, doubt: float) -> Credit:
    """Maximise Σ log Σ_y cavity(y) p(value | y, others), where p ∝ exp(base[value] + value (β y + θ·others)).

    `cavity` is each row's probability of being the evidence, with this feature left out of the graph.
    """
    unit = rows.values[:, column].std()
    level, values = _levels((rows.values[:, column] - rows.values[:, column].mean()) / unit)
    # Two linear predictions stand in for all the other columns (Frisch and Waugh), however many there are.
    within = rows.centre(cavity)
    controls = np.c_[rows.fit(np.c_[rows.centred[:, column], within], others), cavity - within].T
    controls = (controls - controls.mean(1, keepdims=True)) / (controls.std(1, keepdims=True) + 1e-6)
    observed, everyone = np.eye(len(values))[:, level], np.arange(len(level))
    cavity = cavity.clip(1e-6, 1 - 1e-6)

    def evaluate(point: np.ndarray) -> tuple[float, np.ndarray]:
        """The penalised log-likelihood, and each row's gradient as [parameters, rows]."""
        logits = point[4:, None] + values[:, None] * (point[1:4] @ controls)
        if_not = np.exp(logits - logits.max(0))
        if_evidence = if_not * np.exp((point[0] * values).clip(-50, 50))[:, None]
        if_not, if_evidence = if_not / if_not.sum(0), if_evidence / if_evidence.sum(0)
        joint = cavity * if_evidence[level, everyone]
        likelihood = joint + (1 - cavity) * if_not[level, everyone] + 1e-300
        label = joint / likelihood
        surprise = observed - if_not - label * (if_evidence - if_not)
        gradients = np.vstack(
            [label * (values[level] - values @ if_evidence), values @ surprise * controls, surprise]
        )
        return float(np.log(likelihood).sum() - _RIDGE * point[0] ** 2 / 2), gradients

    point = np.r_[np.zeros(4), np.log(observed.mean(1))]
    ridge = np.diag(np.r_[_RIDGE, np.full(len(point) - 1, 1e-2)])
    value, gradients = evaluate(point)
    for _ in range(50):  # Newton's method, with the gradients' outer product for the curvature.
        slope = gradients.sum(1)
        slope[0] -= _RIDGE * point[0]
        step = np.linalg.solve(gradients @ gradients.T + ridge, slope)
        if step @ slope < 0.02:
            break
        while (trial := evaluate(point + step))[0] < value and np.abs(step).max() > 1e-6:
            step /= 2
        point, (value, gradients) = point + step, trial
    # A question's rows are not independent, so the error is the larger of the plain and the clustered one.
    influence = np.linalg.inv(gradients @ gradients.T + ridge)[0]
    variance = max(influence[0], np.square(rows.sum_by_question(influence @ gradients)).sum())
    estimate = float(point[0] / unit)
    # A feature that nearly decides the others' verdict earns a huge estimate, so the doubt grows with it.
    bias = doubt * max(1 / rows.spread[column], 2 * abs(estimate))
    return Credit(estimate, float(np.sqrt(variance) / unit), float(bias), value)


def _levels(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, level = np.unique(values.round(5), return_inverse=True)
    if len(distinct) > LEVELS:
        low, high = np.quantile(values, [0.005, 0.995])
        if low == high:
            low, high = distinct[[0, -1]]
        edges = np.linspace(low, high, LEVELS + 1)[1:-1]
        level = np.unique(np.digitize(values, edges), return_inverse=True)[1]
    return level, np.bincount(level, values) / np.bincount(level)
