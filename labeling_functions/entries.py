"""For documents made of entries that each describe their title, as in an encyclopaedia."""

import math
from collections.abc import Iterator

import dpl

from .batches import by_question


@dpl.labeling_function
def named_in_question(x: dpl.Instance) -> dpl.Vote:
    """The question names the sentence's entry."""
    return dpl.EVIDENCE if x.sentence.paragraph in x.question.subjects else dpl.ABSTAIN


@dpl.labeling_function
def named_in_answer(x: dpl.Instance) -> dpl.Vote:
    """The answer names the sentence's entry."""
    subject = x.sentence.paragraph.subject
    named = x.document.kind == "entries" and any(subject in a or a in subject for a in x.question.stated)
    return dpl.EVIDENCE if named else dpl.ABSTAIN


@dpl.labeling_function(kind="score")
def title_overlap(x: dpl.Instance) -> float | None:
    """The share of the paragraph's title that the question and answer mention."""
    title, idf = x.sentence.paragraph.title.terms, x.document.idf()
    if not title:
        return None
    return math.fsum(idf[term] for term in title & x.query.terms) / math.fsum(idf[term] for term in title)


@dpl.labeling_function(kind="score")
def early_in_entry(x: dpl.Instance) -> float | None:
    """An entry states its main facts first."""
    return -math.log1p(x.sentence.position) if x.document.kind == "entries" else None


@dpl.labeling_function(kind="score", batch=True)
def bridges_entries(instances: list[dpl.Instance]) -> list[float | None]:
    """The sentence is at one end of a mention of one entry in another, and the far end is relevant."""
    return [score for group in by_question(instances) for score in _bridge_scores(group)]


def _bridge_scores(instances: list[dpl.Instance]) -> Iterator[float | None]:
    question = instances[0].question
    if question.document.kind != "entries":
        yield from [None] * len(instances)
        return
    overlap = [x.overlap(x.query) for x in question.instances]
    relevance = [
        value / (max(overlap) or 1) + (x.sentence.paragraph in question.subjects) + x.holds_answer / 2
        for x, value in zip(question.instances, overlap, strict=True)
    ]
    scores = [0.0] * len(relevance)
    for entry in question.document.paragraphs:
        if entry in question.subjects or not entry.sentences:
            continue
        best = max(relevance[sentence.index] for sentence in entry.sentences)
        for mention in question.document.sentences:
            if mention.paragraph is not entry and entry.subject in mention:
                for end in (mention.index, entry.start):
                    scores[end] = max(scores[end], best * relevance[mention.index])
    yield from (scores[x.sentence.index] for x in instances)
