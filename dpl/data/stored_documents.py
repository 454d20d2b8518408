"""The form in which runs and temporary files keep a document: whole, and with no need to split it again."""

from typing import Any

from dpl.data.documents import Document, Paragraph, Question, Sentence
from dpl.data.saving import plain


def to_record(document: Document) -> dict[str, Any]:
    """Everything in a document, in JSON's types."""
    return {
        "id": document.id,
        "text": document.text,
        "sentences": [
            [s.start, s.end, s.paragraph, plain(s.meta) if s.meta else {}] for s in document.sentences
        ],
        "paragraphs": [
            {
                "sentences": [p.sentences.start, p.sentences.stop],
                "title": p.title,
                "id": p.id,
                "meta": plain(p.meta),
            }
            for p in document.paragraphs
        ],
        "questions": list(map(question_record, document.questions)),
        "meta": plain(document.meta),
    }


def question_record(question: Question) -> dict[str, Any]:
    return {
        "id": question.id,
        "text": question.text,
        "answers": None if question.answers is None else list(question.answers),
        "aliases": list(question.aliases),
        "options": list(question.options),
        "meta": plain(question.meta) if question.meta else {},
    }


def from_record(record: dict[str, Any]) -> Document:
    """The document that `to_record` was given."""
    text = record["text"]
    return Document(
        record["id"],
        text,
        tuple(Sentence(text[start:end], start, end, *rest) for start, end, *rest in record["sentences"]),
        tuple(
            Paragraph(range(*p["sentences"]), p["title"], p["id"], p["meta"]) for p in record["paragraphs"]
        ),
        tuple(
            Question(
                q["id"],
                q["text"],
                None if q["answers"] is None else tuple(q["answers"]),
                tuple(q["aliases"]),
                tuple(q["options"]),
                q["meta"],
            )
            for q in record["questions"]
        ),
        record["meta"],
    )
