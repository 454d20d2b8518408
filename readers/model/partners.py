"""Families of questions that are one another turned round. They are found with no answer in sight."""

from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import dpl

from ..augmentation.growing import augment
from ..links import SYMMETRIC, links, origins

Key = tuple[str, str]


class Kinship(NamedTuple):
    root: Key  # The first question of the family.
    reversed: bool  # Whether the answer is the opposite of the root's.


def key_of(document: dpl.Document, question: dpl.Question) -> Key:
    return document.id, question.id


def only(corpus: dpl.Corpus, keys: Container[Key]) -> dpl.Corpus:
    cut = (
        replace(d, questions=tuple(q for q in d.questions if key_of(d, q) in keys)) for d in corpus.documents
    )
    return dpl.Corpus(tuple(document for document in cut if document.questions), language=corpus.language)


def unanswered(corpus: dpl.Corpus) -> dpl.Corpus:
    """With no answers, no gold, and no metadata but symmetric links. A transitive one tells of an answer."""

    def bare(question: dpl.Question) -> dpl.Question:
        symmetric = [origin for origin in origins(question) if origin["relation"] == SYMMETRIC]
        kept = [
            {name: o[name] for name in ("relation", "sources", "reverses") if name in o} for o in symmetric
        ]
        own = kept.pop(0) if symmetric and symmetric[0] is question.meta else {}
        return dpl.Question(question.id, question.text, None, (), question.options, {**own, "links": kept})

    documents = tuple(replace(d, questions=tuple(map(bare, d.questions))) for d in corpus.documents)
    return dpl.Corpus(documents, language=corpus.language, order=corpus.order)


def with_opposites(corpus: dpl.Corpus, keep: float) -> dpl.Corpus:
    """With `keep` at 0, this only links the opposites that are there."""
    with suppress(dpl.DplError):  # No rule applies.
        return augment(corpus, keep=keep)
    return corpus


def families(corpus: dpl.Corpus) -> dict[Key, Kinship]:
    """For every question. One with no opposite is its own root."""
    neighbours = defaultdict(list)
    for link in links(corpus, SYMMETRIC):
        source, target = link.keys
        neighbours[source].append((target, link.reverses))
        neighbours[target].append((source, link.reverses))
    found: dict[Key, Kinship] = {}
    for root in (key_of(*pair) for pair in corpus.questions()):
        waiting = [(root, False)]
        while waiting:
            key, turned = waiting.pop()
            if key not in found:
                found[key] = Kinship(root, turned)
                waiting += [(other, turned != reverses) for other, reverses in neighbours[key]]
    return found
