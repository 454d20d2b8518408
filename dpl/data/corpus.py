"""Documents, their questions and, kept apart from both, any gold evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from os import PathLike
from typing import Any

from dpl.data import saving
from dpl.data.collection import Collection
from dpl.data.documents import Document, Gold, Key, Question
from dpl.errors import DplError


@dataclass(frozen=True, slots=True)
class Source:
    """An input file and the layout that it was recognised as."""

    path: str
    layout: str


@dataclass(frozen=True, repr=False)
class Corpus:
    """What `dpl.load` returns. Labeling functions see `documents` and never `gold`."""

    # A large corpus reads them from disk when asked, so each time they are equal but not identical.
    documents: Sequence[Document]
    gold: Gold = field(default_factory=dict)
    language: str = "en"
    sources: tuple[Source, ...] = ()
    # Every question in input order. Rows that share a passage need not be neighbours in a table.
    order: tuple[Key, ...] = ()
    # The names that the user gave for a table's columns, to read the sources again.
    columns: Mapping[str, str] = field(default_factory=dict)
    # The place of each record that `skip_bad` left out, and what was wrong with it.
    skipped: tuple[str, ...] = ()
    # What dpl chose where the input left it open, such as one of two columns: a sentence for each.
    choices: tuple[str, ...] = field(default=(), compare=False)
    # Each question's `gold_support` and `gold_statements`, which only scoring reads.
    gold_verdicts: Mapping[Key, Mapping[str, Any]] = field(default_factory=dict)
    # Where the passages are searched for. Each question has its own document, empty until the search.
    collection: Collection | None = None
    gold_sources: Mapping[Key, Any] = field(default_factory=dict)  # Gold within the collection, as given.

    def questions(self) -> Iterator[tuple[Document, Question]]:
        """Every question with its document, in input order."""
        if not self.order:
            yield from (
                (document, question) for document in self.documents for question in document.questions
            )
        positions: dict[str, int] = {}
        unseen = enumerate(self.documents)
        for id, keys in groupby(self.order, lambda key: key[0]):
            if id in positions:
                document = self.documents[positions[id]]
            while id not in positions:
                position, document = next(unseen)
                positions[document.id] = position
            questions = {question.id: question for question in document.questions}
            yield from ((document, questions[question_id]) for _, question_id in keys)

    def save(self, path: str | PathLike[str]) -> None:
        """Write native JSON Lines, gold included, whole or not at all."""
        if self.collection and not self.documents[0].sentences:
            raise DplError("these questions have no passages until they are denoised. Save a run's `corpus`.")
        inputs = [source.path for source in self.sources]
        saving.save(self.documents, self.gold, self.gold_verdicts, path, inputs)

    def __len__(self) -> int:
        return len(self.order) or sum(len(document.questions) for document in self.documents)

    def __repr__(self) -> str:
        counts = f"{len(self.documents)} documents, {len(self)} questions, {len(self.gold)} with gold"
        skipped = f", {len(self.skipped)} skipped" if self.skipped else ""
        if self.collection:
            counts = f"{len(self)} questions, {self.collection}"
        return "\n".join([f"Corpus({counts}{skipped})", *self.choices])
