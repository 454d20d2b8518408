"""Look up a corpus's questions by key, without holding its documents."""

from collections.abc import Iterator, Mapping

from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Question


class Questions(Mapping[Key, tuple[Document, Question]]):
    """Each question with its document, in input order."""

    def __init__(self, corpus: Corpus) -> None:
        self._documents = corpus.documents
        places = {
            Key(document.id, question.id): (d, q)
            for d, document in enumerate(corpus.documents)
            for q, question in enumerate(document.questions)
        }
        self._places = {key: places[key] for key in corpus.order} or places
        self._last: tuple[int, Document] | None = None

    def __getitem__(self, key: Key) -> tuple[Document, Question]:
        d, q = self._places[key]
        last = self._last
        if last is None or last[0] != d:  # The documents may be read from disk.
            last = self._last = d, self._documents[d]
        return last[1], last[1].questions[q]

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[Key]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
