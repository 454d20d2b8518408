"""A factor graph as a pgmpy model.

Each question has a variable `"<question>"` whose states are its possible sets, and each candidate a binary
variable `"<question>/<sentence>"` tied to it. Functions act on the binary variables, and factors on the sets.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dpl.errors import DplError
from dpl.graph.model import Graph
from dpl.stages.labelling import Labeller


def document_network(labeller: Labeller) -> Any:
    graph = labeller.graph(next(labeller.survey.batches("Graph")))
    return network(
        graph, labeller.weights, labeller.multipliers, [labeller.unsupported(key) for key in graph.keys]
    )


def network(graph: Graph, weights: Tensor, multipliers: Tensor, unsupported: Sequence[float]) -> Any:
    """`unsupported` is each question's probability of the empty set, which is its last state."""
    try:
        from pgmpy.factors.discrete import DiscreteFactor
        from pgmpy.models import DiscreteMarkovNetwork
    except ImportError:
        raise DplError("this needs pgmpy. Install it with `pip install pgmpy`.") from None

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
    unary = (graph.unary @ function_weights).double()
    scores = (graph.log_scores(weights) + multipliers[graph.subsets.sizes - 1]).double().log_softmax(1)
    on_sets = scores - unary @ graph.subsets.members.double().T
    names = [key.question_id for key in graph.keys]
    for q, name in enumerate(names):
        sentences = graph.candidates[q, graph.present[q]].numpy()
        rows, masks = graph.subsets.among(len(sentences))
        states[name] = [" ".join(map(str, sentences[mask])) for mask in masks] + [""]
        add([name], np.append(on_sets[q, rows].exp().numpy() * (1 - unsupported[q]), unsupported[q]))
        for m, sentence in enumerate(sentences):
            variable, member = f"{name}/{sentence}", np.append(masks[:, m], False)
            states[variable] = [0, 1]
            add([variable], [1, unary[q, m].exp()])
            add([name, variable], np.stack([~member, member], 1))
    if couplings := graph.couplings:
        for (a, b), table in zip(
            couplings.pairs.tolist(), torch.tensordot(pair_weights, couplings.tables, 1), strict=True
        ):
            full = torch.zeros(len(graph.subsets), len(graph.subsets))
            full[couplings.sets[a, :, None], couplings.sets[b]] = table
            usable = full[graph.possible[a]][:, graph.possible[b]]
            add([names[a], names[b]], torch.nn.functional.pad(usable, (0, 1, 0, 1)).exp().numpy())
    return model
