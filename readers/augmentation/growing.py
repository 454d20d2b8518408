"""Apply the rules to a corpus, drop what is doubtful or there already, and sample the rest."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, count
from typing import Any

import dpl

from ..logic.links import SYMMETRIC, SYNONYM, TRANSITIVE, Link, is_original, links_to
from ..logic.opposites import poles
from ..logic.what_ifs import gist
from . import either_or, what_if, word_lists, yes_no
from .lexicon import Lexicon, Pairs, given, listed
from .rules import Rule, Wordings, rule
from .synonyms import paraphrases
from .wording import Rewording

Rules = Iterable[Rule | Callable[[str], Wordings]]

_REVERSALS = {
    "effect": what_if.reversals,
    "choice": either_or.reversals,
    "comparison": either_or.reversals,
    "verdict": yes_no.reversals,
}


class NoRuleError(dpl.DplError):
    """No question of the corpus has an opposite."""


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

    def derive(document: dpl.Document) -> Iterator[tuple[str, Link]]:
        """Each new text with its link, whose target has no id yet."""
        originals, relation = (
            list(filter(is_original, document.questions)),
            SYNONYM if synonyms else SYMMETRIC,
        )
        for question in originals:
            if synonyms:
                found = paraphrases(document, question, lexicon) if english else iter(())
            else:
                found = reversals(document, question, lexicon if english else None, own_rules)
            for text, name, reverses in found:
                yield text, Link(relation, document.id, (question.id,), "", name, reverses)
        if not synonyms:
            yield from what_if.chains(document, originals)

    grown = [_grow(document, derive(document)) for document in corpus.documents]
    if not any(new or any(any(links_to(d, q)) for q in d.questions) for d, new in grown):
        raise NoRuleError(_why_none(corpus, synonyms))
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


def reversals(
    document: dpl.Document, question: dpl.Question, lexicon: Lexicon | None, rules: Sequence[Rule]
) -> Iterator[Rewording]:
    if not (labels := poles(document, question)):
        return
    found = [Rewording(text, own.name) for own in rules for text in own.opposites(document, question)]
    if lexicon:
        found.extend(_REVERSALS[labels.kind](document, question, lexicon))
    yield from (new for new in found if gist(new.text) != gist(question.text))


def _grow(
    document: dpl.Document, derived: Iterable[tuple[str, Link]]
) -> tuple[dpl.Document, list[dpl.Question]]:
    """The document with its own questions linked, and the new ones."""
    present = {_identity(question): question for question in reversed(document.questions)}
    questions = {question.id: question for question in document.questions}
    linked = {frozenset(link.keys) for q in document.questions for link in links_to(document, q)}
    drafts = defaultdict(list)
    for text, link in derived:
        if draft := _draft(document, questions[link.sources[-1]], text, link):
            drafts[_identity(draft)].append((draft, link))
    new = []
    for identity, same in drafts.items():
        existing = present.get(identity)
        # The sources contradict each other, or the question that is there: believe none of them.
        if len({_label(document, q) for q in [existing, *(draft for draft, _ in same)] if q} - {None}) > 1:
            continue
        same.sort(key=lambda pair: pair[0].answers is None)
        if not existing:
            draft, link = same[0]
            stem = f"{link.sources[-1]}~{link.relation[:3]}"
            id = next(f"{stem}{number}" for number in count(1) if f"{stem}{number}" not in questions)
            existing = replace(draft, id=id)
            linked.add(frozenset(link._replace(target=id).keys))
            new.append(id)
        for _, link in same:
            if (members := frozenset(link._replace(target=existing.id).keys)) not in linked and len(
                members
            ) > 1:
                linked.add(members)
                others = [other.meta for other in links_to(document, existing)][not is_original(existing) :]
                existing = replace(existing, meta={**existing.meta, "links": [*others, link.meta]})
        questions[existing.id] = existing
    own = tuple(questions[question.id] for question in document.questions)
    return replace(document, questions=own), [questions[id] for id in new]


def _draft(document: dpl.Document, source: dpl.Question, text: str, link: Link) -> dpl.Question | None:
    """None if the source has an answer, but not one with an opposite."""
    answers, aliases = source.answers, source.aliases
    if link.reverses and answers is not None:
        labels = poles(document, source)
        answer = labels.opposite(answers[0]) if labels and len(answers) == 1 else None
        if answer is None:
            return None
        answers, aliases = (answer,), ()
    return dpl.Question("", text, answers, aliases, source.options, link.meta)


def _with_twins(document: dpl.Document, questions: Sequence[dpl.Question]) -> dpl.Document:
    """Factors see two questions at a time, so each is told which others rest on the same evidence."""
    twins: dict[str, set[str]] = {question.id: set() for question in questions}
    for question in questions:
        for link in links_to(document, question):
            if link.relation != TRANSITIVE and (source := link.sources[0]) in twins:
                twins[question.id].add(source)
                twins[source].add(question.id)
    told = (
        replace(q, meta={**q.meta, "twins": sorted(twins[q.id])}) if twins[q.id] else q for q in questions
    )
    return replace(document, questions=tuple(told))


def _identity(question: dpl.Question) -> tuple[tuple[str, ...], frozenset[str]]:
    return gist(question.text), frozenset(question.options)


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
