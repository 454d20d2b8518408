"""A collection's passages, indexed by their words and, if an encoder is given, by their meaning."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import PurePosixPath

import numpy as np

from dpl.data.collection import Passage
from dpl.models import Models
from dpl.system import progress
from dpl.text import words

_EMBEDDED_TOGETHER = 512


def searched_text(passage: Passage) -> str:
    return " ".join([*passage.headings, passage.text])


class _Terms(dict[str, int]):
    """Each word's term, as a number. Stop words have 0."""

    def __init__(self, language: str) -> None:
        self._vocabulary, self.stems = words.vocabulary(language), {"": 0}

    def __missing__(self, word: str) -> int:
        (stem,) = self._vocabulary.stem([word]) if self._vocabulary.is_content(word) else ("",)
        self[word] = self.stems.setdefault(stem, len(self.stems))
        return self[word]


class Index:
    def __init__(self, passages: Sequence[Passage], language: str, models: Models | None) -> None:
        import bm25s

        self.passages, self._terms, self._models = passages, _Terms(language), models
        indexed = [
            self.terms(searched_text(p) if p.headings else f"{PurePosixPath(p.source).stem} {p.text}") or [0]
            for p in progress.track(passages, "Indexing", "passages")
        ]
        self._bm25 = bm25s.BM25(k1=1.2, b=0.75)
        self._bm25.index((indexed, dict(self._terms.stems)), create_empty_token=False, show_progress=False)
        counts = np.diff(self._bm25.scores["indptr"])
        self._rarity = np.log1p((len(passages) - counts + 0.5) / (counts + 0.5))
        self._vectors = None if models is None else _embedded(passages, models)

    def terms(self, text: str) -> list[int]:
        return list(filter(None, map(self._terms.__getitem__, words.split(text))))

    def rarity(self, terms: Iterable[int]) -> dict[int, float]:
        """Of those that any passage has."""
        return {term: float(self._rarity[term]) for term in terms if term < len(self._rarity)}

    def by_words(self, terms: Iterable[int]) -> np.ndarray:
        """[passages] BM25 scores."""
        return np.asarray(self._bm25.get_scores_from_ids(list(self.rarity(terms))))

    def by_meaning(self, text: str) -> np.ndarray | None:
        """[passages] cosines."""
        return None if self._models is None else self._vectors @ self._models.embed([text])[0]


def best(scores: np.ndarray, count: int) -> list[int]:
    """The rows with the highest scores above 0. Of equal ones, the first."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else 0
    rows = np.flatnonzero((scores >= least) & (scores > 0))
    return list(rows[np.argsort(-scores[rows], kind="stable")[:count]].tolist())


def _embedded(passages: Sequence[Passage], models: Models) -> np.ndarray:
    texts = map(searched_text, progress.track(passages, "Embedding", "passages"))
    parts = []
    while part := list(islice(texts, _EMBEDDED_TOGETHER)):
        parts.append(models.embed(part))
    return np.concatenate(parts)
