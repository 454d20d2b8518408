"""Antonyms from ConceptNet for the frequent words that the built-in pairs do not cover."""

from collections import Counter
from typing import NamedTuple

import dpl

from ..logic.compared import titles
from ..logic.links import is_original
from ..logic.what_ifs import what_if
from . import english as en
from .growing import antonyms
from .lexicon import Pairs
from .wording import hide_names, inflect, lemmas, tokens

_LIGHT = {"be", "being", "become", "occur", "happen", "one", "used"}
_NOT_POLAR = (
    en.FUNCTION_WORDS | _LIGHT | {"more", "less", "most", "least", "few", "first", "last", "same", "other"}
)


class Suggestion(NamedTuple):
    word: str
    questions: int
    antonyms: tuple[str, ...]


def suggest_pairs(corpus: dpl.Corpus, *, pairs: Pairs = (), limit: int = 30) -> list[Suggestion]:
    """By frequency, with adjectives that compare first. ConceptNet is noisy: read them before use."""
    dpl.conceptnet.require()
    covered, counts = antonyms(pairs), Counter[tuple[str, str]]()
    for document, question in corpus.questions():
        if is_original(question):
            match = what_if(question.text)
            text = " , ".join(match.groups()) if match else question.text
            found = tokens(hide_names(text, titles(document, text)))
            said = {t.word for t in found if (t.word,) not in covered.forms} - _NOT_POLAR
            counts.update({entry for word in said if (entry := _polar_lemma(word))})
    ranked = sorted(counts, key=lambda entry: (not _is_gradable(*entry), -counts[entry], entry))[: 20 * limit]
    frequency = {lemma: count for (lemma, _), count in counts.items()}
    models = dpl.Instance.from_text("", "").models
    suggestions = []
    for (word, part), related in zip(ranked, models.related([w for w, _ in ranked], "antonym"), strict=True):
        alike = [other for other in related if other in lemmas(other).get(part, ()) and other != word]
        alike.sort(key=lambda other: (not _is_gradable(other, part), -frequency.get(other, 0), other))
        if alike:
            suggestions.append(Suggestion(word, counts[word, part], tuple(alike[:4])))
    return suggestions[:limit]


def _is_gradable(word: str, part: str) -> bool:
    return part == "ADJ" and bool(inflect(word, "JJR"))


def _polar_lemma(word: str) -> tuple[str, str] | None:
    parts = lemmas(word)
    part = "ADJ" if "ADJ" in parts else "VERB" if "VERB" in parts and "NOUN" not in parts else None
    return (parts[part][0], part) if part and parts[part][0] not in _NOT_POLAR else None
