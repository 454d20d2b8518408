"""DREAM: a dialogue's turns, its questions and its id, in a list of three."""

from collections.abc import Iterator
from typing import Any

from dpl.formats import parts
from dpl.formats.columns import Columns, find
from dpl.formats.drafts import Draft, QuestionDraft
from dpl.formats.fields import as_id, need


def matches(record: Any) -> bool:
    return isinstance(record, list) and len(record) in (2, 3) and all(isinstance(x, list) for x in record[:2])


def read(record: list[Any], columns: Columns) -> Iterator[Draft]:
    turns, questions, *rest = record
    drafts = parts.each(questions, "question", _question)
    yield Draft([parts.passage(None, turns)], drafts, as_id(rest[0]) if rest else None)


def _question(record: Any) -> QuestionDraft:
    need(record, "question")
    found = find(record, {"options": "choice"})
    return parts.question(record, {field: record[name] for field, name in found.items()}, found)
