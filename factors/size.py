"""Questions that need more sentences than is usual in their corpus."""

import math

import numpy as np

import dpl

from .sets import Candidates, count_members, indices, size

JOINING_WORDS = frozenset({"and", "both", "or", "same", "common", "than", "between", "differ"})


@dpl.factor
def listed_answer(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """An answer in several parts takes several sentences."""
    return math.log(max(len(candidates[0].query.stated), 1)) * np.log(size(sets))


@dpl.factor(languages=["en"])
def comparison(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """A question that joins or compares two things takes a second sentence."""
    return (size(sets) > 1) & (not JOINING_WORDS.isdisjoint(candidates[0].question.words))


@dpl.factor
def one_sentence_suffices(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """A sentence that holds the answer and most of the question needs no other."""
    query, chosen = candidates[0].query, indices(candidates)
    found = query.document.matches(query.question)
    findable = found.rarity @ found.holds[chosen].any(0)
    alone = query.verbatim[chosen] * (found.overlap[chosen] / (findable or 1)) ** 2
    return (size(sets) == 1) * count_members(sets, alone)
