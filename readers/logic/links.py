"""The one way in which questions are related: the answers to some imply the answer to another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import dpl

SYMMETRIC, TRANSITIVE, SYNONYM = "symmetric", "transitive", "synonym"
_SOURCES = {SYMMETRIC: 1, TRANSITIVE: 2, SYNONYM: 1}

Key = tuple[str, str]  # The ids of a document and of one of its questions.
Asked = tuple[dpl.Document, dpl.Question]


class Link(NamedTuple):
    """Within one document, the answers to the questions `sources` imply the one to `target`."""

    relation: str
    document_id: str
    sources: tuple[str, ...]
    target: str
    rule: str = ""
    # Whether the target's answer is the opposite of its last source's. Otherwise it is the same.
    reverses: bool = False

    @property
    def keys(self) -> tuple[Key, ...]:
        """Of each source, then of the target."""
        return tuple((self.document_id, id) for id in (*self.sources, self.target))

    @property
    def meta(self) -> dict[str, Any]:
        """As it is kept in its target's `meta`."""
        kept = {"relation": self.relation, "sources": list(self.sources), "rule": self.rule}
        return kept | {"reverses": False} if self.relation == SYMMETRIC and not self.reverses else kept


def by_key(corpus: dpl.Corpus) -> dict[Key, Asked]:
    return {(document.id, question.id): (document, question) for document, question in corpus.questions()}


def is_original(question: dpl.Question) -> bool:
    """False for a question that `augment` made."""
    return not _is_link(question.meta)


def links(corpus: dpl.Corpus, relation: str | None = None) -> list[Link]:
    """Every pair and triple, or those of one relation."""
    found = (link for document in corpus.documents for link in document_links(document))
    return [link for link in found if relation in (None, link.relation)]


def document_links(document: dpl.Document) -> Iterator[Link]:
    """A link with a question missing is left out, and so is that of a synonym."""
    present = {question.id for question in document.questions}
    for question in document.questions:
        for link in links_to(document, question):
            if link.relation != SYNONYM and present.issuperset(link.sources):
                yield link


def links_to(document: dpl.Document, question: dpl.Question) -> Iterator[Link]:
    """How the question was made, then the other ways in which it follows from its neighbours."""
    others = question.meta.get("links")
    for meta in filter(_is_link, [question.meta, *(others if isinstance(others, list | tuple) else ())]):
        relation, sources = meta["relation"], tuple(map(str, meta["sources"]))
        reverses = relation == SYMMETRIC and meta.get("reverses") is not False
        yield Link(relation, document.id, sources, question.id, meta.get("rule") or "", reverses)


def families(keys: Iterable[Key], symmetric: Iterable[Link]) -> dict[Key, Link]:
    """A family is a question with all its opposites, and theirs. Links each to its family's first."""
    neighbours = defaultdict(list)
    for link in symmetric:
        source, target = link.keys
        neighbours[source].append((target, link.reverses))
        neighbours[target].append((source, link.reverses))
    found: dict[Key, Link] = {}
    for first in keys:
        waiting = [(first, False)]
        while waiting:
            key, turned = waiting.pop()
            if key not in found:
                found[key] = Link(SYMMETRIC, first[0], (first[1],), key[1], reverses=turned)
                waiting += [(other, turned != reverses) for other, reverses in neighbours[key]]
    return found


def _is_link(meta: Any) -> bool:
    # A data set may have a column of its own called `relation` or `sources`.
    if not isinstance(meta, Mapping) or not isinstance(sources := meta.get("sources"), list | tuple):
        return False
    return _SOURCES.get(str(meta.get("relation"))) == len(sources)
