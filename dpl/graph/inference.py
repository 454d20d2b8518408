"""The posterior over sets: exact for a question alone, structured mean field between questions."""

from dataclasses import dataclass

import torch
from torch import Tensor

from dpl.graph.model import Couplings, Graph
from dpl.graph.subsets import Subsets

SWEEPS = 10


@dataclass(frozen=True)
class Posterior:
    log_scores: Tensor  # [Q, S] with everything counted in
    sets: Tensor  # [Q, S] probabilities
    marginals: Tensor  # [Q, M]
    messages: Tensor  # [pair factors, Q, S] expected values, given the other questions
    bounds: list[float]  # On the log-partition function, after each update. Exact without couplings.


def infer(graph: Graph, weights: Tensor, multipliers: Tensor) -> Posterior:
    """`multipliers` holds a log-score for each set size."""
    alone = graph.log_scores(weights) + multipliers[graph.subsets.sizes - 1]
    pair_weights = graph.split(weights)[2]
    if graph.couplings is None:
        scores, bounds = alone, [float(alone.logsumexp(1).sum())]
        messages = torch.zeros(len(pair_weights), *alone.shape)
    else:
        messages, bounds = _mean_field(alone, graph.couplings, pair_weights)
        scores = alone + torch.tensordot(pair_weights, messages, 1)
    sets = scores.softmax(1)
    return Posterior(scores, sets, sets @ graph.subsets.members, messages, bounds)


def fit_multipliers(log_scores: Tensor, subsets: Subsets, target: Tensor) -> Tensor:
    """The multipliers under which the corpus's set sizes follow `target`."""
    ends = subsets.by_size.sum(0).long().tolist()
    mass = torch.stack([part.logsumexp(1) for part in log_scores.split(ends, 1)], 1).double()  # [Q, sizes]
    # Each question aims at the target among the sizes that its document is long enough for.
    wanted = torch.where(mass > -1e29, target.double().log(), -torch.inf).softmax(1).sum(0)
    usable = wanted > 0
    mass, wanted = mass[:, usable], wanted[usable]
    found = wanted.log() - mass.log_softmax(1).logsumexp(0)
    for _ in range(100):
        step = wanted.log() - (mass + found).log_softmax(1).logsumexp(0)
        found += step
        if step.abs().max() < 1e-3:
            break
    multipliers = torch.zeros(subsets.largest)
    multipliers[usable] = (found - found[0]).float()
    return multipliers


def _mean_field(alone: Tensor, couplings: Couplings, weights: Tensor) -> tuple[Tensor, list[float]]:
    """Update each question given its partners. Questions of one colour share no factor and move together."""
    first, second = couplings.pairs.T
    tables = couplings.tables
    # The sets outside the tables keep their ratios, so they can be merged into one last state.
    rest = alone.scatter(1, couplings.sets, -torch.inf).logsumexp(1, keepdim=True).clamp(min=-1e30)
    own = torch.cat([alone.gather(1, couplings.sets), rest], 1).double()  # [Q, T + 1]
    q = own.softmax(1)
    incoming = torch.zeros(len(weights), *couplings.sets.shape)  # [G, Q, T]

    def expected() -> Tensor:
        top = q[:, :-1].float()
        to_first = torch.einsum("gpab,pb->gpa", tables, top[second])
        to_second = torch.einsum("gpab,pa->gpb", tables, top[first])
        return torch.zeros_like(incoming).index_add(1, first, to_first).index_add(1, second, to_second)

    def weighted(messages: Tensor) -> Tensor:
        return torch.nn.functional.pad(torch.tensordot(weights, messages, 1), (0, 1)).double()

    colours = _colour(couplings.pairs.tolist(), len(alone))
    bounds, current = [], expected()
    for _ in range(SWEEPS):
        before = q.clone()
        for colour in colours.unique():
            moving = colours == colour
            incoming[:, moving] = current[:, moving]
            q[moving] = (own + weighted(incoming))[moving].softmax(1)
            current = expected()
            bounds.append(float((q * (own + weighted(current) / 2)).sum() + torch.special.entr(q).sum()))
        if (q - before).abs().max() < 1e-4:
            break
    where = couplings.sets.expand_as(incoming)
    return torch.zeros(len(weights), *alone.shape).scatter(2, where, incoming), bounds


def _colour(pairs: list[list[int]], count: int) -> Tensor:
    partners: list[list[int]] = [[] for _ in range(count)]
    for a, b in pairs:
        partners[max(a, b)].append(min(a, b))
    colours: list[int] = []
    for earlier in partners:
        colours.append(min(set(range(len(earlier) + 1)) - {colours[other] for other in earlier}))
    return torch.tensor(colours)
