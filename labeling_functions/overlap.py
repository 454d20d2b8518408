"""Words that a sentence shares with the question and its answer."""

import re

import numpy as np

import dpl

score = dpl.labeling_function(kind="score", per_query=True)
vote = dpl.labeling_function(per_query=True)

_ABBREVIATION = re.compile(r"\b([A-Z]{2,6})s?\b")
_LEFT_OUT_OF_INITIALS = frozenset({"of", "and", "the", "for", "in", "on", "to"})


@score
def word_overlap(query: dpl.Query) -> np.ndarray:
    """Rare words shared with the question and answer."""
    return query.document.matches(query.focus, "stems").overlap


@score
def question_overlap(query: dpl.Query) -> np.ndarray:
    """Rare content words shared with the question."""
    return query.document.matches(query.question).overlap


@score
def fragment_overlap(query: dpl.Query) -> np.ndarray:
    """Parts of words shared with the question and answer, which survive typos and compounds."""
    overlap = query.document.matches(query, "fragments").overlap
    return overlap / (query.document.layout.fragments + 10) ** 0.3


@score
def question_phrases(query: dpl.Query) -> np.ndarray:
    """Pairs of words shared with the question."""
    return query.document.matches(query.question, "bigrams").overlap


@score
def answer_phrases(query: dpl.Query) -> np.ndarray:
    """Pairs of words shared with the answer."""
    return query.document.matches(query.answer, "bigrams").overlap


@score
def answer_part_overlap(query: dpl.Query) -> np.ndarray:
    """How much of one part of the answer the sentence holds."""
    best = np.zeros(len(query.document.sentences))
    for part in query.stated:
        if part.terms:
            found = query.document.matches(part)
            best = np.maximum(best, found.overlap / found.rarity.sum())
    return best


@vote
def holds_answer(query: dpl.Query) -> np.ndarray:
    """The sentence holds the answer word for word."""
    return query.verbatim * 1


@score
def sole_holder(query: dpl.Query) -> np.ndarray:
    """The sentence holds words of the question and answer that the best match lacks, and few others have."""
    found = query.document.matches(query.focus)
    gains = found.holds @ (found.rarity * (1 - found.holds[found.overlap.argmax()]))
    gains[found.overlap.argmax()] = gains.max()
    return gains


@score
def number_overlap(query: dpl.Query) -> np.ndarray:
    """Numbers shared with the question and answer."""
    return query.document.matches(query.focus, "numbers").overlap


@vote
def abbreviation_match(query: dpl.Query) -> np.ndarray:
    """The sentence abbreviates words of the question or answer, or spells out their abbreviation."""
    own, initials = abbreviations(query.text), _initials(query.words)
    votes = np.zeros(len(query.document.sentences))
    for index, short in query.document.once(_abbreviations_by_sentence):
        votes[index] = any(len(s) > 2 and s not in own and s in initials for s in short)
    if long_enough := [s for s in own if len(s) > 2]:
        for index, letters in enumerate(query.document.once(_initials_by_sentence)):
            votes[index] = votes[index] or any(s in letters for s in long_enough)
    return votes


@score
def paragraph_overlap(query: dpl.Query) -> np.ndarray:
    """Rare words that the sentence's paragraph shares with the question and answer."""
    paragraphs, found = query.document.paragraphs, query.document.matches(query)
    if len(paragraphs) == 1:
        return np.zeros(len(found.holds))
    held = np.array([[term in paragraph.terms for term in found.units] for paragraph in paragraphs])
    return (held @ found.rarity)[query.document.layout.paragraph]


def abbreviations(text: str) -> set[str]:
    return {short.lower() for short in _ABBREVIATION.findall(text)}


def _initials(words: tuple[str, ...]) -> str:
    return "".join([word[0] for word in words if word not in _LEFT_OUT_OF_INITIALS])


def _abbreviations_by_sentence(document: dpl.DocumentView) -> list[tuple[int, set[str]]]:
    return [(s.index, found) for s in document.sentences if (found := abbreviations(s.text))]


def _initials_by_sentence(document: dpl.DocumentView) -> list[str]:
    return [_initials(sentence.words) for sentence in document.sentences]
