import random
from itertools import combinations

import pytest
from dpl_labeling_functions.distant import distant_supervision, maximum_coverage

import dpl
from dpl.data.settings import Settings
from dpl.functions.batches import Batch
from dpl.models import Models


@pytest.mark.parametrize("seed", range(30))
def test_coverage_equals_brute_force(seed):
    generator = random.Random(seed)
    sentences = [frozenset(generator.sample("abcdefghijkl", generator.randrange(6))) for _ in range(8)]
    wanted, budget = frozenset("abcdefghi"), generator.randint(1, 4)

    def merit(chosen):
        return len(wanted & set().union(*(sentences[i] for i in chosen))), -len(chosen)

    best = max(merit(chosen) for size in range(budget + 1) for chosen in combinations(range(8), size))
    assert merit(maximum_coverage(sentences, wanted, budget)) == best
    assert merit(maximum_coverage(sentences, wanted, budget, fill=True)) == (best[0], -budget)


def test_it_beats_the_greedy_choice():
    assert maximum_coverage(
        [frozenset("bcde"), frozenset("abc"), frozenset("def")], frozenset("abcdef"), 2
    ) == {1, 2}


@pytest.mark.parametrize(
    ("question", "answer", "size", "expected"),
    [
        ("Why did the red kite fall?", "A storm", None, [0, 2]),
        ("Why did the red kite fall?", "A storm", 1.2, [0]),
        ("Why did the red kite fall?", "A storm", 4, [0, 2, 3]),
        ("Why?", "no", None, []),
    ],
)
def test_it_votes_on_every_sentence(question, answer, size, expected):
    sentences = ["The red kite had a fall.", "Cats purr.", "A storm came.", "Kites fly."]
    corpus = dpl.load([{"sentences": sentences, "questions": [{"question": question, "answer": answer}]}])
    settings = Settings(evidence_size=size)
    instances = Batch(corpus.documents, settings, Models(settings)).questions[0].instances
    votes = distant_supervision(list(instances))
    assert votes == [dpl.EVIDENCE if i in expected else dpl.NOT_EVIDENCE for i in range(4)]
