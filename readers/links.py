"""The symmetric pairs and transitive triples that `augment` records in a corpus's questions."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import dpl

SYMMETRIC, TRANSITIVE, SYNONYM = "symmetric", "transitive", "synonym"
_SOURCES = {SYMMETRIC: 1, TRANSITIVE: 2, SYNONYM: 1}


class Link(NamedTuple):
    """Within one document, the answers to the questions `sources` imply the one to `target`."""

    relation: str
    document_id: str
    sources: tuple[str, ...]
    target: str
    rule: str
    # False for a transitive link, and where two flips cancel, so that the answer stays.
    reverses: bool

    @property
    def keys(self) -> tuple[tuple[str, str], ...]:
        """The document and question id of each source, then of the target."""
        return tuple((self.document_id, id) for id in (*self.sources, self.target))


def is_original(question: dpl.Question) -> bool:
    """False for a question that `augment` made."""
    return not _is_origin(question.meta)


def links(corpus: dpl.Corpus, relation: str | None = None) -> list[Link]:
    """Every pair and triple, or those of one relation. A link with a question missing is left out."""
    found = (link for document in corpus.documents for link in document_links(document))
    return [link for link in found if relation in (None, link.relation)]


def document_links(document: dpl.Document) -> Iterator[Link]:
    present = {question.id for question in document.questions}
    for question in document.questions:
        for origin in origins(question):
            relation, sources = origin["relation"], tuple(map(str, origin["sources"]))
            if relation != SYNONYM and present.issuperset(sources):
                reverses = relation == SYMMETRIC and origin.get("reverses") is not False
                yield Link(relation, document.id, sources, question.id, origin.get("rule") or "", reverses)


def origins(question: dpl.Question) -> list[Mapping[str, Any]]:
    """How the question was made, then the other ways in which it follows from its neighbours."""
    others = question.meta.get("links")
    return list(filter(_is_origin, [question.meta, *(others if isinstance(others, list | tuple) else ())]))


def _is_origin(meta: Any) -> bool:
    # A data set may have a column of its own called `relation` or `sources`.
    if not isinstance(meta, Mapping) or not isinstance(sources := meta.get("sources"), list | tuple):
        return False
    return _SOURCES.get(str(meta.get("relation"))) == len(sources)
