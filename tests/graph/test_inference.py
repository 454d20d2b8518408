"""Seeded random graphs, against enumeration written without the engine's arrays, and against pgmpy."""

import math
from collections import defaultdict
from itertools import combinations, product

import numpy as np
import pytest

from dpl.graph.arrays import Couplings, Graph
from dpl.graph.decode import best_sets
from dpl.graph.inference import infer
from dpl.graph.subsets import CANDIDATES, LARGEST, MASK, among
from dpl.learning.supervised import log_likelihood

FUNCTIONS, FACTORS = 3, 2
BUILT_IN = [True, True, False, True, False]
ROW_OF = {tuple(np.flatnonzero(mask).tolist()): row for row, mask in enumerate(MASK)}


def random_graph(seed, counts, pairs=(), strength=1.0):
    random = np.random.default_rng(seed)

    def normal(*shape):
        return random.standard_normal(shape, np.float32)

    candidates = np.array([[*range(count), *[-1] * (CANDIDATES - count)] for count in counts])
    arrays = normal(len(counts), CANDIDATES, FUNCTIONS), normal(len(counts), FACTORS, len(MASK))
    graph = Graph(
        candidates, *arrays, normal(len(counts), LARGEST), np.array(BUILT_IN + [False] * bool(pairs))
    )
    if pairs:
        # Fewer sets than there are, so that those outside the tables are tested too.
        coupled = np.stack([random.permutation(among(count)[0])[:5] for count in counts])
        graph.couplings = Couplings(np.array(pairs), coupled, strength * normal(1, len(pairs), 5, 5))
    return graph, normal(FUNCTIONS + FACTORS + bool(pairs)), normal(LARGEST)


def set_scores(graph, weights, shift, r):
    """The preset's share of each set among those of its size, times its size's, times the user's terms."""
    preset, own, totals = {}, {}, defaultdict(float)
    for members, row in ROW_OF.items():
        if max(members) < graph.present[r].sum():
            values = [sum(float(graph.unary[r, m, k]) for m in members) for k in range(FUNCTIONS)]
            terms = np.array(values + graph.factors[r, :, row].tolist()) * weights[: len(BUILT_IN)]
            preset[members], own[members] = terms[BUILT_IN].sum(), terms[np.logical_not(BUILT_IN)].sum()
            totals[len(members)] += math.exp(preset[members])
    sizes = {size: math.exp(graph.sizes[r, size - 1] + shift[size - 1]) for size in totals}
    return {
        s: preset[s] + own[s] + math.log(sizes[len(s)] / sum(sizes.values()) / totals[len(s)]) for s in preset
    }


def brute_force(graph, weights, shift):
    """The marginals and the log-partition function of all rows jointly."""
    scores = [set_scores(graph, weights, shift, r) for r in range(len(graph))]
    marginals, total, couplings = np.zeros(graph.candidates.shape), 0.0, graph.couplings
    for joint in product(*scores):
        score = sum(table[members] for table, members in zip(scores, joint, strict=True))
        for p, pair in enumerate(couplings.pairs.tolist() if couplings else ()):
            places = [np.flatnonzero(couplings.sets[r] == ROW_OF[joint[r]]) for r in pair]
            if all(map(len, places)):
                score += float(weights[-1] * couplings.tables[0, p, places[0][0], places[1][0]])
        total += math.exp(score)
        for r, members in enumerate(joint):
            marginals[r, members] += math.exp(score)
    return marginals / total, math.log(total)


def test_a_few_candidates_have_all_their_sets_and_every_candidate_has_some():
    assert set(ROW_OF) >= {s for size in range(1, 6) for s in combinations(range(5), size)}
    assert all((m,) in ROW_OF and (0, m) in ROW_OF for m in range(1, CANDIDATES))
    assert len(ROW_OF) == len(MASK) and max(map(len, ROW_OF)) == LARGEST


@pytest.mark.parametrize(("seed", "counts"), [(0, [6, 4, 1]), (1, [5, 2]), (2, [11]), (3, [24])])
def test_uncoupled_rows_equal_brute_force(seed, counts):
    graph, weights, shift = random_graph(seed, counts)
    assert infer(graph, weights, shift).marginals == pytest.approx(
        brute_force(graph, weights, shift)[0], abs=1e-4
    )


