"""What a sentence is like, whatever it shares with the question."""

import re

import numpy as np

import dpl

from .overlap import score, vote

_ASKS_TIME = re.compile(
    r"\b(?:when|years?|date|born|died|older|younger|earlier|later|first)\b", re.IGNORECASE
)
_ASKS_NUMBER = re.compile(r"\bhow (?:many|much|long|old|far|often|big|large|tall)\b", re.IGNORECASE)
_YEAR = re.compile(r"(?:1\d|20)\d\d")
_FINDING = re.compile(
    r"\b(?:(?:we|results?|findings?|data|stud(?:y|ies)|analys[ie]s)(?: \w+){0,2} "
    r"(?:show|f[io]u?nd|demonstrat|suggest|indicat|reveal|report|conclud|identif|observ)"
    r"|conclusions?\b|thus\b|therefore\b|significantly\b)",
    re.IGNORECASE,
)


@score
def short_sentence(query: dpl.Query) -> np.ndarray:
    """A long sentence shares words by chance, so at equal overlap the shorter is likelier."""
    return -np.log(np.maximum(query.document.layout.words, 6))


@vote
def scrap(query: dpl.Query) -> np.ndarray:
    """A heading, a caption or a line of a menu states nothing."""
    place = query.document.layout
    return -1 * ((place.words < 7) & ~np.isin(place.ending, tuple(".!;:。")) & (place.lead_in < 0))


@vote
def opens_text(query: dpl.Query) -> np.ndarray:
    """A text's first sentence introduces what the rest refers to."""
    return (np.arange(len(query.document.sentences)) == 0) * int(query.document.kind == "text")


@dpl.labeling_function(per_query=True, languages=["en"])
def opens_with_pronoun(query: dpl.Query) -> np.ndarray:
    """A pronoun stands where a name would have matched, so shared words undersell the sentence."""
    return query.document.layout.opens_with_pronoun * 1


@dpl.labeling_function(per_query=True, languages=["en"])
def states_finding(query: dpl.Query) -> np.ndarray:
    """The sentence reports a result or draws a conclusion, where others give background."""
    return query.document.once(_findings)


@dpl.labeling_function(per_query=True, languages=["en"])
def gives_asked_figure(query: dpl.Query) -> np.ndarray:
    """The question is about a time or an amount, and the sentence gives one that the question does not."""
    asked, sentences = query.question, query.document.sentences
    if _ASKS_NUMBER.search(asked.text):
        return np.array([bool(s.numbers - asked.numbers) for s in sentences], int)
    if _ASKS_TIME.search(asked.text):
        return np.array([any(map(_YEAR.fullmatch, s.numbers - asked.numbers)) for s in sentences], int)
    return np.zeros(len(sentences))


def _findings(document: dpl.DocumentView) -> np.ndarray:
    return np.array([bool(_FINDING.search(sentence.text)) for sentence in document.sentences], int)
