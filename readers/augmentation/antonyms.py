"""Find the polar words of a clause, and the antonym that fits each where it stands."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from . import english as en
from .lexicon import Found, Lexicon
from .wording import CHOICE, NAME, Edit, Token, heads_plural, is_plural, lemmas, verb_tags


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
            if words[index] in en.DEGREES and (graded := listed.get(index + 1)):
                last = graded.last if graded.replacements.keys() & {"JJ", "RB"} else last
            polars.append(Polar(index, last, compares, edit))
            index = last
        index += 1
    return polars


def _polar(words: list[str], index: int, listed: Found | None) -> tuple[int, bool, str | None] | None:
    word, before, after = words[index], words[:index], words[index + 1 :]
    following = after[0] if after else ""
    if word in en.DEGREES:
        return index, True, _degree(word, before, after)
    if word in en.ORDER:
        adverb = not following[:1].isalnum() or following in ("to", "between", "out", "among")
        return (index, True, en.ORDER[word]) if adverb and NAME not in following else None
    if word in en.FAR and following in en.COMPASS:
        return index + 1, True, f"{word} {en.COMPASS[following]}"
    if listed:
        return _listed(listed, words)
    if base := "far" if word in en.FAR else "little" if word == "lesser" else _base(word):
        if "NOUN" in lemmas(word) and set(before[-1:]) & en.DETERMINERS and not _is_noun(following):
            return None
        usual = f"{'less' if word.endswith('er') else 'least'} {base}"
        return index, True, _in_context(en.UNLISTED_USAGES, word, usual, before, following)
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
        return en.DEGREES[word]
    if before[-1:] in (["many"], ["few"], ["some"], ["one"], ["two"]):
        return None
    if word == "most" and before[-1:] != ["the"] and heads_plural(after) and not set(before[-1:]) & en.HAVE:
        return None  # "most frogs"
    graded = before[-1:] in (["a"], ["an"]) or (set(before[-1:]) & en.BE and "there" not in before)
    return (
        {"more": "fewer", "most": "fewest"}[word] if heads_plural(after) and not graded else en.DEGREES[word]
    )


def _listed(found: Found, words: list[str]) -> tuple[int, bool, str | None] | None:
    forms, word = found.replacements, words[found.first]
    before, after = words[: found.first], words[found.last + 1 :]
    previous, following = before[-1] if before else "", after[0] if after else ""
    if new := forms.get("JJR") or forms.get("JJS"):
        phrase = " ".join(words[found.first : found.last + 1])
        if (
            previous in en.POSSESSIVES
            or previous.endswith("'s")
            or (word == "lower" and following in en.DETERMINERS)
        ):
            return None  # "her older coat" and "lower the sail" compare nothing.
        return found.last, True, _in_context(en.LISTED_USAGES, phrase, new, before, following)
    if word == "new":
        return None  # Cells make new strands, but never old ones.
    if previous == "too" or following == "enough":
        return found.last, False, None
    if "JJ" in forms and lemmas(following).keys() == {"ADJ"}:
        return found.last, False, None  # "a dangerous unbalanced world"
    if previous in en.AUXILIARIES | {"been", "be", "being", "get", "gets"} and "VBN" in forms:
        return found.last, False, forms["VBN"]
    if previous in en.DETERMINERS and (new := forms.get("NN") or forms.get("NNS")):
        return found.last, False, new
    if forms.keys() <= {"JJ"} and "VERB" in lemmas(word):
        # "the water cools", "to clean the tank", "eggs dry out"
        verb = following in en.DETERMINERS | en.PARTICLES or is_plural(previous)
        if verb or previous in {"to", "will", "not", "can"}:
            return found.last, False, None
    return found.last, False, next(iter(forms.values()))


def _in_context(
    usages: list[en.Usage], phrase: str, usual: str, before: list[str], following: str
) -> str | None:
    for usage in usages:
        if (
            re.fullmatch(usage.words, phrase)
            and re.search(usage.before, " ".join(before))
            and re.match(usage.following, following)
            and usage.describes_noun in (None, _is_noun(following))
        ):
            new = usage.opposites and usage.opposites[phrase.split()[0].endswith("st")]
            return usual if new == "=" else new or None
    return usual


def _is_noun(word: str) -> bool:
    if word in en.FUNCTION_WORDS | en.PREPOSITIONS or word[:1] in ("", CHOICE):
        return False
    return "NOUN" in lemmas(word) and "VBG" not in verb_tags(word)


def _in_set_phrases(words: list[str]) -> set[int]:
    text, fixed = " ".join(words), set[int]()
    for match in en.SET_PHRASES.finditer(text):
        fixed.update(range(text.count(" ", 0, match.start()), text.count(" ", 0, match.end()) + 1))
    return fixed
