"""A question's denoised evidence, and its line in `labels.jsonl`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from dpl.data.documents import Document, Key, Question
from dpl.system import disk_lists

Flag = Literal["no_answer", "unsupported"]


@dataclass(frozen=True, slots=True)
class Label:
    """`probabilities` has one number a sentence; `confidence` is the expected F1 of `evidence`."""

    document_id: str
    question_id: str
    evidence: tuple[int, ...]
    probabilities: tuple[float, ...]
    confidence: float
    flag: Flag | None = None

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
        )


def label_column(labels: Iterable[Label] = ()) -> disk_lists.Column[Label]:
    column = disk_lists.records(from_row, to_row)
    for label in labels:
        column.append(label)
    return column


def to_row(label: Label) -> list[Any]:
    return [*label.key, label.evidence, label.probabilities, label.confidence, label.flag]


def from_row(row: list[Any]) -> Label:
    return Label(row[0], row[1], tuple(row[2]), tuple(row[3]), row[4], row[5])
