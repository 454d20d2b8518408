"""A question's denoised evidence, and its line in `labels.jsonl`."""

from dataclasses import dataclass
from typing import Any, Literal

from dpl.corpus import Document, Key, Question

Flag = Literal["no_answer", "unsupported"]


@dataclass(frozen=True, slots=True)
class Label:
    """`probabilities` has one number a sentence; `confidence` is the F1 that `evidence` is expected to score."""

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
        record = {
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
