"""Pick each question's candidates and ask the factors about their sets."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dpl.data.documents import Gold, Key
from dpl.errors import DplError
from dpl.functions.batches import Batch
from dpl.functions.decorators import Factor, failure
from dpl.functions.instance import Instance, describe
from dpl.functions.presets import Lineup
from dpl.graph.inference import fit_multipliers
from dpl.graph.model import Couplings, Graph
from dpl.graph.subsets import subsets_up_to

PARTNERS = 3  # How many other questions one is coupled to, at most.
COUPLED_SETS = 48
LARGEST_VALUE = 1e12


class Builder:
    """Builds graphs batch by batch. The values in `known` are reused where the candidates are the same."""

    def __init__(
        self, lineup: Lineup, sizes: Sequence[float], screen: np.ndarray, known: Graph | None = None
    ) -> None:
        """`sizes` is the share of questions with 1, 2, … sentences; `screen` picks the candidates."""
        self.lineup, self.screen = lineup, screen
        self.subsets, self._sizes = subsets_up_to(len(sizes)), torch.tensor(sizes)
        self._known: dict[tuple[Key, bytes], tuple[np.ndarray, np.ndarray]] = {}
        if known is not None:
            for q, key in enumerate(known.keys):
                self._known[key, known.candidates[q].numpy().tobytes()] = (
                    known.unary[q].numpy(),
                    known.factors[:, q].numpy(),
                )

    def build(
        self, batch: Batch, features: Mapping[Key, np.ndarray], gold: Gold | None = None
    ) -> tuple[Graph, list[int]]:
        """The graph, and which of its questions were not known.

        `features` are each question's [sentences, functions]. Gold sentences are always candidates.
        """
        count, width = len(batch.questions), self.subsets.candidates
        candidates = np.full((count, width), -1)
        unary = np.zeros((count, width, len(self.lineup.unary_names)), np.float32)
        for q, question in enumerate(batch.questions):
            values = features[question.key]
            promise = values @ self.screen
            promise[list((gold or {}).get(question.key, ()))] = np.inf
            promise[[not sentence.text.strip() for sentence in question.document.sentences]] = -np.inf
            best = np.argsort(-promise, kind="stable")[:width]
            chosen = np.sort(best[promise[best] > -np.inf])
            candidates[q, : len(chosen)] = chosen
            unary[q, : len(chosen), : values.shape[1]] = values[chosen]
        instances = candidate_instances(batch, torch.from_numpy(candidates))
        batch.context.instances = [x for chosen_instances in instances for x in chosen_instances]
        factors = np.zeros((len(self.lineup.factors), count, len(self.subsets)), np.float32)
        keys, fresh = [question.key for question in batch.questions], []
        for q, key in enumerate(keys):
            if known := self._known.get((key, candidates[q].tobytes())):
                unary[q], factors[:, q] = known
            else:
                factors[:, q] = self._factor_values(instances[q])
                fresh.append(q)
        arrays = torch.from_numpy(candidates), torch.from_numpy(unary), torch.from_numpy(factors)
        return Graph(keys, self.subsets, *arrays), fresh

    def couple(self, batch: Batch, graph: Graph, weights: Tensor, likeliest: int = COUPLED_SETS) -> None:
        """Ask the pair factors about the sets that score highest for each question alone."""
        pairs = _partners(batch, graph) if self.lineup.pair_factors else []
        if not pairs:
            return
        log_scores = graph.log_scores(weights)
        log_scores += fit_multipliers(log_scores, self.subsets, self._sizes)[self.subsets.sizes - 1]
        top = log_scores.topk(min(likeliest, len(self.subsets))).indices  # [Q, T]
        usable = graph.possible.gather(1, top).sum(1).tolist()
        instances = candidate_instances(batch, graph.candidates)
        masks = [self.subsets.mask[top[q, :n].numpy(), : len(instances[q])] for q, n in enumerate(usable)]
        tables = np.zeros((len(self.lineup.pair_factors), len(pairs), top.shape[1], top.shape[1]), np.float32)
        for g, factor in enumerate(self.lineup.pair_factors):
            for p, (a, b) in enumerate(pairs):
                table = _ask(factor, (usable[a], usable[b]), instances[a], masks[a], instances[b], masks[b])
                _check([factor], table.reshape(1, -1), instances[a][0])
                # Centred, so that the sets left out, which get 0, are treated as average.
                tables[g, p, : usable[a], : usable[b]] = table - table.mean()
        graph.couplings = Couplings(torch.tensor(pairs), top, torch.from_numpy(tables))

    def _factor_values(self, candidates: list[Instance]) -> np.ndarray:
        rows, sets = self.subsets.among(len(candidates))
        values = np.zeros((len(self.lineup.factors), len(self.subsets)), np.float32)
        found = np.empty((len(values), len(rows)), np.float32)
        with np.errstate(invalid="ignore"):  # BLAS raises false alarms, and a true NaN is caught below.
            for f, factor in enumerate(self.lineup.factors):
                found[f] = _ask(factor, (len(rows),), list(candidates), sets)
        _check(self.lineup.factors, found, candidates[0])
        values[:, rows if len(rows) < values.shape[1] else slice(None)] = found
        return values


def candidate_instances(batch: Batch, candidates: Tensor) -> list[list[Instance]]:
    rows = zip(batch.questions, candidates.tolist(), strict=True)
    return [[question.instances[i] for i in chosen if i >= 0] for question, chosen in rows]


def concatenate(graphs: Sequence[Graph]) -> Graph:
    whole = Graph(
        [key for graph in graphs for key in graph.keys],
        graphs[0].subsets,
        torch.cat([graph.candidates for graph in graphs]),
        torch.cat([graph.unary for graph in graphs]),
        torch.cat([graph.factors for graph in graphs], 1),
    )
    starts = np.cumsum([0, *(len(graph.keys) for graph in graphs)]).tolist()
    coupled = [(start, g.couplings) for start, g in zip(starts, graphs, strict=False) if g.couplings]
    if coupled:
        width = coupled[0][1].sets.shape[1]
        sets = torch.arange(width).repeat(len(whole.keys), 1)
        for start, couplings in coupled:
            sets[start : start + len(couplings.sets)] = couplings.sets
        pairs = torch.cat([start + couplings.pairs for start, couplings in coupled])
        whole.couplings = Couplings(pairs, sets, torch.cat([couplings.tables for _, couplings in coupled], 1))
    return whole


def _partners(batch: Batch, graph: Graph) -> list[tuple[int, int]]:
    """Pairs of questions on one document, those that share most candidates first.

    A document with many questions comes in pieces, each with its own view, so the pairs to rank stay few.
    """
    documents = defaultdict(list)
    for q, question in enumerate(batch.questions):
        documents[question.document].append(q)
    held = [set(row) - {-1} for row in graph.candidates.tolist()]
    pairs, degree = [], [0] * len(held)
    for questions in documents.values():
        for a, b in sorted(combinations(questions, 2), key=lambda pair: -len(held[pair[0]] & held[pair[1]])):
            if max(degree[a], degree[b]) < PARTNERS:
                pairs.append((a, b))
                degree[a] += 1
                degree[b] += 1
    return pairs


def _ask(factor: Factor, shape: tuple[int, ...], *arguments: Any) -> np.ndarray:
    candidates, sets = arguments[:2]
    try:
        if factor.kind == "plain":
            returned = [factor([candidates[i] for i in np.flatnonzero(row)]) for row in sets]
        else:
            returned = factor(*arguments)
        values = np.asarray(returned, np.float32)
    except Exception as error:
        raise failure(factor, describe(candidates[0].question), error) from error
    if values.shape != shape:
        raise DplError(
            f"{factor.name} returned shape {values.shape} on {describe(candidates[0].question)}. "
            f"A factor returns one finite number for each set: shape {shape} here."
        )
    return values


def _check(factors: Sequence[Factor], values: np.ndarray, x: Instance) -> None:
    """`values` has a row for each factor."""
    if not (sound := np.abs(values).max(1) < LARGEST_VALUE).all():
        raise DplError(
            f"{factors[int(sound.argmin())].name} returned NaN, None or a huge number on "
            f"{describe(x.question)}. A factor returns one finite number for each set."
        )
