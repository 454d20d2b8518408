"""SQuAD 1 and 2: articles of paragraphs, with each answer's offset. The flat layout is read as a table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from dpl.errors import DplError
from dpl.formats import parts
from dpl.formats.columns import Columns
from dpl.formats.drafts import Draft, QuestionDraft
from dpl.formats.fields import as_id, as_list, as_string, as_text, need, show
from dpl.formats.metadata import meta


def matches(record: Any) -> bool:
    if not isinstance(record, dict) or "questions" in record:
        return False
    paragraphs = record.get("paragraphs")
    return "qas" in record or (
        isinstance(paragraphs, list) and any(isinstance(p, dict) and "qas" in p for p in paragraphs)
    )


def read(record: dict[str, Any], columns: Columns) -> Iterator[Draft]:
    def paragraph(item: Any) -> Draft:
        passage = parts.passage(need(item, "context"), title=record.get("title"))
        questions = as_list(need(item, "qas"), "qas")
        drafts = parts.each(questions, "question", lambda qa: _question(qa, passage.as_given))
        extra = meta(record | item, ("title", "paragraphs", "context", "qas"))
        return Draft([passage], drafts, meta=extra, shared=True)

    yield from parts.each([record] if "qas" in record else record["paragraphs"], "paragraph", paragraph)


def _question(record: Any, text: str) -> QuestionDraft:
    question = QuestionDraft(
        as_string(need(record, "question"), "question"),
        None,
        record,
        id=as_id(record.get("id")),
        meta=meta(record, ("id", "question", "answers", "is_impossible", "plausible_answers")),
        evidence=None if record.get("evidence") is None else as_list(record["evidence"], "evidence"),
        evidence_text=record.get("evidence_text"),
    )
    if record.get("is_impossible") is True:
        return replace(question, answers=(), evidence=question.evidence or [])
    answers = record.get("answers")
    if answers is None or (record.get("is_impossible") is False and not answers):
        return question
    return with_answers(question, answers, text)


def with_answers(question: QuestionDraft, answers: Any, text: str) -> QuestionDraft:
    """The first answer, the others as aliases, and as gold the sentence where the first one starts."""
    pairs, texts = _pairs(answers), tuple(wordings(answers))
    evidence = question.evidence
    if evidence is None and not texts:  # That is how SQuAD 2 marks a question that has no answer.
        evidence = []
    elif evidence is None and texts[0].strip() and pairs[0][1] not in (None, -1, "-1"):
        start = _start(texts[0].strip(), pairs[0][1], text)
        evidence = [[start, start + 1]]
    aliases = texts[1:] + question.aliases
    return replace(question, answers=texts[:1], aliases=aliases, evidence=evidence, may_be_hidden=not texts)


def wordings(answers: Any) -> list[str]:
    return [as_text(wording, "text") for wording, _ in _pairs(answers) if wording is not None]


def _pairs(answers: Any) -> list[tuple[Any, Any]]:
    """Each wording with its offset."""
    if isinstance(answers, dict):
        texts, starts = need(answers, "text"), answers.get("answer_start")
        return list(zip_longest(*(v if isinstance(v, list) else [v] for v in (texts, starts))))
    items = [a if isinstance(a, dict) else {"text": a} for a in as_list(answers, "answers")]
    return [(need(item, "text"), item.get("answer_start")) for item in items]


def _start(answer: str, start: Any, text: str) -> int:
    if isinstance(start, str) and re.fullmatch(r"[0-9]{1,12}(\.0)?", start):
        start = float(start)
    if not isinstance(start, int | float):
        raise DplError(f"`answer_start` must be a number, not {show(start)}.")
    if not 0 <= start < len(text):
        raise DplError(f"`answer_start` is {start:.0f}, but the text has {len(text)} characters.")
    if text.startswith(answer, int(start)):
        return int(start)
    # Offsets drift by a few characters when a text's white space is tidied or its line ends change.
    places = (match.start() for match in re.finditer(re.escape(answer), text))
    return min(places, key=lambda place: abs(place - start), default=int(start))
