"""A factor graph as a pgmpy model.

Each query has a variable `"<question>"` whose states are its possible sets, and each candidate a binary
variable `"<question>/<sentence>"` tied to it. Functions act on the binary variables, and factors on the sets.
A long answer has a query for each statement, named `"<question>#1"`, `"<question>#2"` and so on.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dpl.data.corpus import Corpus
from dpl.errors import DplError
from dpl.functions.batches import answered
from dpl.graph import subsets
from dpl.graph.arrays import Graph
from dpl.graph.heads import logsumexp
from dpl.models import Models
from dpl.stages.labelling import Labeller
from dpl.stages.verifying import EMPTY
from dpl.system.distribution import how_to_install


def document_network(labeller: Labeller, corpus: Corpus, document_id: str) -> Any:
    documents = answered([document for document in corpus.documents if document.id == document_id])
    if not documents:
        raise DplError(f"the run has no document {document_id!r} with an answered question.")
    rows = labeller.rows(list(documents), Models(labeller.settings))
    inferred = labeller.infer(rows)
    starts = np.cumsum([0, *(len(row.query.statements) for row in rows[:-1])])
    empty = np.minimum.reduceat(labeller.outcomes(rows, inferred)[:, EMPTY], starts)
    names = [
        question.id + (f"#{question.queries.index(row.query) + 1}" if len(question.queries) > 1 else "")
        for row in rows
        for question in [row.query.question]
    ]
    return network(
        inferred.graph, labeller.weighing.weights, labeller.weighing.size_shift, names, empty.tolist()
    )


def network(
    graph: Graph, weights: np.ndarray, size_shift: np.ndarray, names: Sequence[str], empty: Sequence[float]
) -> Any:
    """`empty` is each row's probability of the empty set, which is its last state."""
    try:
        from pgmpy.factors.discrete import DiscreteFactor
        from pgmpy.models import DiscreteMarkovNetwork
    except ImportError:
        raise DplError(f"this needs pgmpy. {how_to_install('pgmpy')}") from None

    model = DiscreteMarkovNetwork()
    states: dict[str, list[Any]] = {}

    def add(variables: list[str], values: Any) -> None:
        model.add_nodes_from(variables)
        model.add_edges_from([variables] if len(variables) == 2 else [])
        table = np.asarray(values, float)
        model.add_factors(
            DiscreteFactor(variables, table.shape, table, {name: states[name] for name in variables})
        )

    function_weights, _, pair_weights = graph.split(weights)
    unary, scores = (
        graph.unary.astype(float) @ function_weights,
        graph.log_scores(weights, size_shift).astype(float),
    )
    on_sets = scores - logsumexp(scores)[:, None] - unary @ subsets.MEMBERS.T
    for r, name in enumerate(names):
        sentences = graph.candidates[r, graph.present[r]]
        rows, masks = subsets.among(len(sentences))
        states[name] = [" ".join(map(str, sorted(sentences[mask]))) for mask in masks] + [""]
        add([name], np.append(np.exp(on_sets[r, rows]) * (1 - empty[r]), empty[r]))
        for m, sentence in enumerate(sentences):
            variable, member = f"{name}/{sentence}", np.append(masks[:, m], False)
            states[variable] = [0, 1]
            add([variable], [1, np.exp(unary[r, m])])
            add([name, variable], np.stack([~member, member], 1))
    if couplings := graph.couplings:
        for (a, b), table in zip(
            couplings.pairs.tolist(), np.tensordot(pair_weights, couplings.tables, 1), strict=True
        ):
            full = np.zeros((len(subsets.MASK), len(subsets.MASK)))
            full[couplings.sets[a, :, None], couplings.sets[b]] = table
            add([names[a], names[b]], np.exp(np.pad(full[graph.possible[a]][:, graph.possible[b]], (0, 1))))
    return model
