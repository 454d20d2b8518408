"""Tables with a question a row, whose document is one passage or a list of retrieved ones."""

import re
from collections.abc import Iterator
from typing import Any

from dpl.errors import DplError
from dpl.formats import choices, parts
from dpl.formats.columns import Columns, missing
from dpl.formats.datasets import squad
from dpl.formats.delimited import FrameRow, Row
from dpl.formats.drafts import Draft, Passage, QuestionDraft
from dpl.formats.fields import MISSING, as_id, as_list, as_text, index_cell, list_cell, normal
from dpl.formats.metadata import meta

_NUMBER = re.compile(r"\s*-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?\s*")
# Semicolons separate cells where the comma marks decimals. 1,234 could be either, and is text.
_DECIMAL_COMMA = re.compile(r"(?!-?[1-9][0-9]{0,2},[0-9]{3}$)-?[0-9]+,[0-9]+([eE][-+]?[0-9]{1,2})?")
_LISTS = ("evidence_text", "gold_unseen")  # Besides the columns whose names are plurals.
_VERDICTS = ("label", "correct", "is_correct")


def matches(record: Any) -> bool:
    return isinstance(record, dict)


def read(record: dict[str, Any], columns: Columns) -> Iterator[Draft]:
    _check_is_a_row(record)
    found = parts.columns_of(record, columns)
    if not found.keys() & {"text", "sentences"} and "text" not in columns:
        hint = "To search a folder of documents for the passages, use --collection PATH."
        raise DplError(f"{missing('text', record, columns)} {hint}")
    values = _values(record, found, columns)
    passages = _passages(values, found)
    question = _question(record, values, found, passages)
    yield Draft(passages, [question], as_id(values.get("document_id")), shared=True)


def question_in(record: dict[str, Any], columns: Columns) -> QuestionDraft:
    """A row's question alone."""
    _check_is_a_row(record)
    found = parts.columns_of(record, columns)
    return _question(record, _values(record, found, columns), found, [])


def _check_is_a_row(record: dict[str, Any]) -> None:
    if {"confidence", "flag", "spans", "question_id"} <= record.keys():
        raise DplError("these are labels, not documents. Give the data that they were made from.")
    if record and all(isinstance(value, list | dict) for value in record.values()):
        raise DplError(
            "this table is stored by column. Give a DataFrame, or write `to_json(orient='records')`."
        )


def _values(record: dict[str, Any], found: Columns, columns: Columns) -> dict[str, Any]:
    for field, name in columns.items():
        if name and field not in found:
            raise missing(field, record, columns)
    return {field: _value(field, name, record) for field, name in found.items()}


def _question(
    record: dict[str, Any], values: dict[str, Any], found: Columns, passages: list[Passage]
) -> QuestionDraft:
    answer = values.get("answer")
    if answer is not None and values.get("answer_start") is not None:
        answer = {"text": answer, "answer_start": values["answer_start"]}
    if isinstance(answer, dict) or (isinstance(answer, list) and answer and isinstance(answer[0], dict)):
        question = parts.question(record, values | {"answer": squad.wordings(answer)[:1]}, found)
        if passages:
            question = squad.with_answers(question, answer, "\n\n".join(p.as_given for p in passages))
    else:
        question = parts.question(record, values, found)
    if isinstance(record, Row):
        question.meta = meta({name: _typed(record[name], record) for name in question.meta}, ())
    for name, value in question.meta.items():
        if normal(name) in _VERDICTS and question.answers and str(value).casefold() in ("0", "false"):
            choices.say(f"The column {name!r} was not used: every row's answer was taken to be right.")
    return question


def _passages(values: dict[str, Any], found: Columns) -> list[Passage]:
    text, title, ids = values.get("text"), values.get("title"), values.get("context_ids")
    if text is None and values.get("sentences") is None:
        raise DplError(f"the document is empty: `{found.get('text', 'sentences')}` has no value.")
    if isinstance(text, str) and normal(found["text"]).endswith("s") and re.match(r"""\[\s*['"{]""", text):
        raise DplError(f"`{found['text']}` holds a broken list. Write it as JSON.")
    if isinstance(text, dict):
        # Hugging Face stores a list of objects as an object of lists.
        lists = {name: value for name, value in text.items() if isinstance(value, list)}
        is_columns = lists == text and len({len(value) for value in lists.values()}) == 1
        rows = (dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True))
        text = list(rows) if is_columns else [text]
    passages = (
        parts.passages(text) if isinstance(text, list) else [parts.passage(text, values.get("sentences"))]
    )
    if title is not None:
        titles = title if isinstance(title, list) else [title] * len(passages)
        for passage, item in _beside(passages, titles, found["title"]):
            passage.title = passage.title or as_text(item or "", "title")
    if ids is not None:
        for passage, item in _beside(passages, list_cell(ids), found["context_ids"]):
            passage.id = as_id(item)
    return passages


def _beside(passages: list[Passage], values: Any, name: str) -> Iterator[tuple[Passage, Any]]:
    if len(as_list(values, name)) != len(passages):
        raise DplError(f"`{name}` has {len(values)} items for {len(passages)} passages.")
    return zip(passages, values, strict=True)


def _value(field: str, name: str, record: dict[str, Any]) -> Any:
    """Lists and objects come as text from CSV, and from whatever was made of a CSV file."""
    cell = record[name]
    may_hold_a_list = isinstance(record, Row) or normal(name).endswith("s") or field in _LISTS
    if not isinstance(cell, str) or not may_hold_a_list:
        return cell
    if not cell.strip():
        return None
    if field == "evidence":
        return index_cell(cell)
    value = cell if field in ("question", "question_id", "document_id") else list_cell(cell)
    # An answer may well be an interval or a set, such as [0, 1], or a piece of JSON.
    is_literal = not re.search("['\"]|^\\[\\]$", cell) or (isinstance(value, dict) and "text" not in value)
    if field == "answer" and is_literal:
        value = cell
    return value.strip() if type(record) is Row and isinstance(value, str) and field != "text" else value


def _typed(cell: Any, row: Row) -> Any:
    """Numbers and lists reach functions from a CSV file as they would from JSON."""
    if isinstance(row, FrameRow):
        return list_cell(cell)
    if cell.strip().casefold() in MISSING:
        return None
    if row.separator == ";" and _DECIMAL_COMMA.fullmatch(cell.strip()):
        return float(cell.replace(",", "."))
    if _NUMBER.fullmatch(cell):
        return int(cell) if cell.strip().lstrip("-").isdigit() else float(cell)
    return list_cell(cell)
