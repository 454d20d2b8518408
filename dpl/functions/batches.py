"""Work goes through a corpus a few documents at a time, so that analyses do not pile up in memory."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from dpl.data.documents import Document, Key
from dpl.data.settings import Settings
from dpl.functions.instance import Context, DocumentView, QuestionView
from dpl.models import Models

INSTANCES_PER_BATCH = 1000
# A document with many questions goes in pieces, each with all of its text and some of its questions.
INSTANCES_PER_PIECE = 100_000
FEWEST_IN_PIECE, MOST_IN_PIECE = 16, 64


class Pieces(Sequence[Document]):
    """A view of documents that leaves out those with no question, and cuts up those with many."""

    def __init__(self, documents: Sequence[Document], only_answered: bool = False) -> None:
        self._documents, self._only_answered = documents, only_answered
        self._places: list[tuple[int, int]] = []  # A document's position, and the piece's first question.
        self.questions, self.instances = array("q"), array("q")
        self._last: tuple[int, Document] | None = None
        for position, document in enumerate(map(self._narrowed, documents)):
            step = _piece_size(document)
            for first in range(0, len(document.questions), step):
                self._places.append((position, first))
                self.questions.append(min(step, len(document.questions) - first))
                self.instances.append(self.questions[-1] * len(document.sentences))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[piece] for piece in range(len(self))[index]]
        position, first = self._places[index]
        if self._last is None or self._last[0] != position:  # The documents may be read from disk.
            self._last = position, self._narrowed(self._documents[position])
        document = self._last[1]
        return replace(document, questions=document.questions[first : first + _piece_size(document)])

    def __len__(self) -> int:
        return len(self._places)

    def _narrowed(self, document: Document) -> Document:
        if not self._only_answered:
            return document
        return replace(document, questions=tuple(q for q in document.questions if q.answers))


class Batches(Sequence[list[Document]]):
    """Consecutive pieces, in groups of about `size` instances."""

    def __init__(self, pieces: Pieces, size: float = INSTANCES_PER_BATCH) -> None:
        self._pieces, self._starts = pieces, array("q")
        self.questions = array("q")
        filled = size
        for piece, instances in enumerate(pieces.instances):
            if filled >= size:
                self._starts.append(piece)
                self.questions.append(0)
                filled = 0
            self.questions[-1] += pieces.questions[piece]
            filled += instances
        self._starts.append(len(pieces))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        number = range(len(self))[index]
        return self._pieces[self._starts[number] : self._starts[number + 1]]

    def __len__(self) -> int:
        return len(self.questions)


class Batch:
    """Documents as functions see them."""

    def __init__(self, documents: Sequence[Document], settings: Settings, models: Models) -> None:
        self.documents = documents
        self.context = Context(settings, models)
        self.questions: list[QuestionView] = []
        for document in documents:
            view = DocumentView(document, self.context)
            self.questions += [QuestionView(question, view, self.context) for question in document.questions]


def answered(documents: Sequence[Document]) -> Pieces:
    """Keep the questions that have an answer to support."""
    return Pieces(documents, only_answered=True)


def pieces(documents: Sequence[Document]) -> Pieces:
    return documents if isinstance(documents, Pieces) else Pieces(documents)


def batches(documents: Sequence[Document]) -> Batches:
    return Batches(pieces(documents))


def count_questions(documents: Iterable[Document]) -> int:
    return sum(len(document.questions) for document in documents)


def question_keys(documents: Iterable[Document]) -> list[Key]:
    return [Key(document.id, question.id) for document in documents for question in document.questions]


def _piece_size(document: Document) -> int:
    """Each piece analyses the text anew, so even the longest text is shared by several questions."""
    return min(max(INSTANCES_PER_PIECE // max(len(document.sentences), 1), FEWEST_IN_PIECE), MOST_IN_PIECE)
