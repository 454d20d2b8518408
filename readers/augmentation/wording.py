"""English word forms, and edits that keep capitals and articles right."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import regex

from ..compared import Span

# These stand in for each character of a name, and of one of the two things compared.
NAME, CHOICE = "§", "¤"

DETERMINERS = {"the", "a", "an", "this", "that", "these", "those", "some", "any", "each", "every", "all"}
POSSESSIVES = {"my", "your", "his", "her", "its", "our", "their"}
PRONOUNS = {"i", "you", "he", "she", "it", "we", "they", "there"}
PREPOSITIONS = set(
    """about above across after against along among around at before behind below between by down during for
    from in inside into near of off on onto out outside over per than through to toward towards under up upon
    with within without""".split()  # noqa: SIM905
)
BE = {"is", "are", "was", "were"}
MODALS = {"will", "would", "can", "could", "should"}
HAVE = {"has", "have", "had"}
DO = {"do", "does", "did"}
AUXILIARIES = BE | MODALS | HAVE | DO
FUNCTION_WORDS = (
    DETERMINERS
    | POSSESSIVES
    | PRONOUNS
    | PREPOSITIONS
    | AUXILIARIES
    | {"and", "or", "but", "when", "if", "as"}
)

_TOKEN = re.compile(rf"[\w{NAME}{CHOICE}]+(?:['’-][\w{NAME}{CHOICE}]+)*|[^\w\s]")
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|(?<!\w)['‘][^'‘’]*['’](?!\w)")
_CAPITALISED = regex.compile(r"(?<![\w'’])\p{Lu}(?:\.(?=\s?\p{Lu})(?<=\b\p{Lu}\.)|[\w-])*")
_TITLE_GOES_ON = regex.compile(r" (?:(?:of|the|than|and|for|in) )*\p{Lu}\p{Ll}")
_OPENERS = FUNCTION_WORDS | {"which", "who", "what", "where", "so", "because", "since", "therefore"}
_STRESSED = {"MORE", "LESS", "FEWER", "MOST", "LEAST", "NOT", "NO"}
_MASS = re.compile(
    r"water|rain(fall)?|snow|ice|air|heat|light|sun(light|shine)?|energy|magma|lava|rock|soil|sand|sediment"
    r"|pollen|vapou?r|gas|oil|oxygen|dioxide|blood|food|waste|steam|wind|pressure|time|ash|urine|electricity"
    r"|moisture|growth|activity|movement|nectar|coal|fuel|power|\w+[ts]ion"
)
_VOWEL_SOUND = re.compile(r"(?!eu|uni[^mn]|us[eu]|one\b)[aeiou]|hour|hon[eo]|heir", re.IGNORECASE)


class Token(NamedTuple):
    """`word` is in lower case, with a plain apostrophe."""

    word: str
    start: int
    end: int


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def tokens(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    matches = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(match[0].lower().replace("’", "'"), *match.span()) for match in matches]


def hide_names(text: str, titles: Iterable[Span] = (), choices: Iterable[Span] = ()) -> str:
    """The text at the same length, with names, titles and quotations blotted out, so no rule sees them."""
    spans = [*titles, *(match.span() for match in _QUOTED.finditer(text))]
    for match in _CAPITALISED.finditer(text):
        word = match[0]
        opens = re.search(r"(^|[.?!]\s)\W*$", text[: match.start()])
        in_title = _TITLE_GOES_ON.match(text, match.end()) and word.lower() not in _OPENERS
        stressed = word in _STRESSED or (word.isupper() and len(word) > 3 and lemmas(word.lower()))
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
            ending = ("N" if article[1] == "AN" else "n") if _VOWEL_SOUND.match(new + after) else ""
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
    if word in ("people", "species", "fish", "sheep", "deer", "series", "cattle", "bacteria", "larvae"):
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
        if word in FUNCTION_WORDS or not (word[0].isalnum() or word[0] == NAME):
            return False
        if is_plural(word):
            if not position or "VERB" not in parts or (rest and rest[0] in ("are", "were", "have")):
                return not (rest and rest[0] in ("is", "was", "has"))
            phrasal = rest[:1] in (["up"], ["down"], ["out"], ["off"])
            return not phrasal and not is_mass(after[position - 1])
        if parts and not parts.keys() & {"NOUN", "ADJ"} and (position or "VERB" not in parts):
            return False
    return False


def is_mass(word: str) -> bool:
    """Whether a noun is known to need no article and have no plural."""
    return bool(_MASS.fullmatch(word))
