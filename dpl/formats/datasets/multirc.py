"""MultiRC: sentences numbered in markup, and options of which several may be correct."""

import re
from collections.abc import Iterator
from typing import Any

from dpl.errors import DplError
from dpl.formats import parts
from dpl.formats.columns import Columns
from dpl.formats.drafts import Draft, QuestionDraft
from dpl.formats.fields import as_id, as_list, as_string, as_text, need, show
from dpl.formats.metadata import meta

_MARKER = re.compile(r"<b>\s*Sent \d+:\s*</b>")


def matches(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(p := record.get("paragraph"), dict) and "questions" in p


def read(record: dict[str, Any], columns: Columns) -> Iterator[Draft]:
    paragraph = record["paragraph"]
    before, *marked = _MARKER.split(as_string(need(paragraph, "text"), "text"))
    if before.strip():
        raise DplError("`text` must begin with MultiRC's marker, <b>Sent 1: </b>.")
    sentences = [re.sub(r"<br\s*/?>\s*$", "", sentence) for sentence in marked]
    questions = parts.each(as_list(paragraph["questions"], "questions"), "question", _question)
    extra = meta(record | paragraph, ("id", "paragraph", "text", "questions"))
    yield Draft([parts.passage(None, sentences)], questions, as_id(record.get("id")), extra)


def _question(record: Any) -> QuestionDraft:
    text = as_string(need(record, "question"), "question")
    items = as_list(record.get("answers", []), "answers")
    options = tuple(as_text(need(item, "text"), "text") for item in items)
    marks = [item.get("isAnswer") for item in items]
    if odd := [mark for mark in marks if mark not in (True, False, None)]:
        raise DplError(f"`isAnswer` must be true or false, not {show(odd[0])}.")
    is_answered = "answers" in record and (not marks or any(mark is not None for mark in marks))
    gold = record.get("sentences_used")
    return QuestionDraft(
        text,
        tuple(option for option, mark in zip(options, marks, strict=True) if mark) if is_answered else None,
        record,
        id=as_id(record.get("idx"), "idx"),
        options=options,
        meta=meta(record, ("question", "answers", "idx")),
        evidence=None if gold is None else as_list(gold, "sentences_used"),
        may_be_hidden=True,
        evidence_field="sentences_used",
    )
