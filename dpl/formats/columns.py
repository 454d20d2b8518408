"""Which of a row's columns holds which field."""

from collections.abc import Iterable, Mapping

from dpl.errors import DplError
from dpl.formats.fields import normal

Columns = Mapping[str, str]

# For each field, the names that it usually goes by, best first.
USUAL_NAMES = {
    "question": "question query question_text user_input prompt q input",
    "answer": "answer answer_text correct_answer gold_answer answers golden_answers gold_answers "
    "ground_truth ground_truths reference reference_answer response output answer_key claim statement a",
    "text": "context passage text document article paragraph story contexts retrieved_contexts passages "
    "documents paragraphs ctxs docs chunks retrieval_context document_text passage_text content body doc",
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
    names = list(names)
    free = {normal(name): name for name in reversed(names)}
    found = {
        field: name if name in names else free[normal(name)]
        for field, name in columns.items()
        if name and normal(name) in free
    }
    for field, usual in USUAL_NAMES.items():
        matches = (free[name] for name in usual.split() if name in free and free[name] not in found.values())
        if field not in columns and (match := next(matches, None)):
            found[field] = match
    return found


def missing(field: str, names: Iterable[str], columns: Columns) -> DplError:
    listed = ", ".join(repr(name[:30]) for name in list(names)[:20])
    if columns.get(field):
        return DplError(f"there is no column {columns[field]!r} for `{field}` among {listed}.")
    return DplError(f"no `{field}` field among {listed}. If it has another name, use --column {field}=NAME.")
