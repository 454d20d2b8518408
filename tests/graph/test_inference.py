"""Seeded random graphs, against enumeration written without the engine's arrays, and against pgmpy."""

import math
from itertools import combinations, product

import numpy as np
import pytest
import torch

from dpl.data.documents import Key
from dpl.graph.decode import best_sets
from dpl.graph.inference import fit_multipliers, infer
from dpl.graph.model import Couplings, Graph
from dpl.graph.subsets import Subsets, subsets_up_to

FUNCTIONS, FACTORS = 3, 2


def random_graph(seed, subsets, counts, pairs=(), strength=1.0):
    torch.manual_seed(seed)
    width = subsets.candidates
    candidates = torch.tensor([[*range(count), *[-1] * (width - count)] for count in counts])
    graph = Graph(
        [Key("d", str(q)) for q in range(len(counts))],
        subsets,
        candidates,
        torch.randn(len(counts), width, FUNCTIONS),
        torch.randn(FACTORS, len(counts), len(subsets)),
    )
    if pairs:
        # Fewer sets than there are, so that those outside the tables are tested too.
        coupled = torch.stack([torch.randperm(len(subsets))[:7] for _ in counts])
        graph.couplings = Couplings(torch.tensor(pairs), coupled, strength * torch.randn(1, len(pairs), 7, 7))
    return graph, torch.randn(FUNCTIONS + FACTORS + bool(pairs)), torch.randn(subsets.largest)


def set_scores(graph, weights, multipliers, q):
    scores, count = {}, int(graph.present[q].sum())
    for size in range(1, graph.subsets.largest + 1):
        for members in combinations(range(count), size):
            row = graph.subsets.row_of[members]
            values = [sum(graph.unary[q, m, k].item() for m in members) for k in range(FUNCTIONS)]
            values += graph.factors[:, q, row].tolist()
            scores[members] = np.dot(values, weights[: len(values)].tolist()) + multipliers[size - 1].item()
    return scores


def brute_force(graph, weights, multipliers):
    """The marginals and the log-partition function of all questions jointly."""
    scores = [set_scores(graph, weights, multipliers, q) for q in range(len(graph.keys))]
    marginals, total, couplings = np.zeros(graph.candidates.shape), 0.0, graph.couplings
    for joint in product(*scores):
        score = sum(table[members] for table, members in zip(scores, joint, strict=True))
        for p, pair in enumerate(couplings.pairs.tolist() if couplings else ()):
            places = [(couplings.sets[q] == graph.subsets.row_of[joint[q]]).nonzero() for q in pair]
            if all(map(len, places)):
                score += float(weights[-1] * couplings.tables[0, p, int(places[0]), int(places[1])])
        total += math.exp(score)
        for q, members in enumerate(joint):
            marginals[q, members] += math.exp(score)
    return marginals / total, math.log(total)


@pytest.mark.parametrize("seed", range(4))
def test_uncoupled_questions_equal_brute_force(seed):
    graph, weights, multipliers = random_graph(seed, Subsets(6, 3), [6, 4, 1])
    marginals, log_partition = brute_force(graph, weights, multipliers)
    posterior = infer(graph, weights, multipliers)
    assert posterior.marginals.numpy() == pytest.approx(marginals, abs=1e-5)
    assert posterior.bounds[-1] == pytest.approx(log_partition, abs=1e-4)


def test_sets_of_ten_equal_brute_force():
    graph, weights, multipliers = random_graph(0, subsets_up_to(10), [11])
    marginals, _ = brute_force(graph, weights, multipliers + torch.arange(10))
    found = infer(graph, weights, multipliers + torch.arange(10)).marginals
    assert found.numpy() == pytest.approx(marginals, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_marginals_equal_variable_elimination(seed):
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteMarkovNetwork

    graph, weights, multipliers = random_graph(seed, Subsets(6, 3), [6])
    names = [f"s{m}" for m in range(6)]
    model = DiscreteMarkovNetwork(list(combinations(names, 2)))
    for m, name in enumerate(names):
        model.add_factors(DiscreteFactor([name], [2], [1, (graph.unary[0, m] @ weights[:FUNCTIONS]).exp()]))
    table = np.zeros([2] * 6)
    for members, row in graph.subsets.row_of.items():
        score = graph.factors[:, 0, row] @ weights[FUNCTIONS:] + multipliers[len(members) - 1]
        table[tuple(int(m in members) for m in range(6))] = score.exp()
    model.add_factors(DiscreteFactor(names, [2] * 6, table))
    answers = [VariableElimination(model).query([name], show_progress=False).values for name in names]
    expected = [values[1] / values.sum() for values in answers]
    assert infer(graph, weights, multipliers).marginals[0].tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_mean_field_bound_rises_and_stays_below_the_truth(seed):
    graph, weights, multipliers = random_graph(seed, Subsets(4, 2), [4, 4, 3], [(0, 1), (1, 2), (0, 2)], 3)
    bounds = infer(graph, weights, multipliers).bounds
    assert len(bounds) > 3
    assert np.diff(bounds).min() > -1e-5
    assert bounds[-1] <= brute_force(graph, weights, multipliers)[1] + 1e-5


def test_mean_field_is_exact_to_first_order_in_the_coupling():
    graph, weights, multipliers = random_graph(1, Subsets(4, 2), [4, 4], [(0, 1)], 0.1)
    weights = torch.cat([0.3 * weights[:-1], torch.ones(1)])
    exact, _ = brute_force(graph, weights, multipliers)
    coupled = infer(graph, weights, multipliers).marginals.numpy()
    ignored = infer(graph, weights * (torch.arange(len(weights)) < len(weights) - 1), multipliers).marginals
    assert np.abs(coupled - exact).max() < np.abs(ignored.numpy() - exact).max() / 5


def test_multipliers_give_the_sizes_that_were_asked_for():
    graph, weights, _ = random_graph(0, Subsets(6, 3), [6] * 30)
    target = torch.tensor([0.2, 0.7, 0.1])
    sets = infer(graph, weights, fit_multipliers(graph.log_scores(weights), graph.subsets, target)).sets
    assert (sets @ graph.subsets.by_size).mean(0).tolist() == pytest.approx(target.tolist(), abs=2e-3)


@pytest.mark.parametrize("seed", range(5))
def test_the_decoded_set_has_the_highest_expected_f1(seed):
    graph, weights, multipliers = random_graph(seed, Subsets(6, 3), [6, 2])
    sets = infer(graph, 0.5 * weights, multipliers).sets
    chosen, f1 = best_sets(sets, graph.subsets, graph.present)
    for q in range(2):
        truths = {
            m: float(sets[q, graph.subsets.row_of[m]]) for m in set_scores(graph, weights, multipliers, q)
        }
        expected = {
            guess: sum(
                p * 2 * len({*guess} & {*truth}) / (len(guess) + len(truth)) for truth, p in truths.items()
            )
            for guess in truths
        }
        assert tuple(np.flatnonzero(chosen[q])) == max(expected, key=expected.get)
        assert float(f1[q]) == pytest.approx(max(expected.values()), abs=1e-5)
