"""Distant supervision: the few sentences that together overlap most with the question and its answer."""

from collections.abc import Sequence

import numpy as np

import dpl

from .batches import by_question

BUDGET = 3


@dpl.labeling_function(weight=1.0, batch=True)
def distant_supervision(instances: list[dpl.Instance]) -> list[dpl.Vote]:
    """The sentence is in the small set that covers most words of the question and its answer."""
    votes = []
    for group in by_question(instances):
        question, size = group[0].question, group[0].settings.evidence_size
        sentences = [sentence.terms for sentence in question.document.sentences]
        budget = BUDGET if size is None else round(size)
        chosen = maximum_coverage(sentences, group[0].query.terms, budget, fill=size is not None)
        votes += [dpl.EVIDENCE if x.sentence.index in chosen else dpl.NOT_EVIDENCE for x in group]
    return votes


def maximum_coverage(
    sentences: Sequence[frozenset[str]], wanted: frozenset[str], budget: int, *, fill: bool = False
) -> set[int]:
    """The sentences, `budget` at most, that together hold most of the wanted words: an integer program.

    Of equally good sets it takes the smallest or, with `fill`, the largest. A sentence with no wanted
    word is never taken.
    """
    from scipy import optimize, sparse

    words = sorted(wanted)
    useful = [index for index, sentence in enumerate(sentences) if not sentence.isdisjoint(words)]
    if not useful:
        return set()
    holds = np.array([[word in sentences[index] for index in useful] for word in words], float)
    # Ties go by size, then to sentences that overlap more by themselves. Neither can outweigh a word.
    cost = ((-1 if fill else 1) - holds.mean(0) / (budget + 1)) / (2 * budget + 2)
    # The variables are the sentences taken, then the words covered.
    is_sentence = np.arange(len(useful) + len(words)) < len(useful)
    result = optimize.milp(
        np.concatenate([cost, -np.ones(len(words))]),
        integrality=is_sentence,
        bounds=optimize.Bounds(0, 1),
        constraints=[
            optimize.LinearConstraint(sparse.hstack([-holds, sparse.eye(len(words))]), ub=0),
            optimize.LinearConstraint(is_sentence, ub=budget),
        ],
        options={"mip_rel_gap": 0},
    )
    return {index for index, taken in zip(useful, result.x, strict=False) if taken > 0.5}
