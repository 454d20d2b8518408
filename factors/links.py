"""How the sentences of a set lead to one another."""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np

import dpl

from .sets import (
    Candidates,
    count_members,
    distances,
    indices,
    mean_over_links,
    same_paragraph,
    sum_over_pairs,
)


@dpl.factor
def shared_rare_word(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Sentences of different paragraphs share a rare word that the question lacks."""
    if candidates[0].document.kind not in ("entries", "passages"):
        return np.zeros(len(sets))
    return mean_over_links(sets, _rarest_shared(candidates) * ~same_paragraph(candidates))


@dpl.factor
def hangs_together(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """In one text, the sentences share rare words that the question lacks, as the steps of an argument do."""
    if candidates[0].document.kind in ("entries", "passages"):
        return np.zeros(len(sets))
    return mean_over_links(sets, _rarest_shared(candidates))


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


@dpl.factor
def completes_chains(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """A named entry leads on to another, which has a word of the question that the first lacks."""
    question, chains = candidates[0].question, np.zeros(len(sets))
    if not question.subjects:
        return chains
    found = question.document.matches(question)
    in_titles = frozenset().union(*(subject.subject.terms for subject in question.subjects))
    holds = found.holds[indices(candidates)] * [term not in in_titles for term in found.units]
    unnamed = [x.sentence.paragraph not in question.subjects for x in candidates]
    steps = _mentions(candidates) & unnamed & ((1 - holds) @ holds.T > 0)
    for subject in question.subjects:
        starts = np.array([x.sentence.paragraph is subject for x in candidates])
        chains += sum_over_pairs(sets, steps & starts[:, None]) > 0
    return chains


@dpl.factor
def parallel_chains(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Two named entries each lead on, as when the directors of two films are compared."""
    return (
        completes_chains(candidates, sets) > 1
        if len(candidates[0].question.subjects) > 1
        else np.zeros(len(sets))
    )


def _rarest_shared(candidates: Candidates) -> np.ndarray:
    """For candidates i < j, the rarity of the rarest word that they share and the question lacks, up to 1."""
    document, asked = candidates[0].document, candidates[0].question.terms
    idf, rarest = document.idf(), np.zeros((len(candidates), len(candidates)))
    holders: dict[str, list[int]] = defaultdict(list)
    for m, x in enumerate(candidates):
        for term in x.sentence.terms - asked:
            holders[term].append(m)
    for term in sorted((term for term, found in holders.items() if len(found) > 1), key=idf.__getitem__):
        for i, j in combinations(holders[term], 2):
            rarest[i, j] = idf[term]
    return rarest / math.log(len(document.sentences) + 1)


def _mentions(candidates: Candidates) -> np.ndarray:
    """Whether candidate i names the entry of candidate j."""
    entries = [x.sentence.paragraph.index for x in candidates]
    return candidates[0].document.mentions[indices(candidates)][:, entries]


def _subjects_used(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    if not (subjects := candidates[0].question.subjects):
        return np.zeros(len(sets))
    within = [[x.sentence.paragraph is subject for subject in subjects] for x in candidates]
    return (count_members(sets, within) > 0).sum(1)
