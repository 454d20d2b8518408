"""What a verdict is judged from: the words, numbers and negations of a statement and its evidence."""

import math
import re
from collections.abc import Sequence

from dpl.functions.document_view import DocumentView, SentenceView
from dpl.functions.instance import Query
from dpl.functions.texts import Text
from dpl.text import polarity
from dpl.text.numbers import marks

PREMISE = 5  # The most sentences that a verdict is judged on.
_NAME = re.compile(r"(?<=[^.!?:\"“] )[A-Z]\w+")
_FROM_QUERY = (
    "no_statement",
    "parts",
    "has_options",
    "question_words",
    "sentences",
    "found",
)


def premise(query: Query, statement: Text, evidence: Sequence[int]) -> list[SentenceView]:
    """The evidence, and the sentences that add most of what it lacks, so that one oversight is no verdict."""
    found = query.document.matches(statement)
    chosen = sorted(evidence, key=lambda index: -found.overlap[index])[: PREMISE - 1]
    left = found.rarity * ~found.holds[chosen].any(0)
    while len(chosen) < PREMISE and (gains := found.holds @ left).max() > 0:
        chosen.append(int(gains.argmax()))
        left = left * (1 - found.holds[chosen[-1]])
    return [query.document.sentences[index] for index in sorted(chosen)]


def signs(
    query: Query, traits: dict[str, float], statement: Text, evidence: Sequence[int]
) -> dict[str, float]:
    document, question = query.document, query.question
    shown = [document.sentences[index] for index in evidence]
    # A bare yes or no is supported if the document speaks of what was asked.
    is_stated = statement in query.stated
    claim = statement if is_stated else question
    counting = marks(claim.text)
    terms = claim.terms - counting
    new = terms - question.terms if is_stated else terms
    near = frozenset().union(*(s.terms | s.paragraph.title.terms for s in shown))
    anywhere, numbers = document.once(_all_units)
    fragments = frozenset().union(*(s.fragments for s in shown))
    bigrams = frozenset().union(*(s.bigrams for s in shown))
    names = {name.lower() for name in _NAME.findall(claim.text)}
    named = {stem for word, stem in zip(claim.words, claim.stemmed, strict=True) if word in names} & terms
    own_numbers = claim.numbers - question.numbers - counting if is_stated else frozenset()
    found = {name: traits[name] for name in _FROM_QUERY} | {
        "words": math.log1p(len(claim.words)) * is_stated,
        "in_evidence": _share(terms, near),
        "in_best_sentence": max(_share(terms, s.terms) for s in shown),
        "in_document": _share(terms, anywhere),
        "new_in_evidence": _share(new, near),
        "new_in_document": _share(new, anywhere),
        "fragments": _share(claim.fragments, fragments),
        "phrases": _share(claim.bigrams, bigrams),
        "words_lacking": math.log1p(len(new - near)),
        "words_absent": math.log1p(len(new - anywhere)),
        "names_lacking": min(len(named - near), 2),
        "names_absent": min(len(named - anywhere), 2),
        "numbers_lacking": min(len(own_numbers.difference(*(s.numbers for s in shown))), 2),
        "numbers_absent": min(len(own_numbers - numbers), 2),
        "question_in_evidence": _share(question.terms, near),
        "question_in_document": _share(question.terms, anywhere),
        "word_for_word": float(is_stated and any(statement in s for s in shown)),
        "nothing_shared": float(near.isdisjoint(terms)),
    }
    conflicts = _conflicts(statement, own_numbers, shown, query) if is_stated else (False,) * 4
    for name, conflict in zip(("other_number", "denies", "is_denied", "opposite"), conflicts, strict=True):
        # A clash counts as far as the two texts are otherwise about the same thing.
        found[name] = conflict * max(found["in_evidence"], found["question_in_evidence"] * (len(terms) < 3))
    return found


def missing(statement: Text, evidence: Sequence[SentenceView]) -> tuple[str, ...]:
    """The statement's content words and numbers that the evidence lacks, each once."""
    held = frozenset().union(*(s.stems | s.paragraph.title.stems for s in evidence))
    numbers = statement.numbers.difference(marks(statement.text), *(s.numbers for s in evidence))
    pairs = zip(statement.words, statement.stemmed, strict=True)
    lacking = [w for w, stem in pairs if stem in statement.terms and stem not in held and not w.isdigit()]
    return tuple(dict.fromkeys([*sorted(numbers), *lacking]))


def is_refusal(query: Query, statement: Text) -> bool:
    """A document may itself say that something is not known, and an answer may quote it."""
    if not polarity.refuses(statement.text):
        return False
    return not any(
        statement in s or (polarity.refuses(s.text) and _share(statement.terms, s.terms) > 0.7)
        for s in query.document.sentences
    )


def _conflicts(
    statement: Text, numbers: frozenset[str], shown: Sequence[SentenceView], query: Query
) -> tuple[bool, ...]:
    language = statement._context.settings.language
    closest = [s for s in shown if len(s.terms & statement.terms) >= min(2, len(statement.terms) - 1)]
    held = frozenset().union(*(s.stems for s in closest))
    theirs = frozenset().union(*(s.numbers for s in closest))
    other_number = bool(numbers - theirs) and bool(theirs - statement.numbers - query.question.numbers)
    own_denials = polarity.denied(statement.text, language)
    denials = {s: polarity.denied(s.text, language) for s in closest}
    own_denied = {stem for clause in own_denials for stem in clause}
    denied = {stem for found in denials.values() for clause in found for stem in clause}
    affirmed = frozenset().union(*(s.terms.difference(*found) for s, found in denials.items()))
    denies = any(_is_about(clause, affirmed) and clause[0] not in denied for clause in own_denials)
    is_denied = any(
        _is_about(clause, statement.terms) and clause[0] not in own_denied and clause[0] not in affirmed
        for found in denials.values()
        for clause in found
    )
    opposite = any(
        not one.isdisjoint(statement.stems)
        and one.isdisjoint(held)
        and not other.isdisjoint(held - statement.stems)
        for pair in polarity.OPPOSITES
        for one, other in (pair, pair[::-1])
    )
    return other_number, denies, is_denied, opposite and bool(own_denials) == bool(denied)


def _is_about(clause: tuple[str, ...], terms: frozenset[str]) -> bool:
    return bool(clause) and clause[0] in terms and 2 * len(terms.intersection(clause[:4])) >= len(clause[:4])


def _share(wanted: frozenset[str], held: frozenset[str]) -> float:
    return len(wanted & held) / len(wanted) if wanted else 1.0


def _all_units(document: DocumentView) -> tuple[frozenset[str], frozenset[str]]:
    terms = frozenset().union(*(paragraph.terms for paragraph in document.paragraphs))
    return terms, frozenset().union(*(sentence.numbers for sentence in document.sentences))
