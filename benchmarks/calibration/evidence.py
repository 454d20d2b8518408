"""Fit what picks evidence: the screen, the priors and their scales, the sizes, and the costly functions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks.calibration.corpora import Weighted
from benchmarks.calibration.fitting import descend, fit_head, moments, rounded
from benchmarks.splits import family
from dpl.data.corpus import Corpus
from dpl.data.fitted import Model
from dpl.data.settings import Settings
from dpl.functions.batches import Batch, answered, batches
from dpl.functions.presets import Lineup, Preset, line_up
from dpl.graph import candidates
from dpl.graph.arrays import Graph, by_size
from dpl.graph.build import build
from dpl.graph.heads import standardised
from dpl.graph.rows import Row
from dpl.graph.subsets import MEMBERS, STARTS
from dpl.graph.weighing import Weighing
from dpl.learning.supervised import SIZE_CURVES, gold_sets, row_gold
from dpl.models import Models
from dpl.stages.voting import Voter

FEWEST_ROWS = 200  # A smaller corpus counts for less.
# Chosen by leaving corpora out. A looser fit gains on the corpora that it saw, and loses on the others.
SCREEN_RIDGE = 0.1
RIDGE, SCALE_RIDGE, SIZE_RIDGE, SIZE_NOISE = 1e-3, 0.03, 0.02, 0.2


@dataclass
class Part:
    """One corpus, as rows with their votes."""

    name: str
    corpus: Corpus
    weight: float
    lineup: Lineup
    rows: list[Row]

    @classmethod
    def voted(cls, name: str, weighted: Weighted, preset: Preset, model: Model) -> "Part":
        settings = Settings(language=weighted.corpus.language)
        lineup = line_up(settings, preset=preset)
        voter, models = Voter(lineup, model), Models(settings)
        groups = batches(answered(weighted.corpus.documents))
        rows = [row for group in groups for row in voter.vote(Batch(group, settings, models), {})]
        return cls(name, *weighted, lineup, rows)

    def spread_out(
        self, values: np.ndarray, names: Sequence[str], own: Sequence[str], axis: int
    ) -> np.ndarray:
        """With zeros for what stands aside in this language."""
        padded = np.concatenate([values, np.zeros_like(values.take([0], axis))], axis)
        return padded.take([own.index(name) if name in own else -1 for name in names], axis)


def row_weights(parts: Sequence[Part], left_out: Collection[str]) -> np.ndarray:
    weights = [p.weight * (family(p.name) not in left_out) / max(len(p.rows), FEWEST_ROWS) for p in parts]
    return np.repeat(weights, [len(part.rows) for part in parts])


def fit_screen(parts: Sequence[Part], weights: np.ndarray) -> dict[str, Any]:
    """Weights under which gold sentences rank above the others, and the traits that they depend on."""
    rows = [row for part in parts for row in part.rows]
    names = sorted({function.name for part in parts for function in part.lineup.functions})
    traits = moments([row.traits for row in rows], weights)
    own_traits = torch.tensor(standardised([row.traits for row in rows], traits)).float()
    features, gold = [], []
    for part in parts:
        own = [function.name for function in part.lineup.functions]
        features.append(part.spread_out(np.concatenate([row.features for row in part.rows]), names, own, 1))
        for row in part.rows:
            marked = np.mean(
                [np.isin(range(len(row.raw)), one) for one in row_gold(row, part.corpus.gold)], 0
            )
            gold.append(marked / marked.sum())
    values, shares = torch.tensor(np.concatenate(features)), torch.tensor(np.concatenate(gold)).float()
    owner = torch.arange(len(rows)).repeat_interleave(torch.tensor([len(row.raw) for row in rows]))
    counted = torch.tensor(weights / weights.sum()).float()[owner] * shares
    screen = torch.zeros(1 + len(traits), len(names), requires_grad=True)
    optimiser = torch.optim.LBFGS([screen], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        scores = (values * (screen[0] + own_traits @ screen[1:])[owner]).sum(1)
        rivals = torch.zeros(len(rows)).index_add(0, owner, scores.exp() * (shares == 0)) + 1e-3
        misses = torch.nn.functional.softplus(rivals.log()[owner] - scores)
        total = counted @ misses + RIDGE * screen[0].square().sum() + SCREEN_RIDGE * screen[1:].square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return {"traits": traits, "screen": dict(zip(names, rounded(screen.detach().T), strict=True))}


class Table:
    """Every row's graph, with the sets that are right."""

    def __init__(self, parts: Sequence[Part], model: Model) -> None:
        self.functions = sorted({f.name for part in parts for f in part.lineup.functions})
        self.factor_names = sorted({f.name for part in parts for f in part.lineup.factors})
        self.names = self.functions + self.factor_names
        self.rows = [row for part in parts for row in part.rows]
        graphs, right = [], []
        for part in parts:
            weighing, names = Weighing(part.lineup, model), part.lineup.names
            graph = build(part.rows, candidates.choose(part.rows, weighing), weighing)
            right.append(gold_sets(part.rows, graph, part.corpus.gold))
            count = weighing.unary_count
            graph.unary = part.spread_out(graph.unary, self.functions, names[:count], 2)
            graph.factors = part.spread_out(graph.factors, self.factor_names, names[count:], 1)
            graphs.append(graph)
        arrays = (
            np.concatenate([getattr(g, name) for g in graphs])
            for name in ("candidates", "unary", "factors", "sizes")
        )
        self.graph = Graph(*arrays, np.ones(len(self.names), bool))
        self.right = np.concatenate(right)
        self._sizes = [*np.diff(STARTS), len(MEMBERS) - STARTS[-1]]

    def within_sizes(self, rows: Tensor, weights: Tensor) -> Tensor:
        """[rows, S] log-probabilities, for [rows, weights]."""
        graph, count, at = self.graph, len(self.functions), rows.numpy()
        scores = (torch.tensor(graph.unary[at]) @ weights[:, :count, None])[..., 0] @ torch.tensor(MEMBERS.T)
        scores = scores + (weights[:, None, count:] @ torch.tensor(graph.factors[at]))[:, 0]
        scores = scores.masked_fill(~torch.tensor(graph.possible[at]), -1e4)
        return torch.cat([part.log_softmax(1) for part in scores.split(self._sizes, 1)], 1)

    def log_likelihood(self, rows: Tensor, weights: Tensor) -> Tensor:
        """Of the right sets among those of their size."""
        return (
            self.within_sizes(rows, weights)
            .masked_fill(~torch.tensor(self.right[rows.numpy()]), -1e4)
            .logsumexp(1)
        )


