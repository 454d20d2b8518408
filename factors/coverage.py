"""Evidence, taken together, accounts for the question and the answer."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

import dpl

from .sets import Candidates, count_members, size


@dpl.factor
def covers_question(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The share of the question's rare words that the set holds."""
    x = candidates[0]
    return _coverage(
        sets, [c.sentence.terms for c in candidates], x.question.terms, x.document.idf().__getitem__
    )


@dpl.factor
def covers_answer(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The share of the answer's rare words that the set holds; a word counts once for each part."""
    question, idf = candidates[0].question, candidates[0].document.idf()
    parts = Counter(term for part in question.stated for term in part.terms - question.terms)
    return _coverage(sets, [c.sentence.terms for c in candidates], parts, lambda t: parts[t] * idf[t])


@dpl.factor
def covers_fragments(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The share of the question's and answer's word fragments that the set holds."""
    x = candidates[0]
    held = [c.sentence.fragments for c in candidates]
    return _coverage(sets, held, x.query.fragments, x.document.idf("fragments").__getitem__)


@dpl.factor
def states_answer(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Some sentence of the set holds the answer word for word."""
    return count_members(sets, [x.holds_answer for x in candidates]) > 0


@dpl.factor
def no_idle_sentence(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Each sentence brings a word of the question or answer that no other in the set does."""
    _, holds = _holders([x.sentence.terms for x in candidates], candidates[0].query.terms)
    held_once = count_members(sets, holds) == 1  # [sets, words]
    return size((count_members(held_once, holds.T) > 0) & sets) - size(sets)


@dpl.factor
def covers_meaning(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The set's summed embedding points the same way as the question's and answer's."""
    question = candidates[0].question
    answers = [part.embedding for part in question.stated]
    wanted = question.embedding + sum(answers) / max(len(answers), 1)
    sentences = np.stack([x.sentence.embedding for x in candidates])
    squared_length = (count_members(sets, sentences @ sentences.T) * sets).sum(1)
    return count_members(sets, sentences @ wanted) / np.sqrt(squared_length * (wanted @ wanted) + 1e-9)


@dpl.factor
def covers_tokens(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Token by token, the set matches the question and answer in meaning better than most candidates do."""
    matches = np.stack([x.alignment for x in candidates])
    gains = np.maximum(matches - np.quantile(matches, 0.6, axis=0), 0)
    covered = (sets[:, :, None] * gains).max(1).sum(1)
    return 3 * covered / (covered.max() + 0.01)


def _coverage(
    sets: np.ndarray, held: list[frozenset[str]], wanted: Iterable[str], worth: Callable[[str], float]
) -> np.ndarray:
    units, holds = _holders(held, wanted)
    weights = np.array([worth(unit) for unit in units], np.float32)
    return np.minimum(count_members(sets, holds), 1) @ weights / (weights.sum() or 1)


def _holders(held: list[frozenset[str]], wanted: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The wanted units that some candidate holds, and a [candidates, units] table of which."""
    shared = [units.intersection(wanted) for units in held]
    columns = {unit: column for column, unit in enumerate(sorted(frozenset().union(*shared)))}
    holds = np.zeros((len(held), len(columns)), np.float32)
    for row, units in enumerate(shared):
        holds[row, [columns[unit] for unit in units]] = 1
    return list(columns), holds
