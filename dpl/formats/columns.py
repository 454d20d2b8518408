"""Which of a row's columns holds which field."""

import shlex
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from dpl.errors import DplError
from dpl.formats import choices, options
from dpl.formats.fields import is_blank, normal

Columns = Mapping[str, str]

# For each field, the names that it usually goes by, best first.
USUAL_NAMES = {
    "question": "question query question_text user_input prompt q input",
    "answer": "answer answer_text correct_answer gold_answer answers golden_answers gold_answers "
    "ground_truth ground_truths reference reference_answer expected_output expected_answer response output "
    "actual_output generated_answer answer_key claim statement a",
    "text": "context passage text document article paragraph story contexts retrieved_contexts passages "
    "documents paragraphs ctxs docs chunks retrieval_context document_text passage_text content body doc "
    "reference_contexts ground_truth_contexts ground_truth_context",
    "sentences": "sentences",
    "title": "title titles",
    "context_ids": "context_ids retrieved_context_ids passage_ids paragraph_ids document_ids doc_ids "
    "chunk_ids contexts_ids ids",
    "document_id": "document_id doc_id passage_id context_id article_id paragraph_id story_id",
    "question_id": "question_id qid query_id id",
    "options": "options choices",
    "aliases": "aliases answer_aliases",
    "answer_start": "answer_start",
    "evidence": "evidence gold_evidence",
    "evidence_text": "evidence_text",
    "gold_alternatives": "gold_alternatives",
    "gold_unseen": "gold_unseen",
}


def check(columns: Columns | None) -> Columns:
    """The user's choices by field, where `context=…` is as good as `text=…`."""
    fields = {name: field for field, names in USUAL_NAMES.items() for name in names.split()}
    for field in columns or {}:
        if normal(field) not in fields:
            raise DplError(f"There is no field `{field}` to map. The fields are: {', '.join(USUAL_NAMES)}.")
    return {fields[normal(field)]: name for field, name in (columns or {}).items()}


def find(names: Iterable[str], columns: Columns) -> dict[str, str]:
    """Field to column, for the fields that are there. The user's choices come first."""
    return {field: fitting[0] for field, fitting in candidates(names, columns).items()}


def candidates(names: Iterable[str], columns: Columns) -> Mapping[str, list[str]]:
    """For each field that is there, the columns that could hold it, best first."""
    return _candidates(tuple(names), tuple(columns.items()))


@lru_cache(256)
def _candidates(names: tuple[str, ...], given: tuple[tuple[str, str], ...]) -> dict[str, list[str]]:
    by_normal = {normal(name): name for name in reversed(names)}
    found = {
        field: [name if name in names else by_normal[normal(name)]]
        for field, name in given
        if name and normal(name) in by_normal
    }
    taken = {*options.columns(names), *(name for [name] in found.values())}
    for field, usual in USUAL_NAMES.items():
        fitting = [name for wanted in usual.split() for name in names if normal(name) == wanted]
        if field not in dict(given) and (fitting := [name for name in fitting if name not in taken]):
            found[field] = fitting
    return found


def say_picks(record: Mapping[str, Any], found: Columns, columns: Columns) -> None:
    """Say which column was taken, wherever another could have been and holds something else."""
    for field, fitting in candidates(record, columns).items():
        if (taken := found.get(field)) and len(fitting) > 1:
            others = [
                name for name in fitting if record[name] != record[taken] and not is_blank(record[name])
            ]
            if others:
                choices.say(
                    f"The {field} was read from the column {taken!r}, not from "
                    f"{' or '.join(map(repr, others))}. "
                    f"To change that, use --column {field}={shlex.quote(others[0])}."
                )


def missing(field: str, names: Iterable[str], columns: Columns) -> DplError:
    listed = ", ".join(repr(name[:30]) for name in list(names)[:20])
    if columns.get(field):
        return DplError(f"there is no column {columns[field]!r} for `{field}` among {listed}.")
    return DplError(f"no `{field}` field among {listed}. If it has another name, use --column {field}=NAME.")
