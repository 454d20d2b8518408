"""The labels to export, each with its question and document, and the texts that they score."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Question
from dpl.data.labels import Label
from dpl.data.questions import Questions
from dpl.errors import DplError


def is_labelled(label: Label) -> bool:
    """Nothing was looked for where the answer is empty, which is not the same as finding nothing."""
    return label.flag != "no_answer" or bool(label.evidence)


class Unit(NamedTuple):
    """A sentence or a passage, as a retriever would index it."""

    text: str
    paragraph: int
    sentences: range


class Item(NamedTuple):
    document: Document
    question: Question
    label: Label

    def record(self) -> dict[str, Any]:
        return self.label.to_record(self.document, self.question)

    @property
    def answer(self) -> str:
        return " | ".join(self.question.answers or ())

    @property
    def query(self) -> str:
        """What a retriever is asked: the question, or the claim where there is none."""
        return self.question.text or " ".join(self.question.answers or ())

    @property
    def is_labelled(self) -> bool:
        return is_labelled(self.label)

    def is_evidence(self, unit: Unit) -> bool:
        return any(index in unit.sentences for index in self.label.evidence)

    def probability(self, unit: Unit) -> float:
        """A passage is as probable as its best sentence."""
        return max(self.label.probabilities[index] for index in unit.sentences)


@dataclass(frozen=True)
class Items:
    """The labels that are sure enough. A large run's stay on disk, and are read again on each pass."""

    questions: Questions
    labels: Sequence[Label]
    is_kept: Callable[[Label], bool]
    count: int

    def __iter__(self) -> Iterator[Item]:
        kept = filter(self.is_kept, self.labels)
        return (Item(*self.questions[label.key], label) for label in kept)

    def __len__(self) -> int:
        return self.count


@dataclass(frozen=True)
class Selection:
    """What every writer is given."""

    corpus: Corpus
    items: Items
    soft: bool = False
    unit: str = "sentence"
    ids: bool = False
    given: Collection[Key] = ()  # The questions whose labels are gold.

    def units(self, document: Document) -> list[Unit]:
        """The document's sentences or passages, less the blank ones."""
        sentences = document.sentences
        if self.unit == "sentence":
            ranges = [range(index, index + 1) for index in range(len(sentences))]
        else:
            ranges = [paragraph.sentences for paragraph in document.paragraphs if paragraph.sentences]
        texts = (document.text[sentences[r[0]].start : sentences[r[-1]].end].strip() for r in ranges)
        return [
            Unit(text, sentences[r[0]].paragraph, r) for text, r in zip(texts, ranges, strict=True) if text
        ]

    def query_ids(self) -> dict[Key, str]:
        """One string a question: its own id if those are unique, else with its document's in front."""
        keys = self.items.questions
        if max(Counter(key.question_id for key in keys).values(), default=1) == 1:
            return {key: key.question_id for key in keys}
        return {key: f"{key.document_id}:{key.question_id.replace(':', '%3A')}" for key in keys}


def select(
    corpus: Corpus,
    labels: Sequence[Label],
    soft: bool = False,
    min_confidence: float = 0.0,
    unit: str = "sentence",
    unlabelled: bool = False,
) -> Selection:
    """Questions with an empty answer are kept only with `unlabelled`, for a format that can say so."""

    def is_kept(label: Label) -> bool:
        return label.confidence >= min_confidence and (unlabelled or is_labelled(label))

    if unit not in ("sentence", "passage"):
        raise DplError(f"Unknown unit {unit!r}. Use sentence or passage.")
    if not 0 <= min_confidence <= 1:
        raise DplError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
    questions, count = Questions(corpus), 0
    for label in labels:
        if label.key not in questions or len(label.probabilities) != len(questions[label.key][0].sentences):
            raise DplError(f"The label for {tuple(label.key)} was made for another corpus.")
        count += is_kept(label)
    if not count:
        best = f" The highest is {max(label.confidence for label in labels):.2f}." if labels else ""
        raise DplError(f"Nothing to write: no label has a confidence of {min_confidence} or more.{best}")
    return Selection(corpus, Items(questions, labels, is_kept, count), soft, unit)
