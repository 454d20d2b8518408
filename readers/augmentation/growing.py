"""Apply the rules to a corpus, drop what is doubtful or there already, and sample the rest."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, count
from typing import Any

import dpl

from ..links import SYMMETRIC, TRANSITIVE, is_original, origins
from ..opposites import poles
from . import either_or, what_if, word_lists, yes_no
from .derivation import Derivation
from .lexicon import Lexicon, Pairs, given, listed
from .rules import Rule, Wordings, rule
from .synonyms import paraphrases
from .what_if import gist

Rules = Iterable[Rule | Callable[[str], Wordings]]

_REVERSALS = {
    "effect": what_if.reversals,
    "choice": either_or.reversals,
    "comparison": either_or.reversals,
    "verdict": yes_no.reversals,
}


def augment(
    corpus: dpl.Corpus,
    *,
    keep: float = 1.0,
    seed: int = 0,
    pairs: Pairs = (),
    rules: Rules = (),
    synonyms: bool = False,
) -> dpl.Corpus:
    """The corpus, with new questions whose answers follow from those of its own.

    Each new question's `meta` holds its `relation`, the ids of its `sources` and its `rule`. Where a rule
    leads to a question that is there already, the same goes into that question's `meta["links"]`.

    Args:
        keep: The share of the new questions to keep. With 0, the corpus's own questions are only linked.
        seed: Decides which are kept.
        pairs: More antonyms, as pairs of words or a file with a pair on each line. They outrank ours.
        rules: More rules: functions from a question's text to its opposite's. See `rule`.
        synonyms: Make the baseline instead, which swaps words for synonyms and keeps the answer.
    """
    if not isinstance(corpus, dpl.Corpus):
        raise dpl.DplError(f"augment takes a corpus, not {corpus!r:.60}. Read it with dpl.load first.")
    if not 0 <= keep <= 1:
        raise dpl.DplError(f"keep is a share from 0 to 1, not {keep}.")
    own_rules, lexicon = _own_rules(rules), antonyms(pairs)
    if synonyms and (own_rules or lexicon is not _built_in()):
        raise dpl.DplError("the synonym baseline uses no antonyms and no rules. Ask for one or the other.")
    english = corpus.language.startswith("en")
    lexicon = Lexicon(listed(word_lists.SYNONYMS)) if synonyms else lexicon

    def derive(document: dpl.Document) -> Iterator[Derivation]:
        originals = list(filter(is_original, document.questions))
        for question in originals:
            if not synonyms:
                yield from _reversals(document, question, lexicon if english else None, own_rules)
            elif english:
                yield from paraphrases(document, question, lexicon)
        if not synonyms:
            yield from what_if.chains(document, originals)

    grown = [_grow(document, derive(document)) for document in corpus.documents]
    if not any(new or any(map(origins, document.questions)) for document, new in grown):
        raise dpl.DplError(_why_none(corpus, synonyms))
    places = [(number, question.id) for number, (_, new) in enumerate(grown) for question in new]
    kept = set(random.Random(seed).sample(places, round(keep * len(places))))
    documents = [
        _with_twins(document, [*document.questions, *(q for q in new if (number, q.id) in kept)])
        for number, (document, new) in enumerate(grown)
    ]
    return dpl.Corpus(tuple(documents), _gold(corpus, documents), corpus.language, skipped=corpus.skipped)


def antonyms(pairs: Pairs = ()) -> Lexicon:
    entries = list(given(pairs))
    return Lexicon(chain(entries, listed(word_lists.ANTONYMS))) if entries else _built_in()


@cache
def _built_in() -> Lexicon:
    return Lexicon(listed(word_lists.ANTONYMS))


def _own_rules(rules: Rules) -> list[Rule]:
    return [rule(function) for function in ([rules] if callable(rules) else rules)]


def _reversals(
    document: dpl.Document, question: dpl.Question, lexicon: Lexicon | None, rules: Sequence[Rule]
) -> Iterator[Derivation]:
    if not (labels := poles(document, question)):
        return
    found = [
        Derivation(text, SYMMETRIC, (question,), own.name)
        for own in rules
        for text in own.opposites(document, question)
    ]
    if lexicon:
        found.extend(_REVERSALS[labels.kind](document, question, lexicon))
    yield from (derivation for derivation in found if gist(derivation.text) != gist(question.text))


def _grow(
    document: dpl.Document, derivations: Iterable[Derivation]
) -> tuple[dpl.Document, list[dpl.Question]]:
    """The document with its own questions linked, and the new ones."""
    present = {_identity(question): question for question in reversed(document.questions)}
    questions = {question.id: question for question in document.questions}
    linked = {_members(q.id, origin) for q in document.questions for origin in origins(q)}
    drafts = defaultdict(list)
    for derivation in derivations:
        if draft := derivation.question(document):
            drafts[_identity(draft)].append(draft)
    new = []
    for identity, same in drafts.items():
        existing = present.get(identity)
        # The sources contradict each other, or the question that is there: believe none of them.
        if len({_label(document, q) for q in [*same, *filter(None, [existing])]} - {None}) > 1:
            continue
        same.sort(key=lambda draft: draft.answers is None)
        if not existing:
            stem = f"{same[0].meta['sources'][-1]}~{same[0].meta['relation'][:3]}"
            id = next(f"{stem}{number}" for number in count(1) if f"{stem}{number}" not in questions)
            existing = replace(same[0], id=id)
            linked.add(_members(id, existing.meta))
            new.append(id)
        for draft in same:
            if (members := _members(existing.id, draft.meta)) not in linked and len(members) > 1:
                linked.add(members)
                others = [origin for origin in origins(existing) if origin is not existing.meta]
                existing = replace(existing, meta={**existing.meta, "links": [*others, draft.meta]})
        questions[existing.id] = existing
    own = tuple(questions[question.id] for question in document.questions)
    return replace(document, questions=own), [questions[id] for id in new]


def _with_twins(document: dpl.Document, questions: Sequence[dpl.Question]) -> dpl.Document:
    """Factors see two questions at a time, so each is told which others rest on the same evidence."""
    twins: dict[str, set[str]] = {question.id: set() for question in questions}
    for question in questions:
        for origin in origins(question):
            if origin["relation"] != TRANSITIVE and (source := origin["sources"][0]) in twins:
                twins[question.id].add(source)
                twins[source].add(question.id)
    told = (
        replace(q, meta={**q.meta, "twins": sorted(twins[q.id])}) if twins[q.id] else q for q in questions
    )
    return replace(document, questions=tuple(told))


def _identity(question: dpl.Question) -> tuple[tuple[str, ...], frozenset[str]]:
    return gist(question.text), frozenset(question.options)


def _members(id: str, origin: Any) -> frozenset[str]:
    return frozenset([id, *origin["sources"]])


def _label(document: dpl.Document, question: dpl.Question) -> tuple[str, ...] | None:
    if question.answers is None:
        return None
    labels = poles(document, question)
    return tuple((labels and labels.read(answer)) or answer for answer in question.answers)


def _gold(corpus: dpl.Corpus, documents: Iterable[dpl.Document]) -> dict[Any, tuple[int, ...]]:
    """A new question's evidence is that of its sources."""
    gold: dict[Any, tuple[int, ...]] = dict(corpus.gold)
    for document in documents:
        for question in document.questions:
            if not is_original(question):
                known = [gold.get((document.id, source)) for source in question.meta["sources"]]
                if None not in known:
                    union = tuple(sorted({index for evidence in known for index in evidence or ()}))
                    gold.setdefault(dpl.Key(document.id, question.id), union)
    return gold


def _why_none(corpus: dpl.Corpus, synonyms: bool) -> str:
    opening = f"no rule applies to any of the {len(corpus):,} questions"
    if not corpus.language.startswith("en"):
        return f"{opening}: the built-in rules are for English, not {corpus.language!r}. Add your own rules."
    if synonyms:
        return f"{opening}: none has a verb or an adjective with a listed synonym."
    if any(poles(document, question) for document, question in corpus.questions()):
        return (
            f"{opening}: none can be turned round safely. Add antonyms with --pairs, or rules with --rules."
        )
    return (
        f"{opening}: none has two opposite answers. Rules need more/less labels, two options, "
        'a choice such as "Which is older, A or B?", or yes and no.'
    )
