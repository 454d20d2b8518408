"""How well a document's words account for a question and its answer. Size and support are judged from it."""

from typing import NamedTuple

import numpy as np

from dpl.functions.instance import QuestionView

NEARBY = 4  # In a long text some sentence always matches by chance; one close by seldom does.


class Profile(NamedTuple):
    """NaN stands for "does not apply"."""

    second_share: float  # Of what the two best sentences cover, the share that the second adds.
    useful_sentences: float  # How many in turn each bring two or more new words.
    question_found: float  # The share of the question's words in its best two sentences.
    answer_found: float  # The share of the answer's words that are anywhere in the document.
    verbatim: float  # 1 if the document holds the answer word for word.
    answer_words: int  # Numbers apart, which may have been counted or computed.


def profile(question: QuestionView) -> Profile:
    document, terms = question.document, sorted(question.query.terms)
    holds = np.array([[term in s.terms for term in terms] for s in document.sentences], float)
    rarity = np.array([document.idf()[term] for term in terms])
    has_answer = np.array([x.holds_answer for x in question.instances])
    verbatim = answer_found = question_found = second_share = np.nan
    if question.stated:
        wanted = [term in question.answer.terms and term not in question.terms for term in terms]
        verbatim = float(
            has_answer.any() or any(a in p.title for a in question.stated for p in document.paragraphs)
        )
        answer_found = max(verbatim, holds[:, wanted].any(0).mean()) if any(wanted) else 1.0
    if question.terms:
        asked = holds[:, [term in question.terms for term in terms]]
        question_found = np.maximum(asked, asked[asked.sum(1).argmax()]).mean(1).max()
    if holds.any():
        covered = holds @ rarity
        best = int((covered * np.where(has_answer, 1.3, 1)).argmax())
        gains = holds @ (rarity * (1 - holds[best]))
        if document.kind in ("text", "sections"):
            paragraph = document.sentences[best].paragraph
            gains *= [s.paragraph is paragraph and abs(s.index - best) <= NEARBY for s in document.sentences]
        second_share = gains.max() / (covered[best] + gains.max())
    answer_words = sum(not term.isdigit() for term in question.answer.terms - question.terms)
    useful = _useful_sentences(holds, rarity)
    return Profile(second_share, useful, question_found, answer_found, verbatim, answer_words)


def _useful_sentences(holds: np.ndarray, rarity: np.ndarray) -> int:
    count, left = 0, np.ones(len(rarity))
    while True:
        new = holds[(holds @ (rarity * left)).argmax()] * left
        if new.sum() < 2 or new @ rarity < 0.05 * rarity.sum():
            return count
        count, left = count + 1, left - new
