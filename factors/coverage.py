"""Evidence, taken together, accounts for the question and the answer."""

import numpy as np

import dpl

from .sets import Candidates, count_members, indices, size


@dpl.factor
def covers_question(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The share of the question's rare words that the set holds."""
    query = candidates[0].query
    found = query.document.matches(query.question)
    return _coverage(sets, found.holds[indices(candidates)], found.rarity * (query.focus is query))


@dpl.factor
def covers_answer(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The share of the answer's rare words that the set holds; a word counts once for each part."""
    query = candidates[0].query
    found, asked = query.document.matches(query.answer), query.question.terms if query.focus is query else ()
    parts = [term not in asked and sum(term in part.terms for part in query.stated) for term in found.units]
    return _coverage(sets, found.holds[indices(candidates)], found.rarity * parts)


@dpl.factor
def covers_fragments(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The share of the question's and answer's word fragments that the set holds."""
    found = candidates[0].document.matches(candidates[0].query.focus, "fragments")
    return _coverage(sets, found.holds[indices(candidates)], found.rarity)


@dpl.factor
def covers_phrases(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """How many of the answer's pairs of words the set holds, as when the answer was copied from it."""
    found = candidates[0].document.matches(candidates[0].query.answer, "bigrams")
    holds = found.holds[indices(candidates)]
    return _coverage(sets, holds, found.rarity) * np.log1p(holds.any(0).sum())


@dpl.factor
def covers_numbers(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The share of the question's and answer's numbers that the set holds."""
    found = candidates[0].document.matches(candidates[0].query.focus, "numbers")
    return _coverage(sets, found.holds[indices(candidates)], found.rarity)


@dpl.factor
def states_answer(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Some sentence of the set holds the answer word for word."""
    return count_members(sets, candidates[0].query.verbatim[indices(candidates)]) > 0


@dpl.factor
def no_idle_sentence(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Each sentence brings a word of the question or answer that no other in the set does."""
    holds = candidates[0].document.matches(candidates[0].query.focus).holds[indices(candidates)]
    held_once = (count_members(sets, holds) == 1).astype(np.float32)  # [sets, words]
    return np.einsum("sm,sm->s", np.minimum(held_once @ holds.T, 1), sets) - size(sets)


def _coverage(sets: np.ndarray, holds: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """Of the units that some candidate holds, in a [candidates, units] table, the share in each set."""
    findable = holds.any(0)
    if not (total := worth[findable].sum()):
        return np.zeros(len(sets))
    return np.minimum(count_members(sets, holds[:, findable]), 1) @ (worth[findable] / total).astype(
        np.float32
    )
