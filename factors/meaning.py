"""Evidence, taken together, matches the question and answer in meaning."""

import numpy as np

import dpl

from .sets import Candidates, count_members


@dpl.factor
def covers_meaning(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The set's summed embedding points the same way as the question's and answer's."""
    query = candidates[0].query
    answers = [part.embedding for part in query.stated]
    wanted = query.question.embedding + sum(answers) / max(len(answers), 1)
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
