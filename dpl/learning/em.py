"""Variational EM: the posterior, the classifier and the weights, in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from dpl.data.documents import Gold
from dpl.data.fitted import Round
from dpl.functions.presets import Lineup
from dpl.graph.inference import Posterior, fit_multipliers, infer
from dpl.graph.model import Graph
from dpl.learning.agreement import INDEPENDENT, Credit, credit, dependence, plain_agreement, possible_bias
from dpl.learning.beliefs import VAGUEST, Belief, Estimate, form_beliefs
from dpl.learning.classifier import CrossFitted
from dpl.learning.rows import Rows, candidate_rows, set_rows
from dpl.learning.supervised import gold_targets, log_likelihood, maximise
from dpl.system.progress import track

TOLERANCE = 0.01  # In sentences: how much of an average question's evidence may still move in a round.


@dataclass(frozen=True)
class Learned:
    estimates: dict[str, Estimate]
    copies: dict[str, str]
    redundancy: dict[str, float]
    multipliers: list[float]
    rounds: list[Round]


def learn(
    graph: Graph,
    lineup: Lineup,
    sizes: Sequence[float],
    rounds: int,
    gold: Gold,
    classifier: CrossFitted | None,
) -> Learned:
    problem = _Problem(graph, lineup, torch.tensor(sizes), gold)
    weights = torch.tensor([lineup.priors[name] for name in lineup.names])
    posterior = problem.infer(weights)
    beliefs = problem.beliefs(posterior)
    if not rounds:
        beliefs = [
            Belief(lineup.priors[n], b.scale, b.calibrated)
            for n, b in zip(lineup.names, beliefs, strict=True)
        ]
    estimates = [belief.updated(None) for belief in beliefs]
    history: list[Round] = []
    last = graph.unary.shape[2] - 1
    weights = _weights(_shared(estimates, beliefs))
    posterior = problem.infer(weights)
    for _ in track(range(rounds), "Learning", "rounds"):
        before = posterior.marginals
        if classifier is not None:
            # It learns from the posterior without its own output, so EM does not feed on its guesses.
            graph.unary[:, :, last] = classifier.refit(
                problem.cavity(posterior, weights, last) @ graph.subsets.members
            )
            posterior = problem.infer(weights)
            if not history:
                beliefs = problem.beliefs(posterior)
        weighed = problem.weigh(posterior, weights, beliefs)
        estimates = [belief.updated(found) for belief, found in weighed]
        estimates, gold_likelihood = problem.corrected_by_gold(estimates, beliefs)
        weights = _weights(_shared(estimates, beliefs))
        posterior = problem.infer(weights)
        objective = gold_likelihood + sum(
            found.log_likelihood + float(belief.log_joint(np.array(estimate.weight), found))
            for (belief, found), estimate in zip(weighed, estimates, strict=True)
            if found is not None
        )
        change = float((posterior.marginals - before).abs().sum(1).mean())
        history.append(
            Round(objective / len(graph.keys), change, dict(zip(lineup.names, weights.tolist(), strict=True)))
        )
        if change < TOLERANCE:
            break
    names = lineup.names
    return Learned(
        dict(zip(names, _shared(estimates, beliefs), strict=True)),
        {name: names[b.copy_of] for name, b in zip(names, beliefs, strict=True) if b.copy_of is not None},
        dict(zip(names, problem.redundancy(posterior), strict=True)),
        problem.multipliers.tolist(),
        history,
    )


class _Problem:
    """One graph, and the steps that EM takes on it."""

    def __init__(self, graph: Graph, lineup: Lineup, sizes: Tensor, gold: Gold) -> None:
        self.graph, self.lineup, self.sizes = graph, lineup, sizes
        self.functions = range(graph.unary.shape[2])
        self.factors = range(len(self.functions), len(lineup.names))
        self.built_in = np.array([k for k, name in enumerate(lineup.names) if name in lineup.built_in], int)
        self.multipliers = torch.zeros(len(sizes))
        targets = gold_targets(graph, gold) if gold else torch.zeros(len(graph.keys), 1)
        self.clamped = targets.any(1)
        self.targets = targets[self.clamped]
        self._unidentified: set[int] = set()

    def infer(self, weights: Tensor) -> Posterior:
        graph = self.graph
        self.multipliers = fit_multipliers(graph.log_scores(weights), graph.subsets, self.sizes)
        posterior = infer(graph, weights, self.multipliers)
        if graph.couplings is not None:  # Other questions shift the sizes, so fit them again.
            self.multipliers += fit_multipliers(posterior.log_scores, graph.subsets, self.sizes)
            posterior = infer(graph, weights, self.multipliers)
        return posterior

    def cavity(
        self, posterior: Posterior, weights: Tensor, column: int, copies: Sequence[int] = ()
    ) -> Tensor:
        """The [Q, S] posterior with one feature and its copies left out. Gold questions are clamped."""
        graph, scores = self.graph, posterior.log_scores
        for k in (column, *copies):
            if k in self.functions:
                values = graph.unary[:, :, k] @ graph.subsets.members.T
            else:
                values = [*graph.factors, *posterior.messages][k - len(self.functions)]
            scores = scores.sub(values, alpha=float(weights[k]))
        sets = (scores + fit_multipliers(scores, graph.subsets, self.sizes)[graph.subsets.sizes - 1]).softmax(
            1
        )
        if self.clamped.any():
            sets[self.clamped] = self.targets
        return sets

    def beliefs(self, posterior: Posterior) -> list[Belief]:
        return [
            b for rows, columns in self._tables(posterior) for b in form_beliefs(self.lineup, rows, columns)
        ]

    def redundancy(self, posterior: Posterior) -> list[float]:
        """The share of each feature's variance that the others of its table explain."""
        shares: list[float] = []
        for rows, columns in self._tables(posterior):
            inverse = np.linalg.inv(rows.correlation[np.ix_(columns, columns)] + 1e-6 * np.eye(len(columns)))
            shares += np.where(rows.spread[columns] > 0, 1 - 1 / np.diag(inverse), 0).clip(0, 1).tolist()
        return shares

    def weigh(
        self, posterior: Posterior, weights: Tensor, beliefs: Sequence[Belief]
    ) -> list[tuple[Belief, Credit | None]]:
        """What the data says of each weight. All are judged on the same posterior, so none goes first."""
        candidates = self._candidate_rows(posterior)
        copies = {j: belief.copy_of for j, belief in enumerate(beliefs) if belief.copy_of is not None}

        def weigh_one(k: int, belief: Belief) -> tuple[Belief, Credit | None]:
            if not belief.learnable or k in self._unidentified:
                return belief, None
            sets = self.cavity(posterior, weights, k, [j for j, leader in copies.items() if leader == k])
            if k in self.functions:
                rows, cavity = candidates, (sets @ self.graph.subsets.members)[candidates.at].double().numpy()
                built_in = np.r_[self.built_in, len(beliefs) : rows.values.shape[1]]
            else:
                rows = set_rows(self.graph, posterior.messages, sets)
                cavity, built_in = sets[rows.at].double().numpy(), self.built_in
            if not rows.spread[k]:
                return belief, None
            others = np.setdiff1d(np.arange(rows.values.shape[1]), [k, *copies])
            added = np.setdiff1d(others, built_in)
            if k in self.functions and not belief.calibrated:
                belief = belief.discounted(dependence(rows, k, cavity, others[:0], others))
                belief = belief.limited_to(*plain_agreement(rows, k, cavity))
            odds = dependence(rows, k, cavity, added, others)
            doubt = possible_bias(odds, k in built_in)
            bias = doubt / rows.spread[k]
            if belief.calibrated and bias > VAGUEST * belief.scale:
                self._unidentified.add(k)
                return belief, None
            return belief, credit(rows, k, cavity, added if odds < INDEPENDENT else others, doubt)

        return [weigh_one(k, belief) for k, belief in enumerate(beliefs)]

    def corrected_by_gold(
        self, estimates: list[Estimate], beliefs: Sequence[Belief]
    ) -> tuple[list[Estimate], float]:
        """Add the gold questions' likelihood to Gaussians that stand for the estimates."""
        if not self.clamped.any():
            return estimates, 0.0
        graph = self.graph.only(self.clamped)
        centre, spread = (
            _weights(estimates),
            torch.tensor([(e.high - e.low) / 3.29 for e in estimates]).float(),
        )
        mixing = torch.zeros(len(beliefs), len(beliefs))
        for k, belief in enumerate(beliefs):
            mixing[k, k if belief.copy_of is None else belief.copy_of] = belief.share

        def likelihood(deviation: Tensor) -> Tensor:
            return log_likelihood(
                graph, mixing @ (centre + spread * deviation), self.multipliers, self.targets
            )

        def objective(deviation: Tensor) -> Tensor:
            return likelihood(deviation) - deviation @ deviation / 2

        best = maximise(objective, torch.zeros(len(beliefs)))
        curvature = -torch.autograd.functional.hessian(objective, best)
        narrowed = spread * curvature.inverse().diagonal().sqrt()
        moved = zip(estimates, (centre + spread * best).tolist(), narrowed.tolist(), strict=True)
        return [estimate.moved(weight, width) for estimate, weight, width in moved], float(likelihood(best))

    def _candidate_rows(self, posterior: Posterior) -> Rows:
        screen = torch.from_numpy(self.lineup.screen())
        return candidate_rows(self.graph, posterior.messages, self.graph.unary[:, :, : len(screen)] @ screen)

    def _tables(self, posterior: Posterior) -> list[tuple[Rows, range]]:
        return [
            (self._candidate_rows(posterior), self.functions),
            (set_rows(self.graph, posterior.messages, posterior.sets), self.factors),
        ]


def _shared(estimates: Sequence[Estimate], beliefs: Sequence[Belief]) -> list[Estimate]:
    """Divide each weight among its copies."""
    return [
        estimate.scaled(belief.share)
        if belief.copy_of is None
        else replace(estimates[belief.copy_of].scaled(belief.share), status="redundant")
        for estimate, belief in zip(estimates, beliefs, strict=True)
    ]


def _weights(estimates: Sequence[Estimate]) -> Tensor:
    return torch.tensor([estimate.weight for estimate in estimates], dtype=torch.float32)
