"""Questions about a cause and its effect: reverse either, or chain two questions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import dpl

from ..logic.compared import Span, titles
from ..logic.links import TRANSITIVE, Link
from ..logic.opposites import poles
from ..logic.what_ifs import WIQA, gist, what_if
from . import english as en
from .antonyms import Polar, polar_words
from .lexicon import Lexicon
from .negation import add_negation, is_negated, remove_negation
from .wording import Edit, Rewording, Token, hide_names, lemmas, rewrite, tokens

MOST_CHAINS = 4  # That one question leads to.

Flip = tuple[str, list[Edit]]  # With its rule.


def reversals(document: dpl.Document, question: dpl.Question, lexicon: Lexicon) -> Iterator[Rewording]:
    """Reversing the cause or the effect reverses the answer. Reversing both keeps it."""
    text = question.text
    match = what_if(text)
    if match and match.re is WIQA:
        found = [_reverse_event(_clause(document, text, match.span(part)), lexicon) for part in (1, 2)]
    else:
        # Here the effect is a thing, such as "the hot water", which has no opposite.
        span = match.span("cause") if match else (0, len(text))
        found = [_reverse_change(_clause(document, text, span), lexicon)]
    flips = list(filter(None, found))
    for rule, edits in flips:
        yield Rewording(rewrite(text, edits), rule)
    if len(flips) == 2:
        yield Rewording(rewrite(text, flips[0][1] + flips[1][1]), "double reversal", reverses=False)


def chains(document: dpl.Document, questions: Sequence[dpl.Question]) -> Iterator[tuple[str, Link]]:
    """If c1 brings about e1, and e1 is the cause in a second question, then c1 does as e1 does."""
    parsed = [
        (q, match, gist(match["cause"]), gist(match["effect"]))
        for q in questions
        if q.answers and (match := what_if(q.text))
    ]
    by_cause: dict[tuple[str, ...], dict[str, Any]] = defaultdict(dict)
    used = Counter[str]()
    for question, match, cause, effect in parsed:
        by_cause[cause][question.id] = match, effect
    for first, one, cause, middle in parsed:
        labels = poles(document, first)
        if (
            not labels
            or labels.kind != "effect"
            or [*map(labels.read, first.answers or ())] != [labels.first]
        ):
            continue
        for second, (two, effect) in by_cause[middle].items():
            if used[first.id] == MOST_CHAINS:
                break
            if used[second] < MOST_CHAINS and len({cause, middle, effect}) == 3 and one.re is two.re:
                used.update([first.id, second])
                text = two.string[: two.start("cause")] + one["cause"] + two.string[two.end("cause") :]
                yield text, Link(TRANSITIVE, document.id, (first.id, second), "", "chain")


def _clause(document: dpl.Document, text: str, span: Span) -> list[Token]:
    """Empty if it makes a second claim."""
    start, end = span
    if text[start : start + 1] == text[end - 1 : end] == '"':
        start, end = start + 1, end - 1
    clause = text[start:end]
    found = tokens(" " * start + hide_names(clause, titles(document, clause)))
    return [] if {token.word for token in found} & en.SECOND_CLAIM else found


def _reverse_change(found: list[Token], lexicon: Lexicon) -> Flip | None:
    """Only a plain change has an opposite. What "does not increase", or "increases to 50", has none."""
    said = [token.word for token in found]
    if is_negated(found) or {"and", "or", "to", "than"} & set(said):
        return None
    polars = polar_words(found, lexicon)
    if not polars and said[1:] and said[-1] in en.RISE_AND_FALL and said[-2].rstrip("s") in en.QUANTITIES:
        return "antonym", [Edit(found[-1].start, found[-1].end, en.RISE_AND_FALL[said[-1]])]
    changes = [
        polar
        for polar in polars
        if said[polar.first - 1 : polar.first] != ["the"]  # "the larger pipe"
        and (polar.compares or "ADJ" not in lemmas(said[polar.first]) or polar.last > polar.first)
    ]
    return ("antonym", [edit]) if len(changes) == 1 and (edit := changes[0].edit) else None


def _reverse_event(found: list[Token], lexicon: Lexicon) -> Flip | None:
    said, polars = {token.word for token in found}, polar_words(found, lexicon)
    compares = any(polar.compares for polar in polars)
    if is_negated(found):
        edit = None if compares or {"and", "or"} & said else remove_negation(found)
        return ("negation", [edit]) if edit else None
    if chosen := _direction(found, polars):
        edits = [polar.edit for polar in chosen if polar.edit]
        if len(edits) == len(chosen):
            return "antonym", edits
    edit = None if compares else add_negation(found)
    return ("negation", [edit]) if edit else None


def _direction(found: Sequence[Token], polars: list[Polar]) -> list[Polar]:
    """The polar words that give the whole clause its direction, if that is clear."""
    said = [token.word for token in found]
    chosen = [polar for polar in polars if polar.compares] or polars
    joints = [index for index, word in enumerate(said) if word in ("and", "or", "/")]
    if len(chosen) == 2 and joints == [chosen[0].last + 1] == [chosen[1].first - 1]:
        return chosen  # "more or larger pumpkins"
    if len(chosen) != 1 or (joints and not chosen[0].compares):
        return []
    if joints and set(said[joints[0] :]) & en.AUXILIARIES and set(said[: joints[0]]) & en.AUXILIARIES:
        return []
    if not chosen[0].compares and _only_describes(said, chosen[0]):
        return []
    # "plates collide in the deep ocean" is not reversed by "shallow".
    aside = set(said[1 : chosen[0].first]) & en.PREPOSITIONS
    return [] if aside and (not chosen[0].compares or len(polars) > 1) else chosen


def _only_describes(said: list[str], polar: Polar) -> bool:
    """In "wet winds bring rain", the claim is in the verb. In "there is a wet season", it is not."""
    following = "".join(said[polar.last + 1 : polar.last + 2])
    if (
        "ADJ" not in lemmas(said[polar.first])
        or "NOUN" not in lemmas(following)
        or following in en.PREPOSITIONS
    ):
        return False
    verbs = [lemmas(word) for word in said if word not in en.AUXILIARIES | en.PREPOSITIONS]
    return any(parts.keys() == {"VERB"} and parts["VERB"][0] not in ("occur", "happen") for parts in verbs)
