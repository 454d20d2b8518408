"""RACE: an article with lists of questions, options and letters, or Hugging Face's row a question."""

from collections.abc import Iterator
from typing import Any

from dpl.errors import DplError
from dpl.formats import options, parts
from dpl.formats.columns import Columns
from dpl.formats.drafts import Draft, QuestionDraft
from dpl.formats.fields import as_id, as_list, as_string, list_cell, need
from dpl.formats.metadata import meta

_PER_QUESTION = {
    "questions": "question",
    "options": "options",
    "answers": "answer",
    "evidence": "evidence",
    "evidence_text": "evidence_text",
}


def matches(record: Any) -> bool:
    names = record.keys() if isinstance(record, dict) else set()
    return {"article", "options"} <= names and bool({"questions", "example_id"} & names)


def read(record: dict[str, Any], columns: Columns) -> Iterator[Draft]:
    passages = [parts.passage(need(record, "article"))]
    if "questions" not in record:
        question = _question(record)
        question.meta = meta(record, ("article", "example_id", *_PER_QUESTION.values()))
        yield Draft(passages, [question], as_id(record["example_id"]), shared=True)
        return
    lists = {name: as_list(record[name], name) for name in _PER_QUESTION if name in record}
    if len({len(values) for values in lists.values()}) > 1:
        raise DplError(f"the lists differ in length: {', '.join(f'{len(v)} {n}' for n, v in lists.items())}.")
    names = [_PER_QUESTION[name] for name in lists]
    rows = [dict(zip(names, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    questions = parts.each(rows, "question", _question)
    for position, question in enumerate(questions):
        question.record, question.position = record, position
    yield Draft(passages, questions, as_id(record.get("id")), meta(record, ("id", "article", *lists)))


def _question(row: dict[str, Any]) -> QuestionDraft:
    offered = options.read(list_cell(need(row, "options")))
    answer, evidence = row.get("answer"), list_cell(row.get("evidence"))
    return QuestionDraft(
        as_string(need(row, "question"), "question"),
        None
        if answer is None
        else (options.lettered(as_string(answer, "answer"), offered),)
        if answer
        else (),
        row,
        options=tuple(offered.values()),
        evidence_text=list_cell(row.get("evidence_text")),
        evidence=None if evidence in (None, "") else as_list(evidence, "evidence"),
    )
