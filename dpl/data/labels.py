"""A question's denoised evidence, and its line in `labels.jsonl`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from dpl.data.documents import Document, Key, Question
from dpl.system import disk_lists

Flag = Literal["no_answer", "unsupported"]
Support = Literal["supported", "unsupported", "contradicted"]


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

    @property
    def key(self) -> Key:
        return Key(self.document_id, self.question_id)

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
            "probabilities": list(self.probabilities),
        }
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
        )


def label_column(labels: Iterable[Label] = ()) -> disk_lists.Column[Label]:
    column = disk_lists.records(from_row, to_row)
    for label in labels:
        column.append(label)
    return column


def to_row(label: Label) -> list[Any]:
    return [*label.key, label.evidence, label.probabilities, label.confidence, label.flag, label.statements]


def from_row(row: list[Any]) -> Label:
    return Label(
        row[0], row[1], tuple(row[2]), tuple(row[3]), row[4], row[5], tuple(Statement.of(*s) for s in row[6])
    )
