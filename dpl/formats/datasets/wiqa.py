"""WIQA: what-if questions about a process, in AI2's nested layout and Hugging Face's flat one."""

from collections.abc import Iterator
from typing import Any

from dpl.errors import DplError
from dpl.formats import parts
from dpl.formats.columns import Columns
from dpl.formats.drafts import Draft
from dpl.formats.fields import as_list, as_string, as_texts, index_cell, list_cell, need, normal, show
from dpl.formats.metadata import meta

_OPTIONS = ("more", "less", "no effect")
_READ = {"stem", "para_steps", "answer_label", "answer_label_as_choice", "choices", "ques_id"}
_AI2_NAMES = {
    "question_stem": "stem",
    "question_para_step": "para_steps",
    "metadata_question_id": "ques_id",
}


def matches(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    question = record.get("question")
    return "para_steps" in question if isinstance(question, dict) else "para_steps" in _flat(record)


def read(record: dict[str, Any], columns: Columns) -> Iterator[Draft]:
    fields = _flat(record)
    steps = as_texts(as_list(list_cell(need(fields, "para_steps")), "para_steps"), "para_steps")
    values = {
        "question": as_string(need(fields, "stem"), "stem").strip(),
        "question_id": fields.get("ques_id"),
        "options": list(_OPTIONS),
        "evidence": index_cell(record.get("evidence")),
    }
    if (label := fields.get("answer_label")) is not None:
        values["answer"] = _answer(label)
    question = parts.question(record, values, {"answer": "answer_label", "evidence": "evidence"})
    question.meta = meta(fields, _READ)
    # Many published paragraphs end with an empty step.
    yield Draft([parts.passage(None, [step for step in steps if step.strip()])], [question], shared=True)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """The fields of either layout on one level, under AI2's names."""
    fields: dict[str, Any] = {}
    for name, value in record.items():
        if name in ("question", "metadata") and isinstance(value, dict):
            fields |= value
        else:
            fields[_AI2_NAMES.get(normal(name), normal(name).removeprefix("metadata_"))] = value
    return fields


def _answer(label: Any) -> str:
    answer = normal(as_string(label, "answer_label")).replace("_", " ")
    if answer not in (*_OPTIONS, ""):
        raise DplError(f"`answer_label` must be more, less or no_effect, not {show(label)}.")
    return answer
