"""A sentence that shares few words itself may stand beside, under or close in subject to one that does."""

import numpy as np

import dpl

from .overlap import score

_BEST_MATCHES = _FOLLOWING = 3


@score
def neighbour_overlap(query: dpl.Query) -> np.ndarray:
    """The sentence before or after shares rare words with the question and answer."""
    overlap, place = query.document.matches(query).overlap, query.document.layout
    return np.maximum(place.of_previous(overlap), place.of_next(overlap))


@score
def list_overlap(query: dpl.Query) -> np.ndarray:
    """The sentence introduces a list that matches the question and answer, or is an item of one."""
    overlap, lead_in = query.document.matches(query).overlap, query.document.layout.lead_in
    items = np.flatnonzero(lead_in >= 0)
    scores = np.zeros(len(overlap))
    np.maximum.at(scores, lead_in[items], overlap[items])
    return scores


@score
def like_best_matches(query: dpl.Query) -> np.ndarray:
    """The sentence shares other rare words with the best matches, as a paraphrase or a next step does."""
    document = query.document
    overlap, scores = document.matches(query).overlap, np.zeros(len(document.sentences))
    for best in np.argsort(-overlap, kind="stable")[:_BEST_MATCHES].tolist():
        found = document.matches(document.sentences[best])
        new = found.rarity * [term not in query.terms for term in found.units]
        shared = found.holds @ new
        shared[best] = 0
        scores += overlap[best] * shared / np.sqrt(new.sum() + 1)
    return scores / np.sqrt(query.document.layout.terms + 2)


@score
def follows_earlier_statement(query: dpl.Query) -> np.ndarray:
    """An answer tends to keep its source's order, so the sentence may follow the last statement's match."""
    scores = np.zeros(len(query.document.sentences))
    if query.earlier is not None:
        before = query.document.matches(query.earlier.answer).overlap
        for steps in range(1, _FOLLOWING + 1):
            before = query.document.layout.of_previous(before)
            scores = np.maximum(scores, before / steps)
    return scores
