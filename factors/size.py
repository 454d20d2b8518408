"""Questions that need more sentences than is usual in their corpus."""

import math

import numpy as np

import dpl

from .sets import Candidates, size

JOINING_WORDS = frozenset({"and", "both", "or", "same", "common", "than", "between", "differ"})


@dpl.factor
def listed_answer(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """An answer in several parts takes several sentences."""
    return math.log(max(len(candidates[0].question.stated), 1)) * np.log(size(sets))


@dpl.factor(languages=["en"])
def comparison(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """A question that joins or compares two things takes a second sentence."""
    return (size(sets) > 1) & (not JOINING_WORDS.isdisjoint(candidates[0].question.words))


@dpl.factor
def one_sentence_suffices(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """A sentence that holds the answer and most of the question needs no other."""
    question, idf = candidates[0].question, candidates[0].document.idf()
    findable = math.fsum(idf[t] for t in question.terms if any(t in x.sentence.terms for x in candidates))
    alone = [x.holds_answer * (x.overlap(question) / (findable or 1)) ** 2 for x in candidates]
    return (size(sets) == 1) * (sets @ np.array(alone))
