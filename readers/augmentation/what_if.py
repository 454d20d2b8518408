"""Questions about a cause and its effect: reverse either, or chain two questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import dpl

from ..compared import Span, titles, words
from ..links import SYMMETRIC, TRANSITIVE
from ..opposites import WHAT_IF, poles
from .antonyms import Polar, polar_words
from .derivation import Derivation
from .lexicon import Lexicon
from .negation import add_negation, is_negated, remove_negation
from .wording import AUXILIARIES, PREPOSITIONS, Edit, Token, hide_names, lemmas, rewrite, tokens

# After one of these comes a second claim, which reversing the first would leave behind.
_SECOND_CLAIM = set(
    """because due so but causing causes cause caused making makes leading leads resulting results reducing
    that which who when while since although despite instead until unless before after , ; (""".split()  # noqa: SIM905
)


def reversals(document: dpl.Document, question: dpl.Question, lexicon: Lexicon) -> Iterator[Derivation]:
    """Reversing the cause or the effect reverses the answer. Reversing both keeps it."""
    text = question.text
    match = WHAT_IF.fullmatch(text)
    clauses = [match.span("cause"), match.span("effect")] if match else [(0, len(text))]
    flips = [flip for span in clauses if (flip := _reverse(document, text, span, lexicon))]
    for rule, edits in flips:
        yield Derivation(rewrite(text, edits), SYMMETRIC, (question,), rule)
    if len(flips) == 2:
        both = rewrite(text, flips[0][1] + flips[1][1])
        yield Derivation(both, SYMMETRIC, (question,), "double reversal", reverses=False)


def chains(document: dpl.Document, questions: Sequence[dpl.Question]) -> Iterator[Derivation]:
    """If c1 brings about e1, and e1 is the cause in a second question, then c1 does as e1 does."""
    parsed = [(q, match) for q in questions if q.answers and (match := WHAT_IF.fullmatch(q.text))]
    by_cause = defaultdict(list)
    for question, match in parsed:
        by_cause[gist(match["cause"])].append((question, match))
    for first, one in parsed:
        labels = poles(document, first)
        if (
            not labels
            or labels.kind != "effect"
            or [*map(labels.read, first.answers or ())] != [labels.first]
        ):
            continue
        for second, two in by_cause[gist(one["effect"])]:
            if len({gist(one["cause"]), gist(two["cause"]), gist(two["effect"])}) == 3:
                text = second.text[: two.start("cause")] + one["cause"] + second.text[two.end("cause") :]
                yield Derivation(text, TRANSITIVE, (first, second), "chain", reverses=False)


def gist(text: str) -> tuple[str, ...]:
    """Equal for wordings that differ only in case, punctuation, articles, or less and fewer."""
    return tuple("less" if word == "fewer" else word for word in words(text))


def _reverse(
    document: dpl.Document, text: str, span: Span, lexicon: Lexicon
) -> tuple[str, list[Edit]] | None:
    start, end = span
    if text[start] == text[end - 1] == '"':
        start, end = start + 1, end - 1
    clause = text[start:end]
    found = tokens(" " * start + hide_names(clause, titles(document, clause)))
    said = [token.word for token in found]
    if set(said) & _SECOND_CLAIM:
        return None
    polars = polar_words(found, lexicon)
    if is_negated(found):
        edit = (
            None if any(p.compares for p in polars) or {"and", "or"} & set(said) else remove_negation(found)
        )
        return ("negation", [edit]) if edit else None
    if chosen := _direction(found, polars):
        edits = [polar.edit for polar in chosen if polar.edit]
        if len(edits) == len(chosen):
            return "antonym", edits
    edit = None if any(polar.compares for polar in polars) else add_negation(found)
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
    if joints and set(said[joints[0] :]) & AUXILIARIES and set(said[: joints[0]]) & AUXILIARIES:
        return []
    if not chosen[0].compares and _only_describes(said, chosen[0]):
        return []
    # "plates collide in the deep ocean" is not reversed by "shallow".
    aside = set(said[1 : chosen[0].first]) & PREPOSITIONS
    return [] if aside and (not chosen[0].compares or len(polars) > 1) else chosen


def _only_describes(said: list[str], polar: Polar) -> bool:
    """In "wet winds bring rain", the claim is in the verb. In "there is a wet season", it is not."""
    following = "".join(said[polar.last + 1 : polar.last + 2])
    if "ADJ" not in lemmas(said[polar.first]) or "NOUN" not in lemmas(following) or following in PREPOSITIONS:
        return False
    verbs = [lemmas(word) for word in said if word not in AUXILIARIES | PREPOSITIONS]
    return any(parts.keys() == {"VERB"} and parts["VERB"][0] not in ("occur", "happen") for parts in verbs)
