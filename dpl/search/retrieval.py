"""Give each question a document, made of the passages that a search finds for it."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from dpl.data.corpus import Corpus
from dpl.data.documents import Question
from dpl.data.settings import Settings
from dpl.formats.spool import Spool
from dpl.models import Models
from dpl.search.index import Index, best
from dpl.search.ranking import Candidate, Search
from dpl.system import progress
from dpl.text import statements, words
from dpl.text.passages import as_document

# Few passages are kept, since each wrong one offers sentences that pass for evidence.
_RIVAL, _MOST_RIVALS = 1.5, 3  # Log-odds below the best.
_COMPLETES = 0.1  # The share of the query that a chain's second passage must add to its first.
_ADDS = 0.2  # How much more of a statement a passage must hold than those that are already found.
_IN_CONTEXT = 0.3  # What the fit to the whole answer counts in choosing a statement's passage.
# In a large collection some passage shares a few words with any statement, true or not. So one that the whole
# answer did not find must hold this share of them.
_OFF_TOPIC = 0.6
_COPY = 0.75


def retrieve(corpus: Corpus, settings: Settings, with_answers: bool = True) -> Corpus:
    """The corpus itself, if it has no collection."""
    if corpus.collection is None:
        return corpus
    models = None if settings.preset == "fast" else Models(settings)
    index, spool = Index(corpus.collection.passages, corpus.language, models), Spool()
    for document in progress.track(corpus.documents, "Searching", "questions"):
        (question,) = document.questions
        found = _find(index, queries(question, corpus.language, with_answers))
        passages = [index.passages[row] for row in sorted(found)]
        spool.add(as_document(document.id, passages, corpus.language, document.questions))
    return replace(corpus, documents=spool.finished())


def queries(question: Question, language: str, with_answers: bool = True) -> list[str]:
    """The question with its whole answer, and then each statement if there are several."""
    if not with_answers:
        return [" ".join([question.text, *question.options])]
    verdicts = words.vocabulary(language).verdicts
    groups = statements.split(question.answers or (), language)
    stated = [text for group in groups for text in group if words.split(text) not in verdicts]
    return [" ".join([question.text, *stated]), *(stated if len(stated) > 1 else ())]


def _find(index: Index, texts: list[str]) -> list[int]:
    candidate = functools.cache(functools.partial(Candidate, index))
    searches = (Search(index, text, index.by_meaning(text)) for text in texts)
    whole = next(searches)
    in_context = functools.cache(whole.score)
    # With nothing to go by, any passage will do to show that the answer is unsupported.
    first, *others = sorted(map(candidate, dict.fromkeys(whole.rows or [0])), key=in_context, reverse=True)
    found = [first]

    for rival in others:
        is_close = len(found) <= _MOST_RIVALS and in_context(rival) >= in_context(first) - _RIVAL
        if is_close and not any(_is_copy(whole, rival, other) for other in found):
            found.append(rival)
    if len(texts) == 1 and (lacking := whole.rarity.keys() - first.terms):
        for second in _completing(
            whole, first, [*others, *map(candidate, best(index.by_words(lacking), 10))]
        ):
            found += [second] * (not any(_is_copy(whole, second, other) for other in found))
    for search in searches:
        offered = [*found, *others, *map(candidate, search.rows)]
        fittest = max(offered, key=lambda c: search.score(c) + _IN_CONTEXT * in_context(c))
        adds = search.fit(fittest).held - max(search.fit(other).held for other in found)
        if adds >= _ADDS and (fittest in others or search.words_held(fittest) >= _OFF_TOPIC):
            found.append(fittest)
    return [passage.row for passage in dict.fromkeys(found)]


def _completing(whole: Search, first: Candidate, others: list[Candidate]) -> Iterator[Candidate]:
    """The second half of a chain: it has what the first passage lacks, and a heading links the two."""
    asked = set(whole.rarity)
    is_bridge = not asked.issuperset(first.title)

    def is_linked(other: Candidate) -> bool:
        is_named = bool(other.title) and (asked | first.terms).issuperset(other.title)
        return is_named or (is_bridge and other.terms.issuperset(first.title))

    gains = {other: whole.share(other.terms - first.terms) for other in others if is_linked(other)}
    if gains and gains[most := max(gains, key=gains.__getitem__)] >= _COMPLETES:
        yield most


def _is_copy(whole: Search, passage: Candidate, original: Candidate) -> bool:
    """Whether it has the same text where that matters, however it was cut. It would split the evidence."""
    stretch = max(passage.stretches, key=lambda stretch: whole.share(set(stretch)))
    if whole.share({*stretch, *passage.title} - original.terms) > 0:  # Another version may have the number.
        return False
    pairs = set(pairwise(stretch))
    return bool(pairs) and len(pairs & original.pairs) >= _COPY * len(pairs)
