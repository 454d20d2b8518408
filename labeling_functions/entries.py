"""For documents made of entries that each describe their title, as in an encyclopaedia."""

import numpy as np

import dpl

from .overlap import score, vote


@vote
def named_in_question(query: dpl.Query) -> np.ndarray:
    """The question names the sentence's entry."""
    return _by_paragraph(
        query, [paragraph in query.question.subjects for paragraph in query.document.paragraphs]
    )


@vote
def named_in_answer(query: dpl.Query) -> np.ndarray:
    """The answer names the sentence's entry."""
    stated = query.stated if query.document.kind == "entries" else ()
    named = [any(p.subject in a or a in p.subject for a in stated) for p in query.document.paragraphs]
    return _by_paragraph(query, named)


@score
def title_overlap(query: dpl.Query) -> np.ndarray:
    """The share of the paragraph's title that the question and answer mention."""
    titles = [paragraph.title.terms for paragraph in query.document.paragraphs]
    return _by_paragraph(
        query, [len(title & query.terms) / len(title) if title else np.nan for title in titles]
    )


@score
def early_in_entry(query: dpl.Query) -> np.ndarray:
    """An entry states its main facts first."""
    return -np.log1p(query.document.layout.position) * (query.document.kind == "entries")


@score
def bridges_entries(query: dpl.Query) -> np.ndarray:
    """The sentence is at one end of a mention of one entry in another, and the far end is relevant."""
    document, subjects = query.document, query.question.subjects
    scores = np.zeros(len(document.sentences))
    if document.kind != "entries":
        return scores
    overlap = document.matches(query).overlap
    relevance = overlap / (overlap.max() or 1) + named_in_question.function(query) + query.verbatim / 2
    for entry in document.paragraphs:
        if (
            entry.sentences
            and entry not in subjects
            and (mentions := document.mentions[:, entry.index]).any()
        ):
            strength = relevance[entry.start : entry.start + len(entry.sentences)].max() * relevance[mentions]
            scores[mentions] = np.maximum(scores[mentions], strength)
            scores[entry.start] = max(scores[entry.start], strength.max())
    return scores


def _by_paragraph(query: dpl.Query, values: list[bool] | list[float]) -> np.ndarray:
    return np.array(values, float)[query.document.layout.paragraph]
