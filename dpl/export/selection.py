"""The labels to export, each with its question and document, and the texts that they score."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Question
from dpl.data.labels import Label
from dpl.data.questions import Questions
from dpl.errors import DplError
from dpl.text.passages import as_document

_log = logging.getLogger(__name__)


def is_labelled(label: Label) -> bool:
    """Nothing was looked for where the answer is empty, which is not the same as finding nothing."""
    return label.flag != "no_answer" or bool(label.evidence)


def supported_part(label: Label) -> Label:
    """The label without its unsupported and contradicted statements, and the evidence that only they have."""
    kept = tuple(statement for statement in label.statements if statement.support == "supported")
    if len(kept) == len(label.statements):
        return label
    evidence = {index for statement in kept for index in statement.evidence}
    withheld = set(label.evidence) - evidence
    return replace(
        label,
        evidence=tuple(sorted(evidence)),
        probabilities=tuple(
            p if kept and i not in withheld else 0.0 for i, p in enumerate(label.probabilities)
        ),
        statements=kept,
        sources=tuple(s for i, s in zip(label.evidence, label.sources, strict=False) if i in evidence),
    )


class Unit(NamedTuple):
    """A sentence or a passage, as a retriever would index it."""

    text: str
    paragraph: int
    sentences: range


class Item(NamedTuple):
    document: Document
    question: Question
    label: Label
    whole_label: Label  # With any statements that were left out of `label`.

    def record(self) -> dict[str, Any]:
        return self.label.to_record(self.document, replace(self.question, answers=self.answers))

    @property
    def whole(self) -> "Item":
        return self._replace(label=self.whole_label)

    @property
    def answers(self) -> tuple[str, ...] | None:
        """Less the statements that were left out."""
        if self.label is self.whole_label:
            return self.question.answers
        texts = tuple(statement.text for statement in self.label.statements)
        return (" ".join(texts),) if len(self.question.answers or ()) == 1 else texts

    @property
    def answer(self) -> str:
        return " | ".join(self.answers or ())

    @property
    def query(self) -> str:
        """What a retriever is asked: the question, or the claim where there is none."""
        return self.question.text or " ".join(self.answers or ())

    @property
    def is_labelled(self) -> bool:
        return is_labelled(self.label)

    def is_evidence(self, unit: Unit) -> bool:
        return any(index in unit.sentences for index in self.label.evidence)

    def is_withheld(self, unit: Unit) -> bool:
        """Evidence of a statement that was left out. It is neither a positive nor a negative."""
        return self.whole.is_evidence(unit) and not self.is_evidence(unit)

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
    supported_only: bool

    def __iter__(self) -> Iterator[Item]:
        for label in filter(self.is_kept, self.labels):
            yield Item(
                *self.questions[label.key], supported_part(label) if self.supported_only else label, label
            )

    def __len__(self) -> int:
        return self.count


@dataclass(frozen=True)
class Selection:
    """What every writer is given."""

    corpus: Corpus
    items: Items
    soft: bool = False
    unit: str = "sentence"
    left_out: Counter[str] = field(default_factory=Counter)  # Statements, by verdict.
    ids: bool = False
    keep_unsupported: bool = False

    def warn_of_left_out(self) -> None:
        if self.left_out:
            _log.warning(
                f"Left out {self.left_out['unsupported']:,} unsupported and "
                f"{self.left_out['contradicted']:,} contradicted statements, with their evidence. "
                "--keep-unsupported keeps them."
            )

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

    def collection_passages(self) -> Iterator[Document]:
        """Each passage of the collection, if there is one, as a document."""
        for passage in self.corpus.collection.passages if self.corpus.collection else ():
            yield as_document(passage.source, [passage], self.corpus.language)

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
    supported_only: bool = False,
) -> Selection:
    """Questions with an empty answer are kept only with `unlabelled`, for a format that can say so."""

    def is_wanted(label: Label) -> bool:
        return label.confidence >= min_confidence and (unlabelled or is_labelled(label))

    def is_kept(label: Label) -> bool:
        is_refuted = supported_only and label.statements and not supported_part(label).statements
        return is_wanted(label) and not is_refuted

    if unit not in ("sentence", "passage"):
        raise DplError(f"Unknown unit {unit!r}. Use sentence or passage.")
    if not 0 <= min_confidence <= 1:
        raise DplError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
    questions, count, left_out = Questions(corpus), 0, Counter[str]()
    for label in labels:
        if label.key not in questions or len(label.probabilities) != len(questions[label.key][0].sentences):
            raise DplError(f"The label for {tuple(label.key)} was made for another corpus.")
        count += is_kept(label)
        if supported_only and is_wanted(label):
            left_out.update(s.support for s in label.statements if s.support != "supported")
    if left_out and not count:
        raise DplError("Nothing to write: no statement is supported. --keep-unsupported writes the others.")
    if not count:
        best = f" The highest is {max(label.confidence for label in labels):.2f}." if labels else ""
        raise DplError(f"Nothing to write: no label has a confidence of {min_confidence} or more.{best}")
    return Selection(corpus, Items(questions, labels, is_kept, count, supported_only), soft, unit, left_out)
