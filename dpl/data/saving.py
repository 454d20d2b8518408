"""Write a corpus in the native layout, so that `load` gives it back."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from dpl.data.documents import Document, Gold, Key, Question
from dpl.system import safe_writing


def save(
    documents: Iterable[Document],
    gold: Gold,
    verdicts: Mapping[Key, Mapping[str, Any]],
    path: str | PathLike[str],
    inputs: Iterable[str],
) -> None:
    output = safe_writing.Output("a corpus", _is_saved)
    with (
        safe_writing.new_file(path, output, inputs=inputs) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as file,
    ):
        for document in documents:
            record = {
                "id": document.id,
                "paragraphs": list(_paragraphs(document)),
                "questions": [
                    {**_question(document, question, gold), **verdicts.get(Key(document.id, question.id), {})}
                    for question in document.questions
                ],
            }
            print(json.dumps(plain({**document.meta, **record}), ensure_ascii=False), file=file)


def _is_saved(path: Path) -> bool:
    """Known by the order of its fields."""
    record = json.loads(safe_writing.first_line(path))
    fields = [*list(record)[-3:], *list(record["questions"][0])[:2]]
    return fields == ["id", "paragraphs", "questions", "question_id", "question"]


def plain(value: Any) -> Any:
    """A copy of a Python, NumPy or pandas value, made of JSON's types."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=str)
    if isinstance(value, float) and math.isnan(value):
        return None
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _paragraphs(document: Document) -> Iterator[dict[str, Any]]:
    start = 0
    for paragraph in document.paragraphs:
        sentences = [document.sentences[index] for index in paragraph.sentences]
        end = len(document.text)
        if paragraph is not document.paragraphs[-1]:
            end = document.text.index("\n\n", sentences[-1].end if sentences else start)
        record: dict[str, Any] = {
            "sentences": [{**s.meta, "text": s.text} if s.meta else s.text for s in sentences]
        }
        if (text := document.text[start:end]) != " ".join(sentence.text for sentence in sentences):
            record["text"] = text
        named = {name: value for name, value in (("title", paragraph.title), ("id", paragraph.id)) if value}
        yield {**paragraph.meta, **named, **record}
        start = end + len("\n\n")


def _question(document: Document, question: Question, gold: Gold) -> dict[str, Any]:
    answers, evidence = question.answers, gold.get(Key(document.id, question.id))
    fields = {
        "question_id": question.id,
        "question": question.text,
        "answer": answers[0] if answers and len(answers) == 1 else answers,
        "aliases": question.aliases or None,
        "options": question.options or None,
        "evidence": evidence,
        "gold_alternatives": getattr(evidence, "alternatives", None) or None,
        "gold_unseen": sorted(getattr(evidence, "unseen", ())) or None,
    }
    given = {name: value for name, value in fields.items() if value is not None}
    return given | {name: value for name, value in question.meta.items() if name not in fields}
