"""Pairs and triplets for sentence-transformers, whose losses read columns by position."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, cycle, islice
from pathlib import Path
from typing import Any

from dpl.errors import DplError
from dpl.export.selection import Item, Selection
from dpl.export.text_files import write_jsonl
from dpl.text import words

# Text with at least this probability of being evidence is never a negative.
PROBABLE = 0.1
# Soft pairs score this many texts a question, so that a long document does not drown the rest.
_SOFT_PAIRS = 50


def pairs(selection: Selection, path: Path) -> int:
    def rows(item: Item) -> list[dict[str, Any]]:
        anchor, units = item.question.text, selection.units(item.document)
        if not selection.soft:
            return [{"anchor": anchor, "positive": unit.text} for unit in units if item.is_evidence(unit)]
        likeliest = sorted(units, key=item.probability, reverse=True)[:_SOFT_PAIRS]
        return [{"anchor": anchor, "text": unit.text, "score": item.probability(unit)} for unit in likeliest]

    return _write(
        (rows(item) for item in selection.items if item.label.evidence), path, "no label has evidence"
    )


def triplets(selection: Selection, path: Path) -> int:
    negatives = _Negatives(selection)

    def rows(item: Item) -> Iterator[dict[str, Any]]:
        positives = [unit for unit in selection.units(item.document) if item.is_evidence(unit)]
        hardest = list(islice(negatives.of(item), len(positives)))
        for positive, (text, probability) in zip(positives, cycle(hardest)):
            row = {"anchor": item.question.text, "positive": positive.text, "negative": text}
            yield row | ({"label": item.probability(positive) - probability} if selection.soft else {})

    return _write(
        (list(rows(item)) for item in selection.items), path, "no question has evidence and a negative"
    )


def _write(questions: Iterable[list[dict[str, Any]]], path: Path, why_empty: str) -> int:
    written = 0

    def rows() -> Iterator[dict[str, Any]]:
        nonlocal written
        for question in filter(None, questions):
            written += 1
            yield from question

    write_jsonl(rows(), path)
    if not written:
        raise DplError(f"Nothing to write: {why_empty}.")
    return written


class _Negatives:
    """Texts that resemble a question and do not support its answer."""

    def __init__(self, selection: Selection) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.units = {document.id: selection.units(document) for document in selection.corpus.documents}
        self.texts = list(dict.fromkeys(unit.text for units in self.units.values() for unit in units))
        self.rows = {text: row for row, text in enumerate(self.texts)}
        vocabulary = words.vocabulary(selection.corpus.language)

        def terms(text: str) -> tuple[str, ...]:
            """Without "why" and "?", by which any question would pass for the closest text."""
            return vocabulary.stem(list(filter(vocabulary.is_content, words.split(text)))) or ("",)

        self.vectorizer = TfidfVectorizer(analyzer=terms, sublinear_tf=True)
        self.vectors = self.vectorizer.fit_transform(self.texts)
        # By wording, because a text or a question may come again in another document.
        self.probable = defaultdict(set)
        for item in selection.items:
            for unit in self.units[item.document.id]:
                if item.is_evidence(unit) or item.probability(unit) >= PROBABLE:
                    self.probable[item.question.text].add(_words(unit.text))

    def of(self, item: Item) -> Iterator[tuple[str, float]]:
        """Text and probability, hardest first: from the question's document, or failing that from others."""
        query = self.vectorizer.transform([item.question.text]).T
        own = {
            u.text: item.probability(u) for u in self.units[item.document.id] if self._is_safe(u.text, item)
        }
        texts = list(own) or self.texts
        vectors = self.vectors[[self.rows[text] for text in own]] if own else self.vectors
        for row in (-(vectors @ query).toarray().ravel()).argsort(kind="stable"):
            if own or self._is_safe(texts[row], item):
                yield texts[row], own.get(texts[row], 0.0)

    def _is_safe(self, text: str, item: Item) -> bool:
        wording = _words(text)
        if not wording or wording in self.probable[item.question.text]:
            return False
        wordings = map(_words, (*(item.question.answers or ()), *item.question.aliases))
        answers = (re.sub("^(the|an?) ", "", answer) for answer in wordings)
        # Part of a word counts too ("cell" in "cells"), except for answers as short as "no".
        needles = (f" {a} " if len(a) < 3 and a.isascii() and a.isalpha() else a for a in answers if a)
        evidence = (_words(item.document.sentences[index].text) for index in item.label.evidence)
        return not any(needle in f" {wording} " for needle in chain(needles, filter(None, evidence)))


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