def test_the_presets_weights_do_not_change_the_sizes():
    graph, weights, shift = random_graph(0, [9])
    sizes = [
        np.bincount(MASK.sum(1), infer(graph, scale * weights * BUILT_IN, shift).sets[0]) for scale in (0, 3)
    ]
    assert sizes[0] == pytest.approx(sizes[1], abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_marginals_equal_variable_elimination(seed):
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteMarkovNetwork

    graph, weights, shift = random_graph(seed, [6])
    names, table = [f"s{m}" for m in range(6)], np.zeros([2] * 6)
    model = DiscreteMarkovNetwork(list(combinations(names, 2)))
    for members, score in set_scores(graph, weights * (np.arange(5) != 2), shift, 0).items():
        table[tuple(int(m in members) for m in range(6))] = math.exp(score)
    model.add_factors(DiscreteFactor(names, [2] * 6, table))
    for m, name in enumerate(names):
        model.add_factors(DiscreteFactor([name], [2], [1, math.exp(graph.unary[0, m, 2] * weights[2])]))
    answers = [VariableElimination(model).query([name], show_progress=False).values for name in names]
    expected = [values[1] / values.sum() for values in answers]
    assert infer(graph, weights, shift).marginals[0, :6] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_mean_field_bound_rises_and_stays_below_the_truth(seed):
    graph, weights, shift = random_graph(seed, [4, 4, 3], [(0, 1), (1, 2), (0, 2)], 3)
    bounds = infer(graph, weights, shift).bounds
    assert len(bounds) > 3
    assert np.diff(bounds).min() > -1e-5
    assert bounds[-1] <= brute_force(graph, weights, shift)[1] + 1e-5


def test_mean_field_is_exact_to_first_order_in_the_coupling():
    graph, weights, shift = random_graph(1, [3, 3], [(0, 1)], 0.1)
    weights = np.append(0.3 * weights[:-1], np.float32(1))
    exact, _ = brute_force(graph, weights, shift)
    coupled, ignored = (infer(graph, own, shift).marginals for own in (weights, weights * (np.arange(6) < 5)))
    assert np.abs(coupled - exact).max() < np.abs(ignored - exact).max() / 5


@pytest.mark.parametrize("seed", range(5))
def test_the_decoded_set_has_the_highest_expected_f1(seed):
    graph, weights, shift = random_graph(seed, [6, 2])
    sets = infer(graph, 0.5 * weights, shift).sets
    chosen, f1 = best_sets(sets, graph.present)
    for r in range(2):
        truths = {s: float(sets[r, ROW_OF[s]]) for s in set_scores(graph, weights, shift, r)}
        expected = {
            guess: sum(
                p * 2 * len({*guess} & {*truth}) / (len(guess) + len(truth)) for truth, p in truths.items()
            )
            for guess in truths
        }
        assert tuple(np.flatnonzero(chosen[r])) == max(expected, key=expected.get)
        assert f1[r] == pytest.approx(max(expected.values()), abs=1e-5)


def test_the_likelihood_of_gold_and_its_gradient_equal_enumeration():
    graph, weights, shift = random_graph(4, [5, 3])
    right, targets = [[(0, 2), (1,)], [(2,)]], np.zeros_like(graph.possible)
    for r, sets in enumerate(right):
        targets[r, [ROW_OF[s] for s in sets]] = True

    def expected(point):
        scores = [set_scores(graph, point[:5], point[5:], r) for r in range(2)]
        return sum(
            np.logaddexp.reduce([own[s] for s in sets]) - np.logaddexp.reduce(list(own.values()))
            for own, sets in zip(scores, right, strict=True)
        )

    point = np.r_[weights, shift].astype(float)
    value, *slopes = log_likelihood(graph, weights, shift, targets)
    assert value == pytest.approx(expected(point), abs=1e-4)
    numerical = [
        (expected(point + step) - expected(point - step)) / 2e-3 for step in 1e-3 * np.eye(len(point))
    ]
    assert np.concatenate(slopes) == pytest.approx(numerical, abs=2e-3)
