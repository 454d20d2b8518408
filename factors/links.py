"""How the sentences of a set lead to one another."""

import math

import numpy as np

import dpl

from .sets import Candidates, count_members, distances, mean_over_links, same_paragraph, sum_over_pairs


@dpl.factor
def shared_rare_word(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Sentences of different paragraphs share a rare word that the question lacks."""
    document, question = candidates[0].document, candidates[0].question
    if document.kind not in ("entries", "passages"):
        return np.zeros(len(sets))
    idf, new = document.idf(), [x.sentence.terms - question.terms for x in candidates]
    rarest = np.zeros((len(new), len(new)))
    for i, j in zip(*np.triu(~same_paragraph(candidates)).nonzero(), strict=True):
        rarest[i, j] = max(map(idf.__getitem__, new[i] & new[j]), default=0)
    return mean_over_links(sets, rarest / math.log(len(document.sentences) + 1))


@dpl.factor
def title_link(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """One sentence names the entry of another, which the question does not name."""
    if candidates[0].document.kind != "entries":
        return np.zeros(len(sets))
    unnamed = [x.sentence.paragraph not in x.question.subjects for x in candidates]
    return sum_over_pairs(sets, _mentions(candidates) & unnamed) > 0


@dpl.factor
def covers_subjects(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The share of the entries named in the question that the set draws on."""
    return _subjects_used(candidates, sets) / max(len(candidates[0].question.subjects), 1)


@dpl.factor
def compares_subjects(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """The question names two entries, and the set draws on both."""
    return _subjects_used(candidates, sets) >= 2


@dpl.factor
def few_entries(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Beyond two entries, each further one needs to be named by the question or by other evidence."""
    if candidates[0].document.kind != "entries":
        return np.zeros(len(sets))
    members = same_paragraph(candidates)
    named = (count_members(sets, _mentions(candidates)) > 0) | [
        x.sentence.paragraph in x.question.subjects for x in candidates
    ]
    share = sets / np.maximum(count_members(sets, members), 1)  # Sums to 1 over each entry used.
    return -np.maximum(share.sum(1) - 2, 0) * np.where((sets & ~named).any(1), 1, 0.5)


@dpl.factor
def entry_introduced(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """A later sentence of an entry comes with the first, which says what it is about."""
    if candidates[0].document.kind != "entries":
        return np.zeros(len(sets))
    opens = np.array([x.sentence.position == 0 for x in candidates])
    return sum_over_pairs(sets, (distances(candidates) > 0) & opens[:, None])


def _mentions(candidates: Candidates) -> np.ndarray:
    """Whether candidate i names the entry of candidate j."""
    named = [[to.sentence.paragraph.subject in x.sentence for to in candidates] for x in candidates]
    return np.array(named) & ~same_paragraph(candidates)


def _subjects_used(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    if not (subjects := candidates[0].question.subjects):
        return np.zeros(len(sets))
    within = [[x.sentence.paragraph is subject for subject in subjects] for x in candidates]
    return (count_members(sets, within) > 0).sum(1)
