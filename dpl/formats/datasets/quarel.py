"""QuaRel: a story, a question and options (A) and (B) in one string, with an index or a letter as answer."""

import re
from collections.abc import Iterator
from typing import Any

from dpl.errors import DplError
from dpl.formats import parts
from dpl.formats.columns import Columns, find
from dpl.formats.drafts import Draft
from dpl.formats.fields import as_text, index_cell, list_cell, normal, show
from dpl.text.sentences import split

_LABELS = ("answer_index", "label")
_PARTS = re.compile(r"(.*)\(A\)(.*)\(B\)(.*)", re.DOTALL)
_AFTER_OPTION = re.compile(r"([\s,;.?]|\bor\b)+$")


def matches(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    found = find(record, {})
    text = record.get(found.get("question"))
    return isinstance(text, str) and not {"text", "sentences", "options"} & found.keys() and "(A)" in text


def read(record: dict[str, Any], columns: Columns) -> Iterator[Draft]:
    names = {normal(name): name for name in record}
    found = find(record, columns)
    if "answer" not in columns and (labels := [names[name] for name in _LABELS if name in names]):
        found["answer"] = labels[0]
    text = record[found["question"]]
    match = _PARTS.fullmatch(as_text(text, "question"))
    options = [_AFTER_OPTION.sub("", option).strip() for option in match.groups()[1:]] if match else []
    if not match or not all(options) or "(C)" in text:
        raise DplError(f"a question with no passage must end in two options, (A) and (B): {show(text)}.")
    story, asked = _story_and_question(match[1].strip())
    values = {
        "question": asked,
        "question_id": record.get(found.get("question_id", "id")),
        "options": options,
        "evidence": index_cell(record.get(found.get("evidence", "evidence"))),
        "evidence_text": list_cell(record.get("evidence_text")),
    }
    if "answer" in found and record[found["answer"]] is not None:
        values["answer"] = _answer(record[found["answer"]], found["answer"], options)
    yield Draft([parts.passage(story)], [parts.question(record, values, found)], shared=True)


def _story_and_question(stem: str) -> tuple[str, str]:
    """The question begins with the sentence that has the blank, or the last. A lone sentence is both."""
    spans = split(stem, "en") or [(0, 0)]
    start = next((start for start, end in spans if "__" in stem[start:end]), spans[-1][0])
    return stem[:start].strip() or stem, stem[start:]


def _answer(value: Any, name: str, options: list[str]) -> str:
    label = as_text(value, name).strip()
    if not label or label in options:
        return label
    keys = "01" if normal(name) == "answer_index" else "AB"
    if (option := dict(zip(keys, options, strict=True)).get(label.strip("()").upper())) is None:
        raise DplError(f"`{name}` must be {keys[0]} or {keys[1]}, not {show(value)}.")
    return option
