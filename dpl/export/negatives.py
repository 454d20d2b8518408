"""Choose texts that do not support a question's answer, for a retriever to rank below its evidence.

Labels miss some true evidence, and what they miss tends to share words with the question or with the evidence
that was found. So an improbable text is not yet a safe one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from dpl.data.documents import Document
from dpl.export.selection import Item, Selection, Unit
from dpl.text import words

# Text with at least this probability of being evidence is never a negative. Under half of it is preferred.
_PROBABLE = 0.1
# A likeness is a TF-IDF cosine. Text that is this like the evidence may state the same fact again.
_RESTATES = 0.3
# The most that a safe text's likenesses to the question and to the evidence add up to. The limit falls with
# the square of the share of the question that the evidence covers, since the rest is stated somewhere else.
_SAFE = 0.25
# A label below this confidence may have missed any sentence, unless the document is so long that the
# sentences it is expected to miss are under this share of all.
_SURE, _MISSED_SHARE = 0.6, 0.04
# Among this many negatives, a sentence that the label missed is rare enough to do no harm.
_MANY = 30
_SCRAP_WORDS = 8
_SHARED_WORDS = 8  # Texts that share so many words in a row overlap, as the chunks of one file do.
_TRIED_ELSEWHERE = 200


class Negative(NamedTuple):
    text: str
    probability: float


class _Texts(NamedTuple):
    """A document's sentences or passages."""

    units: list[Unit]
    rows: np.ndarray  # Each unit's place among the corpus's distinct texts.
    is_scrap: np.ndarray


class _Index:
    """The corpus's distinct texts, with their TF-IDF vectors."""

    def __init__(self, selection: Selection) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.vocabulary = words.vocabulary(selection.corpus.language)
        rows: dict[str, int] = {}
        self.pieces: dict[int, list[str]] = {}  # A passage's sentences.
        scraps: set[int] = set()

        def add(document: Document) -> _Texts:
            units = selection.units(document)
            own = [rows.setdefault(unit.text, len(rows)) for unit in units]
            for row, unit in zip(own, units, strict=True):
                if len(unit.sentences) > 1:
                    self.pieces[row] = [document.sentences[i].text for i in unit.sentences]
            texts = _Texts(units, np.array(own, int), _scraps([unit.text for unit in units]))
            scraps.update(texts.rows[texts.is_scrap].tolist())
            return texts

        self.documents = {document.id: add(document) for document in selection.corpus.documents}
        for passage in selection.collection_passages():
            add(passage)
        self.texts, self.wordings = list(rows), list(map(_wording, rows))
        self.is_scrap = np.isin(np.arange(len(rows)), list(scraps))
        if selection.corpus.collection:  # A passage may hold nothing but scraps.
            self.is_scrap |= _scraps(self.texts)
        self.vectorizer = TfidfVectorizer(analyzer=self._terms, sublinear_tf=True)
        # Fitting needs a term, which a corpus of stop words lacks.
        self.vectors = self.vectorizer.fit_transform([*self.texts, "0"])[:-1]
        self.by_term = self.vectors.T.tocsr()

    def _terms(self, text: str) -> tuple[str, ...]:
        """Without "why" and "?", by which any question would pass for the closest text."""
        return self.vocabulary.stem(list(filter(self.vocabulary.is_content, words.split(text))))


