"""A question's denoised evidence, and its line in `labels.jsonl`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from dpl.data.documents import Document, Key, Question
from dpl.system import disk_lists

Flag = Literal["no_answer", "unsupported"]
Support = Literal["supported", "unsupported", "contradicted"]
SOURCE_OFFSET = "source_offset"  # In a paragraph's metadata.


class Statement(NamedTuple):
    """A sentence of a long answer, a part of a list, or the whole of a short answer."""

    text: str
    evidence: tuple[int, ...]
    support: Support
    probability: float  # That it is supported.
    missing: tuple[str, ...] = ()  # Its words and numbers that the evidence lacks.

    def to_record(self) -> dict[str, Any]:
        return self._asdict() | {"evidence": list(self.evidence), "missing": list(self.missing)}

    @classmethod
    def of(
        cls, text: str, evidence: Iterable[int], support: Support, probability: float, missing: Iterable[str]
    ) -> "Statement":
        return cls(text, tuple(evidence), support, probability, tuple(missing))


class Citation(NamedTuple):
    """Where a sentence stands in a collection."""

    id: str  # A file's path within the collection, or a record's id.
    span: tuple[int, int]  # In the text of that file or record.
    heading: str | None = None
    page: int | None = None  # From 1.

    @property
    def place(self) -> str:
        return ", ".join(filter(None, (self.id, f"page {self.page}" if self.page else None, self.heading)))

    def to_record(self) -> dict[str, Any]:
        return self._asdict() | {"span": list(self.span)}

    @classmethod
    def of(cls, id: str, span: Iterable[int], heading: str | None, page: int | None) -> "Citation":
        start, end = span
        return cls(id, (start, end), heading, page)


def cite(document: Document, index: int) -> Citation | None:
    """None unless the sentence's paragraph says where it starts in its source, as a search's do."""
    sentence = document.sentences[index]
    paragraph = document.paragraphs[sentence.paragraph]
    if paragraph.id is None or type(offset := paragraph.meta.get(SOURCE_OFFSET)) is not int:
        return None
    start = offset + sentence.start - document.sentences[paragraph.sentences.start].start
    span = start, start + len(sentence.text)
    return Citation(paragraph.id, span, paragraph.title or None, sentence.meta.get("page"))


def has_sources(document: Document) -> bool:
    return all(p.sentences and cite(document, p.sentences.start) for p in document.paragraphs)


def identity(document: Document) -> str:
    """What a document is known by. A search makes another of the same question when the answer is hidden."""
    return document.questions[0].text or document.id if has_sources(document) else document.text


@dataclass(frozen=True, slots=True)
class Label:
    """`probabilities` has one number a sentence; `confidence` is the expected F1 of `evidence`."""

    document_id: str
    question_id: str
    evidence: tuple[int, ...]
    probabilities: tuple[float, ...]
    confidence: float
    flag: Flag | None = None
    statements: tuple[Statement, ...] = ()  # Empty where there is no answer to judge.
    given_as_gold: bool = False
    unseen: tuple[int, ...] = ()  # The sentences that whoever gave the gold was never shown.
    sources: tuple[Citation, ...] = ()  # One for each evidence sentence, if they were found in a collection.
    verdicts_given: bool = False  # Whether the gold had verdicts too.

    @property
    def key(self) -> Key:
        return Key(self.document_id, self.question_id)

    def with_origins(self, document: Document, gold: tuple[int, ...] | None) -> "Label":
        """With what the graph does not know: the evidence's sources, and whether a person chose it."""
        cited = (cite(document, index) for index in self.evidence) if has_sources(document) else ()
        unseen = tuple(sorted(getattr(gold, "unseen", ())))
        return replace(
            self, given_as_gold=gold is not None, unseen=unseen, sources=tuple(filter(None, cited))
        )

    def to_record(self, document: Document, question: Question) -> dict[str, Any]:
        chosen = [document.sentences[i] for i in self.evidence]
        record: dict[str, Any] = {
            "document_id": self.document_id,
            "question_id": self.question_id,
            "question": question.text,
            "answer": None if question.answers is None else list(question.answers),
            "evidence": list(self.evidence),
            "sentences": [sentence.text for sentence in chosen],
            "spans": [[sentence.start, sentence.end] for sentence in chosen],
            "confidence": self.confidence,
            "flag": self.flag,
            "statements": [statement.to_record() for statement in self.statements],
            "given_as_gold": self.given_as_gold,
            "probabilities": list(self.probabilities),
        }
        if self.verdicts_given:
            record["verdicts_given"] = True
        if self.unseen:
            record["gold_unseen"] = list(self.unseen)
        if has_sources(document):
            record["sources"] = [source.to_record() for source in self.sources]
        if any(paragraph.id is not None for paragraph in document.paragraphs):
            record["paragraph_ids"] = [document.paragraphs[sentence.paragraph].id for sentence in chosen]
        return record

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Label":
        return cls(
            record["document_id"],
            record["question_id"],
            tuple(record["evidence"]),
            tuple(record["probabilities"]),
            record["confidence"],
            record["flag"],
            tuple(Statement.of(**statement) for statement in record.get("statements", ())),
            record.get("given_as_gold", False),
            tuple(record.get("gold_unseen", ())),
            tuple(Citation.of(**source) for source in record.get("sources", ())),
            record.get("verdicts_given", False),
        )


def label_column(labels: Iterable[Label] = ()) -> disk_lists.Column[Label]:
    column = disk_lists.records(from_row, to_row)
    for label in labels:
        column.append(label)
    return column


def to_row(label: Label) -> list[Any]:
    return [getattr(label, name) for name in Label.__dataclass_fields__]


def from_row(row: list[Any]) -> Label:
    document_id, question_id, evidence, probabilities, confidence, flag, statements, *origins = row
    given, unseen, cited, verdicts_given = origins
    return Label(
        document_id,
        question_id,
        tuple(evidence),
        tuple(probabilities),
        confidence,
        flag,
        tuple(Statement.of(*statement) for statement in statements),
        given,
        tuple(unseen),
        tuple(Citation.of(*source) for source in cited),
        verdicts_given,
    )
