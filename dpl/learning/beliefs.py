"""What is believed of each weight before the data speaks, and after."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.sparse.csgraph import connected_components

from dpl.functions.presets import Lineup
from dpl.learning.agreement import Credit
from dpl.learning.rows import Rows

Status = Literal["learned", "prior", "inverted", "redundant", "rare"]

FEWEST_QUESTIONS = 30
FEWEST_VARYING = 10
DEPENDENT = 0.1  # As odds. Less dependence than this is mostly noise.
DISCOUNT = 0.75  # With 1, each of two look-alikes would give way to the other entirely.
COPY = 0.95  # The correlation from which two features count as one.
# Prior scales, in log-odds per standard deviation of the feature.
CALIBRATED_SCALE, STATED_SCALE = 0.08, 0.25
# Data that is this many times vaguer than the prior would move the weight by about 1%.
VAGUEST = 10


@dataclass(frozen=True)
class Belief:
    """A Student-t prior. Stated priors are Cauchy: heavy tails let clear evidence overrule them entirely."""

    centre: float
    scale: float
    calibrated: bool
    rare: bool = False
    redundant: bool = False
    lowered: bool = False
    copy_of: int | None = None
    share: float = 1.0  # Among copies, this one's part of the weight that is learned for the first.

    @property
    def learnable(self) -> bool:
        return not self.rare and self.copy_of is None

    def discounted(self, odds: float) -> "Belief":
        """A stated prior speaks of the function alone, so it shrinks as others explain the function."""
        if self.calibrated or odds < DEPENDENT:
            return self
        return replace(self, centre=self.centre / (1 + odds) ** DISCOUNT, lowered=True, redundant=odds > 1)

    def limited_to(self, low: float, high: float) -> "Belief":
        """Dependence flatters a function, so a stated prior cannot stand beyond its plain agreement."""
        centre = min(max(self.centre, min(low, 0)), max(high, 0))
        return (
            self if self.calibrated or centre == self.centre else replace(self, centre=centre, lowered=True)
        )

    def log_density(self, weight: np.ndarray) -> np.ndarray:
        freedom = 30 if self.calibrated else 1
        return -(freedom + 1) / 2 * np.log1p(((weight - self.centre) / self.scale) ** 2 / freedom)

    def updated(self, credit: Credit | None) -> "Estimate":
        """The posterior's mean and 90% interval, by quadrature."""
        if credit is None or not self._is_informed_by(credit):
            reach = self.scale * (1.7 if self.calibrated else 6.3)
            status: Status = (
                "rare"
                if self.rare
                else "redundant"
                if self.redundant
                else "learned"
                if self.lowered
                else "prior"
            )
            return Estimate(self.centre, self.centre - reach, self.centre + reach, status)
        steps = np.linspace(-6, 6, 601)
        grid = np.sort(
            np.r_[self.centre + steps * self.scale, credit.estimate + steps * credit.variance**0.5]
        )
        log_density = self.log_joint(grid, credit)
        mass = np.exp(log_density - log_density.max()) * np.gradient(grid)
        mass /= mass.sum()
        weight, (low, high) = float(mass @ grid), np.interp([0.05, 0.95], mass.cumsum(), grid)
        inverted = high < 0 <= self.centre or self.centre < 0 < low
        return Estimate(
            weight, low, high, "inverted" if inverted else "redundant" if self.redundant else "learned"
        )

    def log_joint(self, weight: np.ndarray, credit: Credit) -> np.ndarray:
        return self.log_density(weight) - (weight - credit.estimate) ** 2 / credit.variance / 2

    def _is_informed_by(self, credit: Credit) -> bool:
        return credit.variance**0.5 < VAGUEST * self.scale


@dataclass(frozen=True)
class Estimate:
    weight: float
    low: float
    high: float
    status: Status

    def scaled(self, by: float) -> "Estimate":
        low, high = sorted((self.low * by, self.high * by))
        return replace(self, weight=self.weight * by, low=low, high=high)

    def moved(self, weight: float, spread: float) -> "Estimate":
        """After gold has had its say."""
        if abs(weight - self.weight) < 1e-4:
            return self
        status = self.status if self.status in ("inverted", "redundant") else "learned"
        return Estimate(weight, weight - 1.645 * spread, weight + 1.645 * spread, status)


def form_beliefs(lineup: Lineup, rows: Rows, columns: range) -> list[Belief]:
    """For the features of one table. Copies share one weight."""
    names = [lineup.names[column] for column in columns]
    priors = np.array([lineup.priors[name] for name in names])
    calibrated = np.array([name in lineup.calibrated for name in names], bool)
    spread, correlation = rows.spread[columns], rows.correlation[np.ix_(columns, columns)]
    varying = np.array([rows.questions_varying(column) for column in columns])
    rare = (varying < FEWEST_VARYING) | (rows.question_count < FEWEST_QUESTIONS)
    leaders = _leaders(np.abs(correlation), rare, calibrated, [name in lineup.built_in for name in names])
    beliefs = []
    for k, leader in enumerate(leaders):
        # A sparse feature's spread is tiny, which would make its prior absurdly wide.
        largest = np.abs(rows.centred[:, columns[leader]]).max()
        unit = max(spread[leader], 0.2 * largest) if spread[leader] else 1.0
        if calibrated[leader]:
            belief = Belief(
                priors[leader], CALIBRATED_SCALE / unit, calibrated=True, share=float(k == leader)
            )
        else:
            members = np.flatnonzero(leaders == leader)
            # What a weight of 1 on each comes to as a weight on the leader.
            worth = (
                np.sign(correlation[leader]) * spread / spread[leader]
                if spread[leader]
                else np.ones(len(names))
            )
            centre = (priors * worth)[members].mean()
            scale = max(STATED_SCALE / unit, abs(centre) / 4)
            belief = Belief(centre, scale, calibrated=False, share=1 / worth[k] / len(members))
        beliefs.append(replace(belief, rare=bool(rare[k]), copy_of=None if k == leader else columns[leader]))
    return beliefs


def _leaders(
    similarity: np.ndarray, rare: np.ndarray, calibrated: np.ndarray, built_in: list[bool]
) -> np.ndarray:
    """For each feature, the one that stands for it and its copies: a built-in one if there is any."""
    if not len(rare):
        return np.zeros(0, int)
    # On little data likeness is mostly chance. And calibrated priors already allow for one another.
    exact = (similarity > 0.9999) & ~calibrated & ~calibrated[:, None]
    same = np.where(rare | rare[:, None], exact, similarity >= COPY) & ~(calibrated & calibrated[:, None])
    groups = connected_components(same, directed=False)[1]
    leaders = np.arange(len(rare))
    for k in np.flatnonzero(~calibrated):
        leaders[k] = max(np.flatnonzero(groups == groups[k]), key=lambda m: (calibrated[m], built_in[m]))
    return leaders
