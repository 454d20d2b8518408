"""Recognise each record's layout, join rows that share a passage, and give every question its key."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from dpl.corpus import Key, Source
from dpl.errors import DplError
from dpl.formats import dream, hotpotqa, multirc, native, quarel, race, squad, table, wiqa
from dpl.formats.columns import Columns
from dpl.formats.drafts import Draft, QuestionDraft
from dpl.formats.fields import at, show
from dpl.formats.files import File

# Tried in order: any object passes for a table's row.
_LAYOUTS = {
    "multirc": multirc,
    "race": race,
    "native": native,
    "squad": squad,
    "hotpotqa": hotpotqa,
    "dream": dream,
    "wiqa": wiqa,
    "quarel": quarel,
    "table": table,
}


@dataclass
class Collection:
    """Drafts by id and by key, in input order."""

    documents: dict[str, Draft] = field(default_factory=dict)
    questions: dict[Key, QuestionDraft] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)
    _repeats: Counter[str] = field(default_factory=Counter)
    _row_ids: dict[tuple[str, str], str] = field(default_factory=dict)

    def add(self, draft: Draft, file: File) -> None:
        content = [[passage.id, passage.title, passage.content] for passage in draft.passages]
        id = draft.id or self._generate("d", [content, draft.shared], unique=not draft.shared)
        first = self.documents.setdefault(id, draft)
        if first is not draft and not (first.shared and draft.shared):
            raise DplError(f"the document id {id!r} is already used ({first.place}). Ids must be unique.")
        if first is not draft and _sentences(first) != _sentences(draft):
            raise DplError(f"the document id {id!r} is already used for another text ({first.place}).")
        for number, question in enumerate(draft.questions, 1):
            is_row = draft.shared and len(draft.questions) == 1
            question.place = draft.place + ("" if is_row else f", question {question.id or number}")
            key = Key(id, question.id or self._generate("q", [id, question.text], unique=True))
            earlier = self.questions[key].place if key in self.questions else None
            # Where a table names no documents, a row's id is all that the user knows it by.
            if question.id and draft.shared and not draft.id:
                earlier = earlier or self._row_ids.get((file.name, question.id))
                self._row_ids[file.name, question.id] = question.place
            if earlier:
                hint = "If it names the document, use --column document_id=NAME." if is_row else ""
                raise DplError(
                    f"the question id {key.question_id!r} is already used ({earlier}). {hint}".strip()
                )
            self.questions[key] = question

    def _generate(self, prefix: str, content: Any, unique: bool) -> str:
        """An id made from content, so that it outlives renaming, shuffling and sampling the file."""
        id = prefix + hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]
        self._repeats[id] += 1
        return f"{id}-{self._repeats[id]}" if unique and self._repeats[id] > 1 else id


def _sentences(draft: Draft) -> list[tuple[str | None, list[str] | None]]:
    return [(passage.text, passage.sentences) for passage in draft.passages]


def collect(files: Iterable[File], columns: Columns) -> Collection:
    collection = Collection()
    for file in files:
        before = len(collection.questions)
        for place, record in file.records:
            with at(place):
                name = next((name for name, layout in _LAYOUTS.items() if layout.matches(record)), None)
                if name is None:
                    raise DplError(f"expected a document or a question, as an object, not {show(record)}.")
                for draft in _LAYOUTS[name].read(record, columns):
                    draft.place = place
                    collection.add(draft, file)
            if file.source and str(file.source) not in collection.sources:
                collection.sources[str(file.source)] = Source(str(file.source.absolute()), name)
        # A few of the files in RACE's archives have no questions.
        if len(collection.questions) == before and file.member is None:
            raise DplError(f"{file.name}: there are no questions.")
    if not collection.questions:
        raise DplError(f"{', '.join(collection.sources) or 'The input'}: there are no questions.")
    return collection
