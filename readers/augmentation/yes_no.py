"""Questions answered yes or no. "Is it not …?" has no clear answer, so these are never simply negated."""

import re
from collections.abc import Iterator
from itertools import pairwise

import dpl

from ..compared import titles
from ..links import SYMMETRIC
from .antonyms import polar_words
from .derivation import Derivation
from .lexicon import Lexicon
from .negation import is_negated
from .wording import FUNCTION_WORDS, Edit, hide_names, inflect, is_plural, lemmas, rewrite, tokens

_SAME = re.compile(r"\b(?P<verb>share )?the same (?P<noun>[a-z]+)(?P<rest> of [a-z]+)?\s*\??\s*$")
_BOTH = re.compile(r"\s*(?P<verb>Are|Were|Do) (?=.*\bboth\b)", re.IGNORECASE)
_QUANTIFIERS = {"both", "either", "all", "any", "every", "each", "some", "ever", "always", "and", "or", "if"}


def reversals(document: dpl.Document, question: dpl.Question, lexicon: Lexicon) -> Iterator[Derivation]:
    text = question.text
    hidden = hide_names(text, titles(document, text))
    if is_negated(tokens(hidden)) or re.search(r"[.?!] +\S", hidden):
        return
    if edit := _comparison(hidden, lexicon) or _sameness(hidden):
        yield Derivation(rewrite(text, [edit]), SYMMETRIC, (question,), "antonym")
    elif denial := _denial(document, text):
        yield Derivation(denial, SYMMETRIC, (question,), "negation")


def _comparison(hidden: str, lexicon: Lexicon) -> Edit | None:
    """ "Is A older than B?" If they tie, both answers are no, but nobody asks this of equals."""
    found = tokens(hidden)
    said = [token.word for token in found]
    comparing = [polar for polar in polar_words(found, lexicon) if polar.compares]
    if len(comparing) != 1 or "than" not in said[comparing[0].last :] or _QUANTIFIERS & set(said):
        return None
    return None if any(word.isdigit() for word in said) else comparing[0].edit


def _sameness(hidden: str) -> Edit | None:
    """ "Are A and B from the same country?" becomes "… from different countries?" """
    match = _SAME.search(hidden)
    if not match or " and " not in hidden or re.search(r"\b(both|all)\b", hidden, re.IGNORECASE):
        return None
    noun = match["noun"]
    if "NOUN" not in lemmas(noun) or is_plural(noun):
        return None
    plural = inflect(noun, "NNS")[0]
    return Edit(match.start(), match.end("noun"), f"{'have ' if match['verb'] else ''}different {plural}")


def _denial(document: dpl.Document, text: str) -> str | None:
    """ "Are A and B both poets?" becomes "Is it false that A and B are both poets?" """
    opening = _BOTH.match(text)
    ends = [b[1] for a, b in pairwise(titles(document, text)) if text[a[1] : b[0]] in (" and ", " and the ")]
    if not opening or not ends:
        return None
    subject, rest = text[opening.end() : ends[0]], text[ends[0] :]
    following = tokens(rest)[:1]
    if not rest.startswith(" ") or "," in subject or not following or not following[0].word.isalpha():
        return None
    if not re.search(r"\bboth\b", f"{subject} {following[0].word}"):
        return None
    # In "both A and B films released in 1990", the subject goes on after the second name.
    if following[0].word != "both" and re.match(r" [a-z]+s [a-z]+", rest):
        second = tokens(rest)[1].word
        if second not in FUNCTION_WORDS or second not in ("of", "in", "from", "for"):
            return None
    verb = opening["verb"].lower()
    return f"Is it false that {subject}{'' if verb == 'do' else f' {verb}'}{rest}"
