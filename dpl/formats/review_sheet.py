"""Read a review sheet: a sentence a row, with a mark for evidence, and a key that names its question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Marked, Question
from dpl.errors import DplError
from dpl.formats.assembly import locate
from dpl.formats.belonging import check_question, checksum, sentences_of
from dpl.formats.fields import as_list, at, index_cell, need, normal, show, squeezed
from dpl.formats.parsing import Records

VERSION = 2
_KEY = re.compile(r"v(?P<version>[0-9]+)-(?P<checksum>[0-9a-f]+)(?P<suggested>(-[0-9]+)*)")
_YES = {"x", "1", "1.0", "y", "yes", "true", "✓", "✔"}
_NO = {"", "0", "0.0", "n", "no", "false", "-"}


def matches(record: Any) -> bool:
    return isinstance(record, dict) and {"key", "sentence_index"} <= set(map(normal, record))


def key_for(document: Document, question: Question, suggested: Sequence[int]) -> str:
    """The version, what is asked and what dpl suggested, in one cell that no spreadsheet reformats."""
    return "-".join(
        [f"v{VERSION}", _checksum(document, question, sentences_of(document)), *map(str, suggested)]
    )


def _checksum(document: Document, question: Question, sentences: list[str]) -> str:
    asked = [squeezed(text) for text in (question.text, *(question.answers or ()))]
    return checksum([document.id, question.id, sentences, asked])


def is_marked(cell: Any, name: str) -> bool:
    mark = "" if cell is None else str(cell).strip().casefold()
    if mark not in _YES | _NO:
        raise DplError(f"the mark {show(mark)} is unclear. Put x for {name}, or leave it empty.")
    return mark in _YES


def check_version(version: Any) -> None:
    if version not in range(VERSION + 1):
        raise DplError(f"the review has format {show(version)}, from a newer dpl. Upgrade to read it.")


def unseen(document: Document, shown: set[int]) -> list[int]:
    return [i for i, sentence in enumerate(document.sentences) if i not in shown and sentence.text.strip()]


@dataclass
class _Reviewed:
    document: Document
    question: Question
    suggested: set[int] | None  # None in version 1, where every question in the sheet counts, and in full.
    shown: set[int] = field(default_factory=set)
    marked: set[int] = field(default_factory=set)
    is_checked: bool = False

    def evidence(self) -> Marked | None:
        if self.suggested is None:
            return Marked(sorted(self.marked))
        if not self.is_checked and self.marked == self.suggested & self.shown:
            return None
        return Marked(sorted(self.marked), unseen=unseen(self.document, self.shown))


def read(records: Records, corpus: Corpus) -> Iterator[tuple[Key, Marked | None]]:
    """Each question in the sheet with its evidence, which is None if nobody changed or checked it."""
    places = {}
    for position, document in enumerate(corpus.documents):
        sentences = sentences_of(document)
        for number, question in enumerate(document.questions):
            places[_checksum(document, question, sentences)] = position, number
            places["k" + checksum([document.id, question.id, sentences])] = position, number  # Version 1.

    def begin(key: str) -> _Reviewed:
        if parts := _KEY.fullmatch(key):
            check_version(int(parts["version"]))
        if (place := places.get(parts["checksum"] if parts else key)) is None:
            raise DplError(
                f"the key {show(key)} fits no question in the corpus: the question, its answer, its id or "
                "the sentences differ from those that were reviewed. Give the data that it was made for."
            )
        document = corpus.documents[place[0]]
        suggested = set(map(int, parts["suggested"].split("-")[1:])) if parts else None
        return _Reviewed(document, document.questions[place[1]], suggested)

    reviews: dict[str, _Reviewed] = {}
    for place, record in records:
        with at(place):
            if not matches(record):
                raise DplError(f"expected a row with `key` and `sentence_index`, not {show(record)}.")
            row = {normal(name): "" if cell is None else str(cell).strip() for name, cell in record.items()}
            if not (key := row["key"].lower()):
                raise DplError("the row has no `key`. Delete it, or restore that cell.")
            _add_row(row, reviews.get(key) or reviews.setdefault(key, begin(key)))
    for review in reviews.values():
        yield Key(review.document.id, review.question.id), review.evidence()


def _add_row(row: dict[str, str], review: _Reviewed) -> None:
    if review.suggested is None:  # Its key does not cover the question or the answer.
        check_question(review.question, row.get("question") or None, row.get("answer"), in_spreadsheet=True)
    is_evidence = is_marked(need(row, "evidence"), "evidence")
    review.is_checked |= is_marked(row.get("checked"), "a question that you checked")
    if is_evidence or row["sentence_index"]:
        indices = locate(as_list(index_cell(row["sentence_index"]), "sentence_index"), review.document)
        review.shown.update(indices)
        review.marked.update(indices if is_evidence else ())
