"""Questions answered yes or no. "Is it not …?" has no clear answer, so these are never simply negated."""

import re
from collections.abc import Iterator
from itertools import pairwise

import dpl

from ..logic.compared import titles
from . import english as en
from .antonyms import polar_words
from .lexicon import Lexicon
from .negation import is_negated
from .wording import NAME, Edit, Rewording, hide_names, inflect, is_plural, lemmas, rewrite, tokens, verb_tags

_SAME = re.compile(r"\b(?P<verb>share )?the same (?P<noun>[a-z]+)(?P<rest> of [a-z]+)?\s*\??\s*$")
_BOTH = re.compile(r"\s*(?P<verb>Are|Were|Do) (?=.*\bboth\b)", re.IGNORECASE)


def reversals(document: dpl.Document, question: dpl.Question, lexicon: Lexicon) -> Iterator[Rewording]:
    text = question.text
    hidden = hide_names(text, titles(document, text))
    found = tokens(hidden)
    if is_negated(found) or {token.word for token in found} & en.OCCASIONS or re.search(r"[.?!] +\S", hidden):
        return
    if edit := _comparison(text, hidden, lexicon) or _sameness(hidden):
        yield Rewording(rewrite(text, [edit]), "antonym")
    elif denial := _denial(document, text):
        yield Rewording(denial, "negation")


def _comparison(text: str, hidden: str, lexicon: Lexicon) -> Edit | None:
    """ "Is A older than B?", of one thing and one other. If they tie, both answers are no, but few ask that.

    Any other word might leave a middle case, as an amount or a group does, so only these frames pass.
    """
    found = [token for token in tokens(hidden) if token.word not in "?."]
    # A name that is plural, as in "the Alps", is a group too.
    said = ["names" if NAME in t.word and _is_plural_name(text, t.end) else t.word for t in found]
    comparing = [polar for polar in polar_words(found, lexicon) if polar.compares]
    if len(comparing) != 1 or "than" not in said[comparing[0].last :]:
        return None
    than = said.index("than", comparing[0].last)
    subject, measured = said[: comparing[0].first], said[comparing[0].last + 1 : than]
    verbs = [word for word in subject if word in en.BE | en.DO]
    if len(verbs) != 1 or len(measured) > 1 or not _is_one_thing(said[than + 1 :]):
        return None
    subject.remove(verbs[0])
    has_verb = bool(subject) and ("VB" if verbs[0] in en.DO else "VBN") in verb_tags(subject[-1])
    plain = (verbs[0] in en.BE and _is_one_thing(subject)) or (has_verb and _is_one_thing(subject[:-1]))
    return comparing[0].edit if plain and not set(subject) & en.AMOUNTS else None


def _is_plural_name(text: str, end: int) -> bool:
    return bool(re.search(r"\b[Tt]he (\w+ )*?[A-Z]\w*[^isu]s$", text[:end].rpartition(" than ")[2]))


def _is_one_thing(said: list[str]) -> bool:
    """A name, a pronoun, or a singular noun with what describes it."""
    if not said or said in (["he"], ["she"], ["it"], ["him"], ["her"]):
        return bool(said)
    owned = said[0] in {"the", "this", "that"} | en.POSSESSIVES or said[0].endswith("'s")
    rest = said[owned:]
    if rest and NAME in rest[0] and NAME in rest[-1]:
        return all(NAME in word or word in ("of", "the") for word in rest)
    doubtful = en.FUNCTION_WORDS | en.AMOUNTS | en.GROUPS | {"other"}
    if not rest or set(rest) & doubtful or any(is_plural(word) or not word.isalpha() for word in rest):
        return False
    return len(rest) <= (3 if owned else 1) and "NOUN" in lemmas(rest[-1])


def _sameness(hidden: str) -> Edit | None:
    """ "Are A and B from the same country?" becomes "… from different countries?" """
    match = _SAME.search(hidden)
    if not match or " and " not in hidden or re.search(r"\b(both|all)\b|,", hidden, re.IGNORECASE):
        return None
    # Two who played in the same band may have played in different ones too.
    linking = hidden[: match.start()].rpartition(" and ")[2].split()[1:]
    if any(NAME not in word and word not in en.SINGLE_VALUED | {"the"} for word in linking):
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
        if second not in en.FUNCTION_WORDS or second not in ("of", "in", "from", "for"):
            return None
    verb = opening["verb"].lower()
    return f"Is it false that {subject}{'' if verb == 'do' else f' {verb}'}{rest}"
