"""Questions that come without passages, because those are to be found in a collection."""

from collections import Counter
from typing import Any

from dpl.data.documents import Document
from dpl.errors import DplError
from dpl.formats import choices, limits, table
from dpl.formats.collector import Collector, generated_id
from dpl.formats.columns import Columns, find
from dpl.formats.drafts import Draft
from dpl.formats.fields import normal, show

_ABOUT_A_PASSAGE = ("text", "sentences", "title", "context_ids", "document_id")
_GOLD_IN_A_PASSAGE = ("evidence", "evidence_text", "answer_start", "gold_alternatives", "gold_unseen")


class _Unsearched(Draft):
    def __post_init__(self) -> None:
        """It has no text yet."""


class QuestionCollector(Collector):
    """Each question gets an empty document, with its own id."""

    def __init__(
        self, language: str, columns: Columns, require_answers: bool = False, skip_bad: bool = False
    ) -> None:
        super().__init__(language, columns, require_answers, skip_bad)
        self._times_asked = Counter[str]()

    def _read(self, record: Any) -> tuple[str, list[Draft]]:
        if not isinstance(record, dict) or "questions" in record:
            raise DplError(f"with a collection, give a question in each row or line, not {show(record)}.")
        limits.check_nesting(record)
        found, columns = find(record, self._columns), dict(self._columns)
        if "question" not in found and "question" not in columns and normal(found.get("text", "")) == "text":
            columns["question"] = found.pop("text")  # As in BEIR's queries.
        if passage := found.get("text") or found.get("sentences"):
            choices.say(
                f"The column {passage!r} was not used: each question's passages come from the collection."
            )
        columns |= dict.fromkeys((*_ABOUT_A_PASSAGE, *_GOLD_IN_A_PASSAGE), "")
        question = table.question_in(record, columns)
        question.meta.pop(passage or "", None)
        if not question.id:
            id = generated_id("q", question.text or question.answers)
            self._times_asked[id] += 1
            question.id = id if self._times_asked[id] == 1 else f"{id}-{self._times_asked[id]}"
        if earlier := self._documents.get(question.id):
            raise DplError(f"the question id {question.id!r} is already used ({earlier.place}).")
        return "questions", [_Unsearched([], [question], question.id, shared=True)]

    def _assemble(self, id: str, draft: Draft) -> Document:
        return Document(id, "", (), (), ())
