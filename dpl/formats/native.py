"""dpl's own layout, a document a record."""

from collections.abc import Iterator
from typing import Any

from dpl.errors import DplError
from dpl.formats import parts
from dpl.formats.columns import Columns, find, say_picks
from dpl.formats.drafts import Draft, QuestionDraft
from dpl.formats.fields import as_id, as_list, need
from dpl.formats.metadata import meta

_QUESTION_FIELDS = (
    "question",
    "question_id",
    "answer",
    "aliases",
    "options",
    "evidence",
    "gold_alternatives",
    "gold_unseen",
    "evidence_text",
)


def matches(record: Any) -> bool:
    return isinstance(record, dict) and "questions" in record


def read(record: dict[str, Any], columns: Columns) -> Iterator[Draft]:
    found = find(record, {field: name for field, name in columns.items() if field not in _QUESTION_FIELDS})
    text = "text" if "text" in record and "text" not in columns else found.get("text", "text")
    id = "id" if "id" in record and "document_id" not in columns else found.get("document_id", "id")
    say_picks(
        record, {"text": text} if record.get(text) and record.get("paragraphs") is None else {}, columns
    )
    known = {id, text, "sentences", "paragraphs", "questions"}
    # `is not None`, because Parquet and pandas give every record every field.
    if record.get("paragraphs") is not None:
        if record.get("text") is not None or record.get("sentences") is not None:
            raise DplError("give `paragraphs`, or `text` or `sentences`, but not both.")
        passages = parts.passages(as_list(record["paragraphs"], "paragraphs"))
    else:
        passages = [parts.passage(record.get(text), record.get("sentences"), record.get("title"))]
    questions = as_list(need(record, "questions"), "questions")
    drafts = parts.each(questions, "question", lambda item: _question(item, columns))
    yield Draft(passages, drafts, as_id(record.get(id)), meta(record, known))


def _question(record: Any, columns: Columns) -> QuestionDraft:
    if not isinstance(record, dict):
        need(record, "question")
    found = parts.columns_of(record, columns, _QUESTION_FIELDS)
    values = {field: record[name] for field, name in found.items() if record[name] is not None}
    return parts.question(record, values, found)
