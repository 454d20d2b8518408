"""Documents, with their sentences, paragraphs and questions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Key(NamedTuple):
    """Names one question in a corpus."""

    document_id: str
    question_id: str


# Sentence indices, 0-based over the whole document. Empty means "no evidence"; an absent key, unlabelled.
Gold = Mapping[Key, tuple[int, ...]]


class Marked(tuple[int, ...]):
    """One question's gold evidence, with what else is known of it. A plain tuple has none of these."""

    unseen: frozenset[int] = frozenset()  # Sentences that its labeller was never shown: neither yes nor no.
    alternatives: tuple[tuple[int, ...], ...] = ()  # Sets that each suffice. The evidence is their union.
    missed: int = 0  # How many more sentences it has, in a collection, which the search did not find.

    def __new__(
        cls,
        evidence: Iterable[int] = (),
        *,
        unseen: Iterable[int] = (),
        alternatives: Iterable[Iterable[int]] = (),
        missed: int = 0,
    ) -> "Marked":
        marked = super().__new__(cls, evidence)
        marked.unseen, marked.alternatives = frozenset(unseen), tuple(map(tuple, alternatives))
        marked.missed = missed
        return marked


@dataclass(frozen=True, slots=True)
class Sentence:
    """`text` is always `document.text[start:end]`."""

    text: str
    start: int
    end: int
    paragraph: int = 0
    meta: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Paragraph:
    """One source or section of a document. Sentence order means nothing across paragraphs."""

    sentences: range
    title: str = ""
    id: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Question:
    """`answers` are parts that all need support: `()` when the answer is empty, `None` when not given.

    A claim is an answer whose question has no `text`.
    """

    id: str
    text: str
    answers: tuple[str, ...] | None
    aliases: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    meta: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Document:
    """A text, cut into sentences and at least one paragraph, with the questions asked about it."""

    id: str
    text: str
    sentences: tuple[Sentence, ...]
    paragraphs: tuple[Paragraph, ...]
    questions: tuple[Question, ...]
    meta: Mapping[str, Any] = field(default_factory=dict)
