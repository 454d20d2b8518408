"""What a function is worth, with no gold: how well it agrees with the others, and whether it echoes them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from dpl.graph.heads import logit, sigmoid
from dpl.learning.supervised import maximise

Status = Literal["learned", "prior", "inverted", "redundant", "rare"]

FEWEST_QUESTIONS = 10
PRIOR_SPREAD = 3.0  # Log-odds. Wide, since a prior is mostly the default.
LARGEST_WEIGHT = 5.0  # Enough to overrule the preset. Agreement cannot tell a better function from that.
# Agreement is not trusted at all below the first number of a pair, and in full above the second. They lie
# between what rewordings of built-in signals and functions that see the truth have, in benchmarks/learning.
RIVALRY, OWN_SHARE = (0.5, 1.0), (-0.3, 0.3)
REDUNDANT = 0.15  # A function is partly said already if the preset predicts more of its variance than this.
# A rule for a few questions is no rewording of signals that speak on all, and costs little if it is wrong.
NARROW_TRUST, WIDEST_NARROW = 0.7, 0.5
# A score is cut at these quantiles, since evidence lies among its highest.
_LEVELS = (0.3, 0.6, 0.8, 0.9, 0.96)
_FOLDS, _RIDGE = 3, 10.0


@dataclass(frozen=True)
class Items:
    """The sentences that a function spoke on, or the sets that a factor did."""

    values: np.ndarray  # [items]
    # [guesses, items]: the probability of being the evidence, by the preset alone, under several guesses at
    # how long evidence is in this corpus.
    chances: np.ndarray
    signals: np.ndarray  # [items, the preset's features]
    questions: np.ndarray  # [items]
    reach: float  # The share of all questions that it spoke on.

    @cached_property
    def levels(self) -> tuple[np.ndarray, np.ndarray]:
        """Each item's level, and each level's value."""
        distinct, level = np.unique(self.values.round(5), return_inverse=True)
        if len(distinct) > len(_LEVELS):
            edges = np.unique(np.quantile(self.values, _LEVELS))
            cut = np.unique(np.digitize(self.values, edges, right=True), return_inverse=True)[1]
            level = cut if cut.any() else (self.values == distinct[-1]).astype(int)
        return level, np.bincount(level, self.values) / np.bincount(level)

    @cached_property
    def unit(self) -> float:
        """What a weight is measured against: 1 for a vote, and half the range of a score or a factor."""
        half = float(np.ptp(self.levels[1])) / 2
        return half if half < 0.5 or half > 1 else 1.0

    @property
    def is_rare(self) -> bool:
        return len(np.unique(self.questions)) < FEWEST_QUESTIONS or len(self.levels[1]) < 2


class Agreement(NamedTuple):
    weight: float
    error: float
    log_likelihood: float


class Independence(NamedTuple):
    rivalry: float  # The variance that the posterior explains, over what the signals do.
    own_share: float  # What is left of its slope on the posterior, beside the signals' prediction of it.
    redundancy: float  # The share of its variance that the signals predict.


class Estimate(NamedTuple):
    weight: float
    status: Status
    doubt: float  # A standard deviation, within which gold may move the weight.
    redundancy: float | None = None  # The share of its variance that the preset's signals predict.
    copy_of: str | None = None


class Weighed(NamedTuple):
    estimate: Estimate
    log_likelihood: float  # Of the function's values.
    chances: np.ndarray  # What it was weighed against.


def agreement(items: Items, chances: np.ndarray, prior: float) -> Agreement:
    """The weight w that maximises Σ log Σ_y p(y) p(v | y), where p(v | y) ∝ exp(base[v] + w y v)."""
    level, values = items.levels
    values, centre = (values - values.mean()) / items.unit, prior * items.unit
    counts, chances = np.bincount(level), chances.clip(1e-5, 1 - 1e-4)

    def terms(point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each item's log-likelihood, and its [parameters, items] gradient."""
        if_not, if_evidence = (
            np.exp(z - np.logaddexp.reduce(z)) for z in (point[1:], point[1:] + point[0] * values)
        )
        joint = chances * if_evidence[level]
        likelihood = joint + (1 - chances) * if_not[level] + 1e-300
        evidence = joint / likelihood
        expected = if_not[:, None] + (if_evidence - if_not)[:, None] * evidence
        slopes = np.vstack(
            [evidence * (values[level] - values @ if_evidence), np.eye(len(values))[:, level] - expected]
        )
        return np.log(likelihood), slopes

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = terms(point)
        slope, away = slopes.sum(1), (point[0] - centre) / PRIOR_SPREAD
        slope[0] -= away / PRIOR_SPREAD
        return float(value.sum() - away**2 / 2), slope

    point, value = maximise(objective, np.r_[0, np.log(counts)], 100, 1e-9)
    slopes = terms(point)[1]
    information = slopes @ slopes.T + np.diag(np.r_[PRIOR_SPREAD**-2, np.full(len(values), 1e-3)])
    weight = np.clip(point[0], -LARGEST_WEIGHT, LARGEST_WEIGHT)
    error = np.linalg.inv(information)[0, 0] ** 0.5
    return Agreement(float(weight / items.unit), float(error / items.unit), value)


