"""HotpotQA and its kin, in the original layout (lists of pairs) and Hugging Face's (objects of lists)."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

from dpl.data.documents import Document
from dpl.errors import DplError
from dpl.formats import parts
from dpl.formats.columns import Columns
from dpl.formats.drafts import Draft, Passage
from dpl.formats.fields import as_text, list_cell, show

_log = logging.getLogger(__name__)


def matches(record: Any) -> bool:
    context = list_cell(record.get("context")) if isinstance(record, dict) else None
    if isinstance(context, dict):
        return isinstance(context.get("title"), list) and bool({"sentences", "content"} & context.keys())
    return isinstance(context, list) and any(
        isinstance(pair, list) and len(pair) == 2 and isinstance(pair[1], list) for pair in context
    )


def read(record: dict[str, Any], columns: Columns) -> Iterator[Draft]:
    context = list_cell(record["context"])
    pairs = _pairs(context, "context", "sentences" if "sentences" in context else "content")
    passages = parts.each(pairs, "paragraph", lambda pair: parts.passage(None, pair[1], pair[0]))
    found = parts.columns_of(record, {**columns, "text": "context", "evidence": ""})
    question = parts.question(
        record, {f: record[n] for f, n in found.items() if record[n] is not None}, found
    )
    if (facts := list_cell(record.get("supporting_facts"))) not in (None, ""):
        question.evidence = _indices(_pairs(facts, "supporting_facts", "sent_id"), passages, question.id)
    if question.evidence == [] and not question.answers:  # The test set.
        question.evidence = None
    question.may_be_hidden = True
    question.evidence_field = "supporting_facts"
    question.encode = partial(_facts, as_columns=isinstance(context, dict))
    yield Draft(passages, [question], question.id)


def _pairs(value: Any, name: str, second: str) -> list[Any]:
    if isinstance(value, dict):
        titles, others = value.get("title"), value.get(second)
        if isinstance(titles, list) and isinstance(others, list) and len(titles) == len(others):
            return list(zip(titles, others, strict=True))
    elif isinstance(value, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in value):
        return value
    raise DplError(f"`{name}` must pair each `title` with its `{second}`, but is {show(value)}.")


def _indices(facts: list[Any], passages: list[Passage], id: str | None) -> list[int] | None:
    """The published files have facts that point past their paragraph, or to one that was not retrieved."""
    places = [(passage.title.strip(), n) for passage in passages for n in range(len(passage.sentences or ()))]
    indices = []
    facts = [(as_text(title, "title").strip(), number) for title, number in facts]
    for title, number in facts:
        if type(number) is not int or number < 0:
            raise DplError(f"`supporting_facts` needs sentence numbers from 0, not {show(number)}.")
        if (title, number) in places:
            indices.append(places.index((title, number)))
        else:
            # In the fullwiki setting, thousands of facts name a title that was not retrieved.
            level = logging.WARNING if (title, 0) in places else logging.INFO
            _log.log(
                level, "Question %s: supporting fact %s is not in the context; left out.", id, [title, number]
            )
    if facts and not indices and {title for title, _ in facts} <= {title for title, _ in places}:
        raise DplError(f"every supporting fact is out of range: {show(facts)}.")
    return indices if indices or not facts else None


def _facts(document: Document, evidence: tuple[int, ...], as_columns: bool) -> Any:
    paragraphs = [document.paragraphs[document.sentences[index].paragraph] for index in evidence]
    facts = [[p.title, index - p.sentences.start] for p, index in zip(paragraphs, evidence, strict=True)]
    return {"title": [f[0] for f in facts], "sent_id": [f[1] for f in facts]} if as_columns else facts
