"""MultiRC as SuperGLUE has it: plain text, and a label on each option. Hugging Face gives each a row."""

from collections.abc import Iterator
from typing import Any

from dpl.errors import DplError
from dpl.formats import choices, parts
from dpl.formats.columns import Columns
from dpl.formats.drafts import Draft, QuestionDraft
from dpl.formats.fields import as_id, as_list, as_string, as_text, index_cell, list_cell, need, normal, show
from dpl.formats.metadata import meta

_ROW = {"paragraph", "question", "answer", "label"}
_EXPORTED = {"evidence", "evidence_text", "evidence_probabilities"}
_IS_CORRECT = {
    "1": True,
    "yes": True,
    "true": True,
    "0": False,
    "no": False,
    "false": False,
    "-1": None,
    "": None,
}


def matches(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    passage = record.get("passage")
    if isinstance(passage, dict):
        return "questions" in passage
    row = _row(record)
    if not row.keys() >= _ROW:
        return False
    return "answer" in _ids(row) or (row.keys() - _EXPORTED == _ROW and _label(row) in _IS_CORRECT)


def read(record: dict[str, Any], columns: Columns) -> Iterator[Draft]:
    if isinstance(passage := record.get("passage"), dict):
        questions = parts.each(as_list(passage["questions"], "questions"), "question", _nested)
        extra = meta(record | passage, ("idx", "passage", "text", "questions"))
        yield Draft([parts.passage(need(passage, "text"))], questions, as_id(record.get("idx"), "idx"), extra)
        return
    row = _row(record)
    if not (ids := _ids(row)):
        choices.say("Each row was read as an option, which is right if its `label` is 1.")
    question = _question(row, [(row["answer"], _label(row))], ids.get("question"))
    question.record, question.is_one_option = record, True
    yield Draft([parts.passage(row["paragraph"])], [question], as_id(ids.get("paragraph")), shared=True)


def _row(record: dict[str, Any]) -> dict[str, Any]:
    return {normal(name) if normal(name) in {*_ROW, "idx"} else name: value for name, value in record.items()}


def _ids(row: dict[str, Any]) -> dict[str, Any]:
    """The numbers of the paragraph, question and answer. `Dataset.flatten` gives each a column."""
    ids = list_cell(row.get("idx"))
    flat = {name.removeprefix("idx."): id for name, id in row.items() if name.startswith("idx.")}
    return ids if isinstance(ids, dict) else flat


def _label(record: dict[str, Any]) -> str:
    return "" if record.get("label") is None else str(record["label"]).strip().casefold().removesuffix(".0")


def _nested(record: Any) -> QuestionDraft:
    items = as_list(need(record, "answers"), "answers")
    return _question(record, [(need(item, "text"), _label(item)) for item in items], record.get("idx"))


def _question(record: dict[str, Any], labelled: list[tuple[Any, str]], id: Any) -> QuestionDraft:
    if odd := [label for _, label in labelled if label not in _IS_CORRECT]:
        raise DplError(f"`label` must be 0 or 1, not {show(odd[0])}.")
    options = [
        ("" if text is None else as_text(text, "answer").strip(), _IS_CORRECT[label])
        for text, label in labelled
    ]
    is_hidden = all(is_correct is None for _, is_correct in options)
    evidence = index_cell(record.get("evidence"))
    return QuestionDraft(
        as_string(need(record, "question"), "question"),
        None if is_hidden else tuple(text for text, is_correct in options if is_correct),
        record,
        id=as_id(id, "idx"),
        options=tuple(text for text, _ in options if text),
        meta=meta(record, (*_ROW, "answers", "idx")),
        evidence=None if evidence is None else as_list(evidence, "evidence"),
        evidence_text=list_cell(record.get("evidence_text")),
    )
