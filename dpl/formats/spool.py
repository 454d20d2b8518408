"""Documents that wait in a temporary file, so that a large corpus costs little memory."""

import json
from array import array
from collections.abc import Iterator, Sequence
from typing import Any, overload

from dpl.data import stored_documents
from dpl.data.documents import Document, Question
from dpl.system import temporary

IN_MEMORY = 8 * 2**20  # Bytes of JSON. A smaller corpus never touches the disk.


class Spool(Sequence[Document]):
    """A document is one entry of JSON, with another for each later row that asks about it.

    Rows with one question's id each add an option to it.
    """

    def __init__(self) -> None:
        self._stored = temporary.Entries(IN_MEMORY)
        self._entries = array("q")  # Each document's first.
        self._later_entries: dict[int, list[int]] = {}

    def add(self, document: Document) -> None:
        self._entries.append(self._put(stored_documents.to_record(document)))

    def add_questions(self, position: int, questions: Sequence[Question]) -> None:
        entry = self._put(list(map(stored_documents.question_record, questions)))
        self._later_entries.setdefault(position, []).append(entry)

    def without_questions(self, position: int) -> Document:
        return stored_documents.from_record(self._get(self._entries[position]) | {"questions": []})

    def finished(self) -> Sequence[Document]:
        return self if self._stored.on_disk else tuple(self)

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Document, ...]: ...
    def __getitem__(self, index: int | slice) -> Document | tuple[Document, ...]:
        positions = range(len(self))[index]
        return (
            tuple(map(self._document, positions))
            if isinstance(positions, range)
            else self._document(positions)
        )

    def __iter__(self) -> Iterator[Document]:
        return map(self._document, range(len(self)))

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, or another process, gets the documents themselves."""
        return tuple, (list(self),)

    def _document(self, position: int) -> Document:
        record = self._get(self._entries[position])
        if later := self._later_entries.get(position):
            questions = {question["id"]: question for question in record["questions"]}
            for question in (question for entry in later for question in self._get(entry)):
                if (first := questions.setdefault(question["id"], question)) is not question:
                    first["options"] += question["options"]
                    if question["answers"] is not None:
                        first["answers"] = (first["answers"] or []) + question["answers"]
            record["questions"] = list(questions.values())
        return stored_documents.from_record(record)

    def _put(self, value: Any) -> int:
        self._stored.append(json.dumps(value, separators=(",", ":")).encode())
        return len(self._stored) - 1

    def _get(self, entry: int) -> Any:
        return json.loads(self._stored[entry])
