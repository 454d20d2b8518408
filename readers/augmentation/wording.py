"""English word forms, and edits that keep capitals and articles right."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import regex

from ..logic.compared import Span
from . import english as en

# These stand in for each character of a name, and of one of the two things compared.
NAME, CHOICE = "§", "¤"

_TOKEN = re.compile(rf"[\w{NAME}{CHOICE}]+(?:['’-][\w{NAME}{CHOICE}]+)*|[^\w\s]")
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|(?<!\w)['‘][^'‘’]*['’](?!\w)")
_CAPITALISED = regex.compile(r"(?<![\w'’])\p{Lu}(?:\.(?=\s?\p{Lu})(?<=\b\p{Lu}\.)|[\w-])*")
_TITLE_GOES_ON = regex.compile(r" (?:(?:of|the|than|and|for|in) )*\p{Lu}\p{Ll}")


class Token(NamedTuple):
    """`word` is in lower case, with a plain apostrophe."""

    word: str
    start: int
    end: int


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Rewording(NamedTuple):
    """What a rule makes of a question, before it is checked against the others and given an answer."""

    text: str
    rule: str
    reverses: bool = True


def tokens(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    matches = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(match[0].lower().replace("’", "'"), *match.span()) for match in matches]


def hide_names(text: str, titles: Iterable[Span] = (), choices: Iterable[Span] = ()) -> str:
    """The text at the same length, with names, titles and quotations blotted out, so no rule sees them."""
    spans = [*titles, *(match.span() for match in _QUOTED.finditer(text))]
    for match in _CAPITALISED.finditer(text):
        word = match[0]
        opens = re.search(r"(^|[.?!]\s)\W*$", text[: match.start()])
        in_title = _TITLE_GOES_ON.match(text, match.end()) and word.lower() not in en.OPENERS
        stressed = word in en.STRESSED or (word.isupper() and len(word) > 3 and lemmas(word.lower()))
        if not (stressed or (opens and not in_title)):
            spans.append(match.span())
    letters = list(text)
    for sign, hidden in ((NAME, spans), (CHOICE, choices)):
        for start, end in hidden:
            letters[start:end] = sign * (end - start)
    return "".join(letters)


def rewrite(text: str, edits: Iterable[Edit]) -> str:
    """Each new wording takes the capitals of the old one, and "a" or "an" before it is put right."""
    for start, end, new in sorted(edits, reverse=True):
        before, old, after = text[:start], text[start:end], text[end:]
        if not new:
            after = after.lstrip()
            after = after[:1].upper() + after[1:] if old.istitle() else after
        elif old.split()[0].isupper() and len(old) > 1:
            new = new.upper()
        elif old[0].isupper():
            new = new[0].upper() + new[1:]
        if article := re.search(r"\b(an?)(\s+)$", before, re.IGNORECASE):
            ending = ("N" if article[1] == "AN" else "n") if en.VOWEL_SOUND.match(new + after) else ""
            before = before[: article.start() + 1] + ending + article[2]
        text = before + new + after
    return text


@cache
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """The word's dictionary forms, by part of speech."""
    # lemminflect imports spaCy, which imports torch.
    from lemminflect import getAllLemmas

    return getAllLemmas(word)


@cache
def inflect(phrase: str, tag: str) -> tuple[str, ...]:
    """The spellings of a Penn Treebank form, the usual one first. A phrase inflects its first word."""
    from lemminflect import getInflection

    head, space, rest = phrase.partition(" ")
    if tag in ("JJ", "RB", "VB", "NN"):
        return (phrase,)
    if head == "far":
        forms = ("farther", "further") if tag == "JJR" else ("farthest", "furthest")
    else:
        forms = getInflection(head, tag, inflect_oov=not tag.startswith("JJ"))
    return tuple(form + space + rest for form in forms)


def verb_tags(word: str) -> set[str]:
    """The verb forms that the word can be."""
    tags = ("VB", "VBZ", "VBD", "VBN", "VBG")
    return {tag for lemma in lemmas(word).get("VERB", ()) for tag in tags if word in inflect(lemma, tag)}


def is_plural(word: str) -> bool:
    if word in en.PLURALS:
        return True
    if not lemmas(word):
        return bool(re.fullmatch(r"[a-z]{2,}[^isu']s", word))
    return word != lemmas(word).get("NOUN", (word,))[0]


def heads_plural(after: list[str]) -> bool:
    """Whether a plural noun heads what follows: "adult frogs lay", but not "water falls"."""
    if after[:2] == ["of", "the"]:
        after = after[2:]
    for position, word in enumerate(after):
        parts, rest = lemmas(word), after[position + 1 :]
        if word in en.FUNCTION_WORDS or not (word[0].isalnum() or word[0] == NAME):
            return False
        if is_plural(word):
            if not position or "VERB" not in parts or (rest and rest[0] in ("are", "were", "have")):
                return not (rest and rest[0] in ("is", "was", "has"))
            phrasal = set(rest[:1]) & en.PARTICLES
            return not phrasal and not is_mass(after[position - 1])
        if parts and not parts.keys() & {"NOUN", "ADJ"} and (position or "VERB" not in parts):
            return False
    return False


def is_mass(word: str) -> bool:
    """Whether a noun is known to need no article and have no plural."""
    return bool(en.MASS.fullmatch(word))