class _Comparison:
    """Compares texts with one question, its answer and its evidence."""

    def __init__(self, index: _Index, item: Item) -> None:
        self._index, own = index, index.documents[item.document.id]
        self._asked = index.vectorizer.transform([item.query, f"{item.question.text} {item.answer}"])
        self.query = self._asked[0]
        evidence = own.rows[[item.is_evidence(unit) for unit in own.units]]
        self._evidence, self._likely = index.vectors[evidence], index.vectors[_likely(item, own)]
        self._fit = max((self._evidence @ self._asked[1].T).toarray().max(initial=0), _RESTATES)
        terms = self._asked[1].indices
        weights = index.vectorizer.idf_[terms]
        covered = weights @ np.isin(terms, self._evidence.indices) / weights.sum() if len(terms) else 1
        self._limit = _SAFE * covered**2

        self._positives = [index.wordings[row] for row in evidence]
        self._runs = {run for positive in self._positives for run in _runs(positive)}
        chosen = (_wording(item.document.sentences[i].text) for i in item.label.evidence)
        answers = (words.split(answer) for answer in (*(item.question.answers or ()), *item.question.aliases))
        stated = (
            re.sub("^(the|an?) ", "", " ".join(a)) for a in answers if a not in index.vocabulary.verdicts
        )
        # Part of a word counts too ("cell" in "cells"), except for the shortest answers.
        needles = (f" {a} " if len(a) < 3 else a for a in stated)
        self._needles = [needle for needle in (*needles, *chosen) if needle.strip()]

    def likeness(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each text's likeness to the question, whether it restates evidence, and whether it is safe."""
        vectors = self._index.vectors[rows]
        to_query, to_answered = (vectors @ self._asked.T).toarray().T
        to_evidence, to_likely = (
            (vectors @ others.T).toarray().max(1, initial=0) for others in (self._evidence, self._likely)
        )
        # A text that fits the answer better than any of its evidence does may state it in other words.
        restates = (to_evidence >= _RESTATES) | (to_answered >= self._fit)
        return to_query, restates, to_answered + to_likely <= self._limit

    def overlaps(self, row: int) -> bool:
        """Whether the text holds the answer or any part of a positive, or is part of one."""
        wording = self._index.wordings[row]
        sentences = map(_wording, self._index.pieces.get(row, ()))
        pieces = [wording, *(piece for piece in sentences if len(piece.split()) > 2)]
        return (
            any(needle in wording for needle in self._needles)
            or any(piece.strip() in positive for piece in pieces for positive in self._positives)
            or not self._runs.isdisjoint(_runs(wording))
        )


class Negatives:
    def __init__(self, selection: Selection) -> None:
        self._index = _Index(selection)
        self._has_collection = selection.corpus.collection is not None
        self._by_passage = selection.unit == "passage"
        # By wording, because a text or a question may come again in another document.
        self._probable: dict[str, set[str]] = defaultdict(set)
        self._asked_of: dict[str, set[str]] = defaultdict(set)
        for label in selection.items.labels:
            item = Item(*selection.items.questions[label.key], label, label)
            self._asked_of[item.query].add(item.document.id)
            likely = _likely(item, self._index.documents[item.document.id])
            self._probable[item.query].update(self._index.wordings[row] for row in likely)

    def hardest(self, item: Item, count: int) -> list[Negative]:
        """Safe texts, the closest to the question first: from its document or, failing that, from others.

        A search's passages were chosen for being likely, so there the rest of the collection comes first.
        """
        comparison = _Comparison(self._index, item := item.whole)
        own = list(self._own(item, comparison, all_of_many=False))
        own = [negative for negative in own if negative.probability < _PROBABLE / 2] or own
        if own and not _is_in_doubt(item) and not self._has_collection:
            return own[:count]
        return list(islice(self._elsewhere(item, comparison), count)) or own[:count]

    def within_document(self, item: Item) -> list[Negative]:
        """All that the evidence can fairly be ranked against, the closest to the question first."""
        if self._has_collection:
            return self.hardest(item, _MANY)
        item = item.whole
        own = list(self._own(item, _Comparison(self._index, item), all_of_many=True))
        return [] if _is_in_doubt(item) and len(own) < _MANY else own

    def _own(self, item: Item, comparison: _Comparison, all_of_many: bool) -> Iterator[Negative]:
        own = self._index.documents[item.document.id]
        closeness, restates, is_safe = comparison.likeness(own.rows)
        probabilities = np.array([item.probability(unit) for unit in own.units])
        is_allowed = ~own.is_scrap & ~restates & (probabilities < _PROBABLE)
        if item.label.given_as_gold:
            is_safe |= probabilities == 0  # Whoever gave the gold has ruled these out.
        if self._by_passage and is_allowed.any() and not (is_allowed & is_safe).any():
            is_safe = closeness == closeness[is_allowed].min()  # Hardly any passage shares so few words.
        if not all_of_many or is_allowed.sum() < _MANY:
            is_allowed &= is_safe
        places = {own.rows[i]: i for i in np.lexsort((probabilities, -closeness)) if is_allowed[i]}
        for row, place in places.items():
            if self._is_free(row, item, comparison):
                yield Negative(self._index.texts[row], float(probabilities[place]))

    def _elsewhere(self, item: Item, comparison: _Comparison) -> Iterator[Negative]:
        index = self._index
        hits = (comparison.query @ index.by_term).sorted_indices()
        closest = hits.indices[np.argsort(-hits.data, kind="stable")[:_TRIED_ELSEWHERE]]
        any_others = np.linspace(0, len(index.texts) - 1, _TRIED_ELSEWHERE).round()
        rows = np.array([*closest, *any_others], int)
        _, restates, is_safe = comparison.likeness(rows)
        # Where other documents are asked the same, their closest texts are likely to be evidence there.
        is_allowed = is_safe if len(self._asked_of[item.query]) > 1 else ~restates
        own = {index.wordings[row] for row in index.documents[item.document.id].rows}
        for row in dict.fromkeys(rows[is_allowed & ~index.is_scrap[rows]]):
            if index.wordings[row] not in own and self._is_free(row, item, comparison):
                yield Negative(index.texts[row], 0.0)

    def _is_free(self, row: int, item: Item, comparison: _Comparison) -> bool:
        return self._index.wordings[row] not in self._probable[item.query] and not comparison.overlaps(row)


def _is_in_doubt(item: Item) -> bool:
    missed = (1 - item.label.confidence) * len(item.label.evidence)
    return item.label.confidence < _SURE and missed >= _MISSED_SHARE * len(item.document.sentences)


def _likely(item: Item, texts: _Texts) -> np.ndarray:
    return texts.rows[[item.is_evidence(unit) or item.probability(unit) >= _PROBABLE for unit in texts.units]]


def _scraps(texts: list[str]) -> np.ndarray:
    """Headings, page numbers and the like: short, and under half as long as the document's usual text."""
    lengths = np.array([sum(not word.isdigit() for word in words.split(text)) for text in texts])
    usual = lengths @ lengths / max(lengths.sum(), 1)  # Weighted by length, or scraps would set it.
    return np.asarray(lengths < np.clip(usual / 2, 1, _SCRAP_WORDS))


def _wording(text: str) -> str:
    return f" {' '.join(words.split(text))} "


def _runs(wording: str) -> Iterator[tuple[str, ...]]:
    split = wording.split()
    return zip(*(split[start:] for start in range(_SHARED_WORDS)), strict=False)