def fit_priors(
    table: Table, weights: np.ndarray, traits: Mapping[str, Any]
) -> tuple[dict[str, float], dict[str, Any]]:
    """Each prior, and by how much each trait scales it."""
    own_traits = torch.tensor(standardised([row.traits for row in table.rows], traits)).float()
    priors = torch.full((len(table.names),), 0.2, requires_grad=True)
    scales = torch.zeros(len(traits), len(table.names), requires_grad=True)

    def loss(rows: Tensor) -> Tensor:
        priors.data.clamp_(min=0)  # Each was written as a sign of evidence, and the table should read so.
        fit = table.log_likelihood(rows, priors * (own_traits[rows] @ scales).exp()).mean()
        return RIDGE * priors.square().sum() + SCALE_RIDGE * scales.square().sum() - fit

    groups = [{"params": [priors]}, {"params": [scales], "lr": 0.01}]
    descend(groups, loss, torch.tensor(weights * table.right.any(1)), 600, 256)
    found = rounded(priors.detach().clamp(min=0), 2), rounded(scales.detach().T)
    return dict(zip(table.names, found[0], strict=True)), dict(zip(table.names, found[1], strict=True))


def fit_sizes(table: Table, weights: np.ndarray, model: Model) -> dict[str, Any]:
    """`table` holds features that are already scaled."""
    within = table.graph.within_sizes(np.array([model.weights[name] for name in table.names]))
    right = torch.tensor(np.log(by_size(np.exp(within) * table.right) + 1e-30))
    impossible = ~torch.tensor(table.graph.possible[:, STARTS])

    def log_likelihood(odds: Tensor, rows: Tensor) -> Tensor:
        return (odds.masked_fill(impossible[rows], -1e4).log_softmax(1) + right[rows]).logsumexp(1)

    traits, weights = [row.traits for row in table.rows], weights * table.right.any(1)
    return fit_head(
        traits, weights, log_likelihood, SIZE_CURVES, units=16, ridge=SIZE_RIDGE, noise=SIZE_NOISE
    )


def fit_costly(table: Table, weights: np.ndarray, preset: Preset, cheap: Mapping[str, float]) -> Preset:
    """On the queries in doubt: the costly functions' priors, and the share of theirs that the others keep."""
    is_cheap = torch.tensor([name in cheap for name in table.names])
    fixed = torch.tensor([cheap.get(name, 0.0) for name in table.names])
    priors, yielding = torch.full_like(fixed, 0.2).requires_grad_(), torch.ones(1, requires_grad=True)

    def loss(rows: Tensor) -> Tensor:
        own = torch.where(is_cheap, yielding * fixed, priors)
        return RIDGE * priors.square().sum() - table.log_likelihood(rows, own.expand(len(rows), -1)).mean()

    asked = weights * table.right.any(1) * [row.consulted for row in table.rows]
    descend([{"params": [priors, yielding]}], loss, torch.tensor(asked), 200, 256)
    found = dict(zip(table.names, rounded(priors.detach().clamp(min=0), 2), strict=True)) | dict(cheap)
    return replace(preset, priors={**preset.priors, **found}, yielding=round(yielding.item(), 2))
