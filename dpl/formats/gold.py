"""Read gold evidence for a corpus that is already loaded."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Question
from dpl.data.saving import plain
from dpl.errors import DplError
from dpl.formats import files, label_studio
from dpl.formats.assembly import locate
from dpl.formats.collector import Collector
from dpl.formats.columns import Columns, check, find
from dpl.formats.fields import as_id, as_list, at, index_cell, list_cell, need, normal, show, squeezed
from dpl.formats.parsing import File

_YES = {"x", "1", "1.0", "y", "yes", "true", "✓", "✔"}
_NO = {"", "0", "0.0", "n", "no", "false", "-"}


def read_gold(source: Any, corpus: Corpus, columns: Columns | None = None) -> dict[Key, tuple[int, ...]]:
    """Gold for some of the corpus's questions.

    `source` is anything that `load` takes, lines of `document_id`, `question_id` and `evidence`, a review
    file, a Label Studio export, or a mapping from a key or a unique question id to sentence indices.
    """
    reader = _Reader(corpus)
    if isinstance(source, Corpus):
        reader.add_corpus(source, {})
    elif _is_mapping_of_indices(source):
        for name, evidence in source.items():
            with at(f"Gold for {name!r}"):
                key = reader.key(*(name if isinstance(name, tuple) else (None, name)))
                reader.add(key, as_list(plain(evidence), "evidence"))
    else:
        reader.add_files(files.read(source, columns := check(columns)), columns)
    return reader.gold


def paths_in(source: Any) -> tuple[str, ...]:
    """The files and folders that a source of data or of gold names."""
    if isinstance(source, Corpus):
        return tuple(entry.path for entry in source.sources)
    names = source if isinstance(source, list | tuple) else [source]
    return tuple(
        str(Path(name).expanduser().absolute()) for name in names if isinstance(name, str | PathLike)
    )


def _is_mapping_of_indices(source: Any) -> bool:
    return isinstance(source, Mapping) and not {"questions", "data", "evidence", "question"} & source.keys()


def is_review(record: Any) -> bool:
    return isinstance(record, dict) and {"key", "sentence_index"} <= set(map(normal, record))


def is_label(record: Any) -> bool:
    """Whether a record names a question and its evidence, without holding the document."""
    if not isinstance(record, dict) or "questions" in record:
        return False
    found = find(record, {})
    if "sentences" in found and "question" in found and not {"spans", "probabilities"} & record.keys():
        return False
    return "text" not in found and "question_id" in found and "evidence" in found


def fingerprint(document: Document, question: Question) -> str:
    """Names a question and its sentences in a way that no spreadsheet takes for a number or a date."""
    content = json.dumps([document.id, question.id, _sentences(document)])
    return "k" + hashlib.sha256(content.encode()).hexdigest()[:12]


def _sentences(document: Document) -> list[str]:
    return [squeezed(sentence.text) for sentence in document.sentences]


def _differ(key: Key) -> DplError:
    return DplError(
        f"the sentences of document {key.document_id!r} differ from the corpus's, so its evidence would "
        "point at other text. Use the same text, sentences and language for both."
    )


class _Reader:
    def __init__(self, corpus: Corpus) -> None:
        self.gold: dict[Key, tuple[int, ...]] = {}
        self.corpus, self.language = corpus, corpus.language
        # A large corpus stays on disk: only the way to each question is kept.
        self._positions: dict[str, int] = {}
        self._document_at = lru_cache(64)(lambda position: corpus.documents[position])
        self._by_id: dict[str, list[str]] = defaultdict(list)
        for position, document in enumerate(corpus.documents):
            self._positions[document.id] = position
            for question in document.questions:
                self._by_id[question.id].append(document.id)

    def document(self, key: Key) -> Document:
        return self._document_at(self._positions[key.document_id])

    @cached_property
    def _by_text(self) -> dict[int, list[int]]:
        """The documents' positions, by a hash of their text."""
        positions = defaultdict(list)
        for position, document in enumerate(self.corpus.documents):
            positions[hash(squeezed(document.text))].append(position)
        return positions

    def key(self, document_id: Any, question_id: Any) -> Key:
        document_id, question_id = as_id(document_id), as_id(question_id)
        owners = self._by_id.get(question_id or "", ())
        keys = [Key(owner, question_id or "") for owner in owners if document_id in (None, owner)]
        if len(keys) > 1:
            raise DplError(
                f"{len(keys)} documents have a question {question_id!r}. Give the document's id too."
            )
        if not keys:
            of = f" of document {document_id!r}" if document_id else ""
            raise DplError(f"question {question_id!r}{of} is not in the corpus.")
        return keys[0]

    def add(self, key: Key, evidence: list[Any]) -> None:
        indices = locate(evidence, self.document(key))
        if self.gold.setdefault(key, indices) != indices:
            raise DplError(f"question {key.question_id!r} is given twice, with different evidence.")

    def add_files(self, sources: Iterable[File], columns: Columns) -> None:
        inputs, names = Collector(self.language, columns), []
        for file in sources:
            names.append(str(file.source or file.name))
            first = file.first()
            if is_review(first):
                self.add_review(file)
            elif label_studio.matches(first) or is_label(first):
                for place, record in file.records:
                    with at(place):
                        (self.add_task if label_studio.matches(record) else self.add_label)(record)
            else:
                inputs.add(file)
        if inputs.places:
            self.add_corpus(inputs.corpus(), inputs.places)
        if not self.gold:
            raise DplError(f"{', '.join(dict.fromkeys(names))}: no question has gold evidence.")

    def add_corpus(self, other: Corpus, places: Mapping[Key, str]) -> None:
        for document, question in other.questions():
            if (key := Key(document.id, question.id)) in other.gold:
                with at(places.get(key, f"Gold for {question.id!r}")):
                    self.add(self.counterpart(document, question), list(other.gold[key]))

    def counterpart(self, document: Document, question: Question) -> Key:
        """The corpus's question with the same key and wording, or else the same text and wording."""
        key, wording = Key(document.id, question.id), squeezed(question.text)
        asked = self.document(key).questions if document.id in self._positions else ()
        namesake = next((q for q in asked if q.id == question.id), None)
        if namesake is None or squeezed(namesake.text) != wording:
            positions = self._by_text.get(hash(squeezed(document.text)), ())
            twins = {
                Key(d.id, q.id): q
                for d in map(self._document_at, positions)
                for q in d.questions
                if squeezed(q.text) == wording
            }
            if not twins and namesake is None:
                raise DplError(f"the question {show(question.text)} on this document is not in the corpus.")
            # A passage may be asked the same question twice, with different answers.
            key = min(
                twins, key=lambda k: (twins[k].answers != question.answers, k in self.gold), default=key
            )
        if _sentences(self.document(key)) != _sentences(document):
            raise _differ(key)
        return key

    def add_label(self, record: Any) -> None:
        if not isinstance(record, dict):
            need(record, "question_id")
        values = {field: record[name] for field, name in find(record, {}).items()}
        key = self.key(values.get("document_id"), need(values, "question_id"))
        sentences = _sentences(self.document(key))
        # Whoever edits `evidence` leaves the other fields behind, so they need only fit the document.
        quoted, shown = list_cell(record.get("sentences")), record.get("candidates")
        probabilities = list_cell(record.get("probabilities"))
        if (
            (isinstance(probabilities, list) and len(probabilities) != len(sentences))
            or (isinstance(quoted, list) and not set(map(squeezed, quoted)) <= set(sentences))
            or (isinstance(shown, dict) and not _fits(shown, sentences))
        ):
            raise _differ(key)
        if "evidence" not in values:
            need(values, "evidence")
        if (evidence := index_cell(values["evidence"])) is not None:
            self.add(key, evidence if isinstance(evidence, list) else [evidence])

    def add_task(self, task: dict[str, Any]) -> None:
        data = task.get("data", task)
        key = self.key(need(data, "document_id"), need(data, "question_id"))
        document = self.document(key)
        if data.get("text") != document.text:
            raise _differ(key)
        if (evidence := label_studio.evidence(task, document)) is not None:
            self.add(key, evidence)

    def add_review(self, file: File) -> None:
        keys = {fingerprint(d, q): Key(d.id, q.id) for d in self.corpus.documents for q in d.questions}
        marked: dict[Key, set[int]] = {}
        for place, record in file.records:
            with at(place):
                if not is_review(record):
                    raise DplError(f"expected a row with `key` and `sentence_index`, not {show(record)}.")
                row = {
                    normal(name): "" if cell is None else str(cell).strip() for name, cell in record.items()
                }
                if not row["key"]:
                    raise DplError("the row has no `key`. Delete it, or restore that cell.")
                if (key := keys.get(row["key"].lower())) is None:
                    raise DplError(
                        f"the key {show(row['key'])} fits no question in the corpus. "
                        "The file was written for other questions or other sentences."
                    )
                if (mark := need(row, "evidence").casefold()) not in _YES | _NO:
                    raise DplError(
                        f"the mark {show(mark)} is unclear. Put x for evidence, or leave it empty."
                    )
                indices = marked.setdefault(key, set())
                if mark in _YES:
                    index = as_list(index_cell(row["sentence_index"]), "sentence_index")
                    indices.update(locate(index, self.document(key)))
        for key, indices in marked.items():
            with at(file.name):
                self.add(key, list(indices))


def _fits(shown: dict[str, Any], sentences: list[str]) -> bool:
    numbered = {str(index): sentence for index, sentence in enumerate(sentences)}
    return all(numbered.get(index) == squeezed(text) for index, text in shown.items())
