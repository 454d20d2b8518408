"""Find the polar words of a clause, and the antonym that fits each where it stands."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .lexicon import Found, Lexicon
from .wording import (
    AUXILIARIES,
    BE,
    CHOICE,
    DETERMINERS,
    FUNCTION_WORDS,
    HAVE,
    NAME,
    POSSESSIVES,
    PREPOSITIONS,
    Edit,
    Token,
    heads_plural,
    is_plural,
    lemmas,
    verb_tags,
)

_DEGREES = {
    "more": "less",
    "less": "more",
    "fewer": "more",
    "most": "least",
    "least": "most",
    "fewest": "most",
}
_ORDER = {"first": "last", "last": "first", "second": "first", "sooner": "later", "soonest": "latest"}
_COMPASS = {"north": "south", "south": "north", "east": "west", "west": "east"}
_FAR = ("farther", "further", "farthest", "furthest")
_EXTENTS = re.compile(r"distance|time|amount|period|length|duration|career|life|run|path|way|trip|name|day")
# These look polar, but their antonyms are not their opposites.
_SET_PHRASES = re.compile(
    r"\b(at (least|most|first|last|best)|(no|any) (longer|more|less)|once more|more or less|most of"
    r"|(best|better|lesser) (known|selling)|(more|less|fewer) than (\d+|one|two|three|a|half)"
    r"|(older|younger|elder|big|little) (brother|sister|sibling)s?|high school|as (long|soon|far) as"
    r"|(most|more|less|least) likely(?! to)|later on|(year|month|week|day|hour)s? (old|later|earlier))\b"
)


class Polar(NamedTuple):
    """Tokens `first` to `last` give a direction. With no `edit`, no wording reverses it safely."""

    first: int
    last: int
    compares: bool
    edit: Edit | None


def polar_words(tokens: Sequence[Token], lexicon: Lexicon) -> list[Polar]:
    words = [token.word for token in tokens]
    listed = {found.first: found for found in lexicon.find(tokens)}
    fixed, polars, index = _in_set_phrases(words), [], 0
    while index < len(words):
        found = None if index in fixed else _polar(words, index, listed.get(index))
        if found:
            last, compares, new = found
            edit = Edit(tokens[index].start, tokens[last].end, new) if new else None
            # In "less warm", "warm" gives no second direction.
            if words[index] in _DEGREES and (graded := listed.get(index + 1)):
                last = graded.last if graded.replacements.keys() & {"JJ", "RB"} else last
            polars.append(Polar(index, last, compares, edit))
            index = last
        index += 1
    return polars


def _polar(words: list[str], index: int, listed: Found | None) -> tuple[int, bool, str | None] | None:
    word, before, after = words[index], words[:index], words[index + 1 :]
    following = after[0] if after else ""
    if word in _DEGREES:
        return index, True, _degree(word, before, after)
    if word in _ORDER:
        adverb = not following[:1].isalnum() or following in ("to", "between", "out", "among")
        return (index, True, _ORDER[word]) if adverb and NAME not in following else None
    if word in _FAR and following in _COMPASS:
        return index + 1, True, f"{word} {_COMPASS[following]}"
    if listed:
        return _listed(listed, words)
    if word == "lesser":
        return index, True, "greater"
    if base := "far" if word in _FAR else _base(word):
        noun = "NOUN" in lemmas(word) and set(before[-1:]) & DETERMINERS and not _is_noun(following)
        return None if noun else (index, True, _lessened(word, base, before, following))
    return None


def _base(word: str) -> str | None:
    """The adjective whose comparative or superlative this is."""
    bases = [base for part in ("ADJ", "ADV") for base in lemmas(word).get(part, ()) if base != word]
    return bases[0] if bases and word.endswith(("er", "est")) else None


def _degree(word: str, before: list[str], after: list[str]) -> str | None:
    if after and _base(after[0]):
        return None  # "more faster"
    if word == "least" and after[:1] in (["amount"], ["number"], ["distance"]):
        return "greatest"
    if word not in ("more", "most"):
        return _DEGREES[word]
    if before[-1:] in (["many"], ["few"], ["some"], ["one"], ["two"]):
        return None
    if word == "most" and before[-1:] != ["the"] and heads_plural(after) and not set(before[-1:]) & HAVE:
        return None  # "most frogs"
    graded = before[-1:] in (["a"], ["an"]) or (set(before[-1:]) & BE and "there" not in before)
    return {"more": "fewer", "most": "fewest"}[word] if heads_plural(after) and not graded else _DEGREES[word]


def _listed(found: Found, words: list[str]) -> tuple[int, bool, str | None] | None:
    forms, word = found.replacements, words[found.first]
    before, after = words[: found.first], words[found.last + 1 :]
    previous, following = before[-1] if before else "", after[0] if after else ""
    if new := forms.get("JJR") or forms.get("JJS"):
        if (
            previous in POSSESSIVES
            or previous.endswith("'s")
            or (word == "lower" and following in DETERMINERS)
        ):
            return None
        return found.last, True, _graded(word, new, before, following)
    if word == "new":
        return None  # Cells make new strands, but never old ones.
    if previous == "too" or following == "enough":
        return found.last, False, None
    if "JJ" in forms and lemmas(following).keys() == {"ADJ"}:
        return found.last, False, None  # "a dangerous unbalanced world"
    if previous in AUXILIARIES | {"been", "be", "being", "get", "gets"} and "VBN" in forms:
        return found.last, False, forms["VBN"]
    if previous in DETERMINERS and (new := forms.get("NN") or forms.get("NNS")):
        return found.last, False, new
    if forms.keys() <= {"JJ"} and "VERB" in lemmas(word):
        # "the water cools", "to clean the tank", "eggs dry out"
        verb = following in DETERMINERS | {"up", "down", "out", "off"} or is_plural(previous)
        if verb or previous in {"to", "will", "not", "can"}:
            return found.last, False, None
    return found.last, False, next(iter(forms.values()))


def _graded(word: str, new: str, before: list[str], following: str) -> str | None:
    """Comparatives whose antonym depends on what they describe."""
    describes_noun = _is_noun(following)
    predicate = bool(set(before) & (BE | {"be"}))
    if word == "longer" and not describes_noun and set(before[-1:]) & {"take", "takes", "took", "taken"}:
        return "less time"
    if word in ("longer", "longest") and not describes_noun and not predicate:
        return _lessened(word, "long", before, following)
    if word in ("shorter", "shortest") and not _EXTENTS.match(following):
        return new.replace("long", "tall") if "who" in before and not describes_noun else None
    if word in ("easier", "easiest") and " to" not in new:
        return new.replace("more difficult", "harder") if describes_noun or predicate else None
    if word in ("greater", "greatest") and following in ("speed", "velocity", "temperature", "rate"):
        return new.replace("small", "low")
    if word in ("greater", "greatest") and following in ("distance", "length"):
        return new.replace("small", "short")
    if word in _FAR and not predicate and following != "from" and new.startswith("close"):
        return new if set(before) & {"seem", "seems", "appear", "appears", "look", "looks"} else None
    if word in ("nearer", "nearest") and following in DETERMINERS:
        return f"{new} from"
    return new


def _lessened(word: str, base: str, before: list[str], following: str) -> str | None:
    """With no antonym, "stickier" becomes "less sticky"."""
    if before[-1:] and before[-1] in POSSESSIVES:
        return None
    if word in _FAR and _is_noun(following):
        return ("shorter" if word.endswith("er") else "shortest") if _EXTENTS.match(following) else None
    if base == "light":  # In weight, or in colour?
        return {"lighter": "heavier"}.get(word) if following in ("load", "weight", "mass") else None
    if base == "close" and not _is_noun(following):
        return "farther away" if word.endswith("er") else "farthest away"
    return f"{'less' if word.endswith('er') else 'least'} {base}"


def _is_noun(word: str) -> bool:
    if word in FUNCTION_WORDS | PREPOSITIONS or word[:1] in ("", CHOICE):
        return False
    return "NOUN" in lemmas(word) and "VBG" not in verb_tags(word)


def _in_set_phrases(words: list[str]) -> set[int]:
    text, fixed = " ".join(words), set[int]()
    for match in _SET_PHRASES.finditer(text):
        fixed.update(range(text.count(" ", 0, match.start()), text.count(" ", 0, match.end()) + 1))
    return fixed
