"""What can be seen of a query and its document. Built-in weights and sizes depend on these alone."""

import math

import numpy as np

from dpl.functions.document_view import DocumentView, ParagraphView
from dpl.functions.instance import Query

_STEPS = 4


def traits(query: Query) -> dict[str, float]:
    question, document = query.question, query.document
    found = document.matches(query.focus)
    total = float(found.rarity.sum()) or 1.0
    gains, left = [], found.rarity.copy()
    for _ in range(_STEPS):
        covered = found.holds @ left
        best = covered.argmax()
        gains.append(float(covered[best]))
        left *= 1 - found.holds[best]
    findable = sum(gains) or 1.0
    asked, answer = document.matches(question), document.matches(query.answer)
    beside = asked.overlap[query.verbatim].max(initial=0) / (asked.overlap.max() or 1)
    return {
        **document.once(_of_document),
        "question_words": math.log1p(len(question.terms)),
        "answer_words": math.log1p(len(query.answer.terms) / max(len(query.stated), 1)),
        "parts": math.log(max(len(query.stated), 1)),
        "no_statement": float(not query.stated),
        "among_statements": float(len(question.queries) > 1),
        "has_options": float(bool(question.options)),
        "verbatim": float(query.verbatim.any()),
        "verbatim_beside_question": float(beside),
        "answer_in_one": float(answer.overlap.max() / (answer.rarity.sum() or 1)),
        "question_in_one": float(asked.overlap.max() / (asked.rarity.sum() or 1)),
        "found": sum(gains) / total,
        "second_gain": gains[1] / findable,
        "later_gains": sum(gains[2:]) / findable,
        "second_words": math.log1p(gains[1] / math.log(len(document.sentences) + 1)),
        "matching": float((found.overlap > 0.4 * found.overlap.max()).mean()),
        "is_question": float("?" in question.text),
        "subjects": min(len(question.subjects), 2),
        "two_chains": float(sum(_leads_on(query, subject) for subject in question.subjects) > 1),
    }


def _leads_on(query: Query, subject: ParagraphView) -> bool:
    """Whether a named entry mentions another that has a word of the question which it lacks itself."""
    document, question = query.document, query.question
    lacking = question.terms.difference(subject.terms, *(other.subject.terms for other in question.subjects))
    mentioned = document.mentions[subject.start : subject.start + len(subject.sentences)].any(0)
    entries = (document.paragraphs[index] for index in np.flatnonzero(mentioned).tolist())
    return any(entry not in question.subjects and not lacking.isdisjoint(entry.terms) for entry in entries)


def _of_document(document: DocumentView) -> dict[str, float]:
    sentences = document.sentences
    words = np.array([len(sentence.words) for sentence in sentences])
    return {
        "sentences": math.log(min(len(sentences), 200)),
        "sentence_words": math.log1p(words @ words / (words.sum() + 1)),
        "entries": float(document.kind == "entries"),
        "paragraphs": float(document.kind != "text"),
    }
