"""Gather records into a corpus: join rows that share a passage, and give every question its key."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from dpl.data.corpus import Corpus, Source
from dpl.data.documents import Document, Key, Question
from dpl.errors import DplError
from dpl.formats import choices, files, gold_sources, layouts, limits, verdicts
from dpl.formats.assembly import assemble, gold_of
from dpl.formats.columns import Columns
from dpl.formats.drafts import Draft, QuestionDraft
from dpl.formats.fields import at
from dpl.formats.parsing import File
from dpl.formats.spool import Spool


class Added(NamedTuple):
    key: Key
    draft: Draft
    question: QuestionDraft


class _Addition(NamedTuple):
    """What one record adds to a document."""

    document: Document | None  # Without questions; None if an earlier record gave it.
    questions: list[Question]


@dataclass(slots=True)
class _Known:
    """What stays in memory of a document, to check later records against."""

    id: str
    position: int
    place: str
    content: int | None  # A hash of the passages, if later rows may share them.
    sentences: int
    questions: int = 0


class Collector:
    """A record is added whole or not at all. Only ids, places and gold stay in memory."""

    def __init__(
        self, language: str, columns: Columns, require_answers: bool = False, skip_bad: bool = False
    ) -> None:
        self.places: dict[Key, str] = {}  # Each question's record, in input order.
        self._language, self._columns = language, columns
        self._require_answers, self._skip_bad = require_answers, skip_bad
        self._documents: dict[str, _Known] = {}
        self._row_ids: dict[str, str] = {}  # In the current file.
        self._gold: dict[Key, tuple[int, ...]] = {}
        self._verdicts: dict[Key, dict[str, Any]] = {}
        self._gold_sources: dict[Key, Any] = {}
        self._with_options: dict[Key, None] = {}  # The questions that have a record for each option.
        self._repeats: dict[str, int] = {}
        self._sources: dict[str, Source] = {}
        self._skipped: list[str] = []
        self._spool = Spool()
        self._latest: Document | None = None

    def open(self, source: Any) -> Iterator[File]:
        return files.read(source, self._columns, self._reject)

    def add(self, file: File) -> None:
        for _ in self.adding(file):
            pass

    def adding(self, file: File) -> Iterator[tuple[str, Any, list[Added]]]:
        """Add a file's records, and yield each good one with its place and its questions."""
        before, skipped, self._row_ids = len(self.places), len(self._skipped), {}
        golds, in_doubt = len(self._gold), set[Key]()
        for place, record in file.records:
            tables: list[dict[Any, Any]] = [
                self.places,
                self._documents,
                self._row_ids,
                self._gold,
                self._verdicts,
                self._gold_sources,
                self._with_options,
            ]
            sizes = list(map(len, tables))
            try:
                with at(place):
                    layout, drafts = self._read(record)
                added, documents = self._check(drafts, place)
            except DplError as error:
                for table, size in zip(tables, sizes, strict=True):
                    while len(table) > size:
                        table.popitem()
                self._reject(error)
                continue
            self._keep(documents)
            in_doubt.update(key for key, _, q in added if q.may_be_hidden and self._gold.get(key) == ())
            if file.source and str(file.source) not in self._sources:
                self._sources[str(file.source)] = Source(str(file.source.absolute()), layout)
            yield place, record, added
        if in_doubt and len(in_doubt) == len(self._gold) - golds:
            choices.say(f"All the gold in {file.source or file.name} is empty, so it was taken to be hidden.")
            for key in in_doubt:
                del self._gold[key]
        # A few of the files in RACE's archives have no questions.
        if len(self.places) == before and file.member is None:
            raise self._nothing(file.name, self._skipped[skipped:])

    def corpus(self) -> Corpus:
        if not self.places:
            raise self._nothing(", ".join(self._sources) or "The input", self._skipped)
        self._documents.clear()
        sources, order, skipped = tuple(self._sources.values()), tuple(self.places), tuple(self._skipped)
        return Corpus(
            self._spool.finished(),
            self._gold,
            self._language,
            sources,
            order,
            dict(self._columns),
            skipped,
            gold_verdicts=self._verdicts,
            gold_sources=self._gold_sources,
        )

    def _read(self, record: Any) -> tuple[str, list[Draft]]:
        return layouts.read(record, self._columns)

    def _assemble(self, id: str, draft: Draft) -> Document:
        return assemble(id, draft, self._language)

    def _reject(self, error: DplError) -> None:
        if not self._skip_bad:
            raise error from None
        self._skipped.append(str(error))

    @staticmethod
    def _nothing(name: str, skipped: list[str]) -> DplError:
        if skipped:
            return DplError(f"{skipped[0]} No good record is left in {name}.")
        return DplError(f"{name}: there are no questions.")

    def _check(self, drafts: list[Draft], place: str) -> tuple[list[Added], dict[str, _Addition]]:
        added, additions = [], dict[str, _Addition]()
        for draft in filter(lambda draft: draft.questions, drafts):
            with at(place):
                known, document = self._document(draft, place)
                addition = additions.setdefault(known.id, _Addition(document, []))
                count = known.questions + len(addition.questions) + len(draft.questions)
                limits.check_document(known.sentences, count)
            is_row = draft.shared and len(draft.questions) == 1
            for number, q in enumerate(draft.questions, 1):
                with at(place if is_row else f"{place}, question {q.id or number}"):
                    key = self._key(known.id, draft, q, place)
                    if self._require_answers and q.answers is None:
                        raise DplError(
                            "the question has no answer. Denoising needs answers (name their column with "
                            "--column answer=NAME); to find evidence without them, use `dpl extract`."
                        )
                    if q.evidence is not None or q.alternatives:
                        self._gold[key] = gold_of(q, draft, addition.document or self._earlier(known))
                    if judged := verdicts.fields_in(q.record):
                        self._verdicts[key] = judged
                    if not draft.passages and (cited := gold_sources.field_in(q.record)) is not None:
                        self._gold_sources[key] = cited
                addition.questions.append(
                    Question(key.question_id, q.text, q.answers, q.aliases, q.options, q.meta)
                )
                added.append(Added(key, draft, q))
        return added, additions

    def _keep(self, additions: dict[str, _Addition]) -> None:
        for id, (document, questions) in additions.items():
            known = self._documents[id]
            known.questions += len(questions)
            if document is None:
                self._spool.add_questions(known.position, questions)
            else:
                self._spool.add(replace(document, questions=tuple(questions)))

    def _document(self, draft: Draft, place: str) -> tuple[_Known, Document | None]:
        """The document too, if it is new."""
        id = draft.id
        if id is None:
            id = generated_id("d", [[[p.id, p.title, p.content] for p in draft.passages], draft.shared])
            id = self._numbered(id) if id in self._documents and not draft.shared else id
        content = None
        if draft.shared:
            content = hash(tuple((p.text, p.sentences and tuple(p.sentences)) for p in draft.passages))
        if (known := self._documents.get(id)) is None:
            document = self._assemble(id, draft)
            known = _Known(id, len(self._documents), place, content, len(document.sentences))
            self._documents[id] = known
            return known, document
        if content is None or known.content is None:
            raise DplError(f"the document id {id!r} is already used ({known.place}). Ids must be unique.")
        if content != known.content:
            raise DplError(
                f"the document id {id!r} is already used for another text ({known.place}). "
                "Rows with one id need the very same text, white space included."
            )
        return known, None

    def _earlier(self, known: _Known) -> Document:
        if self._latest is None or self._latest.id != known.id:
            self._latest = self._spool.without_questions(known.position)
        return self._latest

    def _key(self, document_id: str, draft: Draft, question: QuestionDraft, place: str) -> Key:
        key = Key(
            document_id, question.id or generated_id("q", [document_id, question.text or question.answers])
        )
        if question.is_one_option and key in self._with_options:
            return key
        if key in self.places and not question.id:
            key = Key(document_id, self._numbered(key.question_id))
        earlier = self.places.get(key)
        # Where a table names no documents, a row's id is all that the user knows it by.
        if question.id and draft.shared and not draft.id:
            earlier = earlier or self._row_ids.get(question.id)
            self._row_ids.setdefault(question.id, place)
        if earlier:
            is_row = draft.shared and len(draft.questions) == 1
            hint = " If it names the document, use --column document_id=NAME." if is_row else ""
            raise DplError(f"the question id {key.question_id!r} is already used ({earlier}).{hint}")
        self.places[key] = place
        if question.is_one_option:
            self._with_options[key] = None
        return key

    def _numbered(self, id: str) -> str:
        self._repeats[id] = self._repeats.get(id, 1) + 1
        return f"{id}-{self._repeats[id]}"


def generated_id(prefix: str, content: Any) -> str:
    """An id made from content, so that it outlives renaming, shuffling and sampling the file."""
    return prefix + hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]