def independence(items: Items, chances: np.ndarray) -> Independence:
    """The truth lies between the preset's signals and a function that sees it, so the posterior explains that
    function as well as the signals do, and adds to them. A rewording of the signals is explained by them.
    """
    values, predicted = items.levels[1][items.levels[0]], _predicted(items)
    plain = np.cov(values, chances)[0, 1] / (chances.var() + 1e-12)
    beside = np.linalg.lstsq(np.column_stack([chances, predicted, np.ones(len(values))]), values)[0][0]
    redundancy = float(np.clip(1 - (values - predicted).var() / values.var(), 0, 1))
    by_posterior = plain**2 * chances.var() / values.var()
    return Independence(float(by_posterior / max(redundancy, 0.01)), float(beside / (plain or 1)), redundancy)


def against_preset(items: Items, prior: float) -> Weighed:
    guesses = [(agreement(items, chances, prior), chances) for chances in items.chances]
    found, chances = max(guesses, key=lambda guess: guess[0].log_likelihood)
    rivalry, own_share, redundancy = independence(items, chances)
    trust = np.interp(rivalry, RIVALRY, (0, 1)) * np.interp(own_share, OWN_SHARE, (0, 1))
    agreed = abs(found.weight) * items.unit
    # The geometric mean keeps a more accurate function above a less accurate one that is trusted as far.
    ceiling = trust * np.sqrt(LARGEST_WEIGHT * agreed)
    earned = float(np.sign(found.weight) * min(agreed, ceiling) / items.unit)
    status: Status = "learned"
    if narrowness := np.interp(items.reach, (0, WIDEST_NARROW), (NARROW_TRUST, 0)):
        # Such a rule is written where the preset goes wrong, so disagreement is nothing against it.
        raised = (earned, prior + narrowness * (found.weight - prior), prior)
        weight = float(max(raised, key=lambda one: one * np.sign(prior or found.weight)))
    else:
        # What is not trusted keeps its prior, less what the preset already says, and up to its agreement.
        said = (redundancy > REDUNDANT) * (1 - trust) * redundancy * (abs(prior) + 0.5 / items.unit)
        kept = max(min(abs(prior) - said, found.weight * np.sign(prior) + found.error), 0)
        is_earned = ceiling >= agreed or abs(earned) > kept
        weight = earned if is_earned else float(np.sign(prior) * kept)
        status = "redundant" if said and not is_earned else "learned"
    status = "prior" if weight == prior else status
    doubt = float(np.hypot(found.error, (found.weight - weight) / 2))
    estimate = Estimate(weight, _or_inverted(status, weight, prior, found.error), doubt, redundancy)
    return Weighed(estimate, found.log_likelihood, chances)


def against_others(items: Items, chances: np.ndarray, prior: float) -> Weighed:
    """With no preset to go by, `chances` come from the user's other functions, taken at their word."""
    found, question = agreement(items, chances, prior), np.unique(items.questions, return_inverse=True)[1]
    estimate = Estimate(found.weight, _or_inverted("learned", found.weight, prior, found.error), found.error)
    if (chances - (np.bincount(question, chances) / np.bincount(question))[question]).std() < 1e-3:
        estimate = Estimate(prior, "prior", PRIOR_SPREAD / items.unit)
    return Weighed(estimate, found.log_likelihood, chances)


def pivot(items: Items, chances: np.ndarray, weight: float) -> float:
    """The value that is as likely on evidence as elsewhere, so that it adds nothing to a sentence's odds."""
    found, odds = float(items.values.mean()), logit(chances)
    for _ in range(20 if abs(weight) > 1e-6 else 0):
        others = 1 - sigmoid(odds + weight * (items.values - found))
        found += (
            float(np.log(others @ np.exp((weight * (items.values - found)).clip(max=50)) / others.sum()))
            / weight
        )
    return found


def _predicted(items: Items) -> np.ndarray:
    """Each value as the signals predict it, by a multinomial regression fitted on other questions."""
    (level, values), spread = items.levels, items.signals.std(0)
    signals = ((items.signals - items.signals.mean(0)) / (spread + 1e-6))[:, spread > 1e-4].astype(np.float32)
    scaled, count = ((values - values.mean()) / items.unit).astype(np.float32), len(values)
    predicted, fold = np.zeros(len(level)), np.unique(items.questions, return_inverse=True)[1] % _FOLDS

    def log_chances(point: np.ndarray, rows: np.ndarray) -> np.ndarray:
        logits = point[:count, None] + scaled[:, None] * (rows @ point[count:].astype(np.float32))
        logits -= logits.max(0)
        return logits - np.log(np.exp(logits).sum(0))

    for held_out in (fold == number for number in range(_FOLDS)):
        rows, seen = signals[~held_out], np.eye(count)[:, level[~held_out]]

        def objective(
            point: np.ndarray, rows: np.ndarray = rows, seen: np.ndarray = seen
        ) -> tuple[float, np.ndarray]:
            chances, slopes = log_chances(point, rows), point[count:]
            surprise = seen - np.exp(chances)
            slope = np.r_[surprise.sum(1), (scaled @ surprise).astype(np.float32) @ rows - _RIDGE * slopes]
            return float((seen * chances).sum() - _RIDGE * slopes @ slopes / 2), slope

        point, _ = maximise(objective, np.r_[np.log(seen.sum(1) + 0.5), np.zeros(signals.shape[1])], 60)
        predicted[held_out] = values @ np.exp(log_chances(point, signals[held_out]))
    return predicted


def _or_inverted(status: Status, weight: float, prior: float, error: float) -> Status:
    return "inverted" if weight * (prior or 1) < 0 and abs(weight) > 2 * error else status
