"""How well a passage fits a query. BM25 finds candidates; this looks closer at each."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dpl.search.index import Index, best

_CANDIDATES = 10  # From each kind of search.
_WINDOW = 16  # Terms: about a sentence.


class Fit(NamedTuple):
    bm25: float  # As a share of the best passage's.
    coverage: float  # The share of the query's terms that it has, each by its rarity.
    in_one_place: float  # The same, for its best window.
    phrases: float  # The share of the query's pairs of neighbouring terms that it has.
    title: float  # The share of its heading that the query has.
    meaning: float  # The cosine of their embeddings, or 0.

    @property
    def held(self) -> float:
        return (self.coverage + self.in_one_place) / 2


# Log-odds. Without and with embeddings; `python -m benchmarks.collection_weights DATA` fits them.
WEIGHTS = {False: Fit(4.8, 2.9, 3.0, 1.6, 3.4, 0.0), True: Fit(2.8, 2.8, 2.3, 1.6, 1.3, 5.8)}


class Candidate:
    def __init__(self, index: Index, row: int) -> None:
        passage = index.passages[row]
        self.row, self.passage = row, passage
        self.title, self.body = index.terms(passage.title), index.terms(passage.text)
        self.terms = {*self.body, *index.terms(" ".join(passage.headings))}
        self.pairs = {*pairwise(self.body), *pairwise(self.title)}
        starts = range(0, max(len(self.body) - _WINDOW // 2, 1), _WINDOW // 2)
        self.stretches = [self.body[start : start + _WINDOW] for start in starts]
        self.windows = [{*self.title, *stretch} for stretch in self.stretches]


class Search:
    """One query, against every passage."""

    def __init__(self, index: Index, text: str, cosines: np.ndarray | None) -> None:
        self._index, self._cosines, terms = index, cosines, index.terms(text)
        self.rarity = index.rarity(terms)
        self._total = sum(self.rarity.values()) or 1.0
        self._terms, self._pairs = set(terms), set(pairwise(terms))
        self._bm25 = index.by_words(terms)
        self.rows = best(self._bm25, _CANDIDATES)
        self._best = float(self._bm25[self.rows[0]]) if self.rows else 1.0
        self.rows += [] if cosines is None else best(cosines, _CANDIDATES)

    def share(self, terms: set[int]) -> float:
        return sum(self.rarity[term] for term in sorted(self.rarity.keys() & terms)) / self._total

    def words_held(self, candidate: Candidate) -> float:
        """The share of all the query's terms, rare or not, in the passage's best window."""
        return max(len(self._terms & window) for window in candidate.windows) / max(len(self._terms), 1)

    def fit(self, candidate: Candidate) -> Fit:
        title = set(candidate.title)
        in_title = self._index.rarity(title)
        return Fit(
            float(self._bm25[candidate.row]) / self._best,
            self.share(candidate.terms),
            max(map(self.share, candidate.windows)),
            len(self._pairs & candidate.pairs) / max(len(self._pairs), 1),
            sum(in_title[term] for term in in_title if term in self.rarity) / (sum(in_title.values()) or 1),
            0.0 if self._cosines is None else float(self._cosines[candidate.row]),
        )

    def score(self, candidate: Candidate) -> float:
        weights = WEIGHTS[self._cosines is not None]
        return sum(weight * value for weight, value in zip(weights, self.fit(candidate), strict=True))
