"""Build the graph of some rows."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from dpl.graph import factor_values, subsets
from dpl.graph.arrays import Couplings, Graph
from dpl.graph.candidates import Candidates
from dpl.graph.rows import Row
from dpl.graph.weighing import Weighing

PARTNERS = 3  # How many other questions one is coupled to, at most.
COUPLED_SETS = 48


def build(
    rows: Sequence[Row], chosen: Sequence[Candidates], weighing: Weighing, coupled: bool = True
) -> Graph:
    factors, count = weighing.lineup.factors, weighing.unary_count
    candidates = np.full((len(rows), subsets.CANDIDATES), -1)
    unary = np.zeros((len(rows), subsets.CANDIDATES, count), np.float32)
    values = np.zeros((len(rows), len(factors), len(subsets.MASK)), np.float32)
    # What a factor asks of a model for one candidate is then computed for all of them at once.
    rows[0].query.question._context.instances = [
        row.query.instance(index)
        for row, own in zip(rows, chosen, strict=True)
        for index in own.sentences.tolist()
    ]
    for r, (row, (sentences, _, features)) in enumerate(zip(rows, chosen, strict=True)):
        candidates[r, : len(sentences)], unary[r, : len(sentences)] = sentences, features[sentences]
        if (key := sentences.tobytes()) not in row.factor_values:
            row.factor_values[key] = factor_values.on_sets(factors, row.query, sentences)
        values[r][:, subsets.among(len(sentences))[0]] = row.factor_values[key]
    scales = weighing.scales(rows)
    unary *= scales[:, None, :count]
    values *= scales[:, count : count + len(factors), None]
    graph = Graph(candidates, unary, values, weighing.sizes(rows), weighing.built_in)
    if coupled and weighing.lineup.pair_factors:
        graph.couplings = couplings(rows, graph, weighing)
    return graph


def couplings(
    rows: Sequence[Row], graph: Graph, weighing: Weighing, likeliest: int = COUPLED_SETS
) -> Couplings | None:
    """Ask the pair factors about the sets that score highest for each row alone."""
    if not (pairs := _partners(rows, graph)):
        return None
    scores = graph.log_scores(weighing.weights, weighing.size_shift)
    top = np.argsort(-scores, 1, kind="stable")[:, :likeliest]  # [R, T]
    shown = []
    for r, row in enumerate(rows):
        sentences = graph.candidates[r, graph.present[r]]
        usable = top[r, graph.possible[r, top[r]]]
        shown.append(
            factor_values.in_reading_order(row.query, sentences, subsets.MASK[usable, : len(sentences)])
        )
    factors = weighing.lineup.pair_factors
    tables = np.zeros((len(factors), len(pairs), top.shape[1], top.shape[1]), np.float32)
    for g, factor in enumerate(factors):
        for p, (a, b) in enumerate(pairs):
            table = factor_values.on_pairs(factor, shown[a], shown[b])
            # Centred, so that the sets left out, which get 0, are treated as average.
            tables[g, p, : table.shape[0], : table.shape[1]] = table - table.mean()
    return Couplings(np.array(pairs), top, tables)


def _partners(rows: Sequence[Row], graph: Graph) -> list[tuple[int, int]]:
    """Pairs of rows from different questions on one document, those that share most candidates first.

    A document with many questions comes in pieces, each with its own view, so the pairs to rank stay few.
    """
    documents = defaultdict(list)
    for r, row in enumerate(rows):
        documents[row.query.document].append(r)
    held = [set(own[: subsets.CANDIDATES // 2]) - {-1} for own in graph.candidates.tolist()]
    pairs, degree = [], [0] * len(held)
    for own in documents.values():
        for a, b in sorted(combinations(own, 2), key=lambda pair: -len(held[pair[0]] & held[pair[1]])):
            if max(degree[a], degree[b]) < PARTNERS and rows[a].query.question is not rows[b].query.question:
                pairs.append((a, b))
                degree[a] += 1
                degree[b] += 1
    return pairs
