"""The classifier carries what gold, a judge or a precise rule shows on some questions to the others."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from safetensors.numpy import load_file, save_file

from dpl.functions.document_view import DocumentView
from dpl.graph.heads import logit, sigmoid
from dpl.graph.rows import Row
from dpl.learning.agreement import LARGEST_WEIGHT
from dpl.learning.supervised import maximise
from dpl.system import cache

FOLDS = 3
_BUCKETS = 2**20
RIDGE = 0.5
ASKED, PLACE = 2.0, 0.3  # How freely those features are weighed, beside the words alone.


class Classifier(Protocol):
    @property
    def identity(self) -> str: ...

    def score(self, rows: Sequence[Row]) -> None:
        """Set each row's `classified`."""

    def save(self, folder: Path) -> None: ...


class WordClassifier:
    """Logistic regression on what the preset gets wrong.

    It reads a sentence's place, and its words: alone, and together with the question that is asked.
    """

    def __init__(self, buckets: np.ndarray, weights: np.ndarray) -> None:
        self._buckets, self._weights = buckets, weights

    @property
    def identity(self) -> str:
        return cache.digest(self._buckets.tobytes(), self._weights.tobytes())

    def score(self, rows: Sequence[Row]) -> None:
        table = np.zeros(_BUCKETS, np.float32)
        table[self._buckets] = self._weights
        for row in rows:
            sentences, buckets, values = _features(row)
            row.classified = np.bincount(sentences, table[buckets] * values, len(row.raw)).astype(np.float32)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        arrays = {"buckets": self._buckets, "weights": self._weights}
        save_file(arrays, folder / "words.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "WordClassifier":
        return cls(**load_file(folder / "words.safetensors"))


def train(
    rows: Sequence[Row], chances: Sequence[np.ndarray], targets: Sequence[np.ndarray]
) -> tuple[WordClassifier, float]:
    """Learn each row's `targets`, NaN where they are unknown, starting from the preset's `chances`.

    Each row is left with the scores of a classifier that never saw its document. Those earn the weight.
    """
    from scipy import sparse

    parts = [_features(row) for row in rows]
    starts = np.cumsum([0, *(len(row.raw) for row in rows)])
    buckets, places = np.unique(np.concatenate([part[1] for part in parts]), return_inverse=True)
    sentences = np.concatenate([part[0] + start for part, start in zip(parts, starts, strict=False)])
    matrix = sparse.csr_array(
        (np.concatenate([part[2] for part in parts]), (sentences, places)), (starts[-1], len(buckets))
    )
    odds, wanted = logit(np.concatenate(chances), 1e-3), np.concatenate(targets)
    known, held_out = ~np.isnan(wanted), np.zeros(len(odds), np.float32)
    fold = np.repeat(_folds(rows), np.diff(starts))
    for number in range(FOLDS):
        own = known & (fold != number)
        held_out[fold == number] = matrix[fold == number] @ _regression(
            matrix[own], odds[own], wanted[own], RIDGE
        )
    for row, scores in zip(rows, np.split(held_out, starts[1:-1]), strict=True):
        row.classified = scores
    earned = _regression(
        np.column_stack([held_out, np.ones(len(odds))])[known], odds[known], wanted[known], 1.0
    )[0]
    weights = _regression(matrix[known], odds[known], wanted[known], RIDGE)
    used = np.abs(weights) > 1e-3
    return WordClassifier(buckets[used], weights[used]), float(np.clip(earned, 0, LARGEST_WEIGHT))


def _regression(matrix: Any, odds: np.ndarray, wanted: np.ndarray, ridge: float) -> np.ndarray:
    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = odds + matrix @ weights.astype(np.float32)
        value = wanted @ logits - np.logaddexp(0, logits).sum() - ridge * weights @ weights / 2
        return float(value), (wanted - sigmoid(logits)).astype(np.float32) @ matrix - ridge * weights

    return maximise(objective, np.zeros(matrix.shape[1]), 30, 1e-4)[0].astype(np.float32)


def _folds(rows: Sequence[Row]) -> np.ndarray:
    """By the document's text, so that no passage sits on both sides; by question if there are too few."""
    names = [row.query.document.text[:1000] for row in rows]
    if len(set(names)) < FOLDS:
        names = [row.query.question.text + row.query.question.id for row in rows]
    return np.unique([_hashed(name) for name in names], return_inverse=True)[1] % FOLDS


def _features(row: Row) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sentence, bucket and value of each entry of a sparse matrix."""
    sentences, words, values = row.query.document.once(_words)
    count, asked = len(row.raw), _hashed(" ".join(row.query.question.words))
    index = np.arange(count)
    place = np.concatenate(
        [np.minimum(index, 3), 4 + np.minimum(count - 1 - index, 3), 8 + 5 * index // count]
    )
    groups = [
        (sentences, words, values),
        (sentences, words * 31 + asked, ASKED * values),  # Forms are asked the same again and again.
        (np.tile(index, 3), place, np.full(len(place), PLACE)),
    ]
    found = [np.concatenate(part) for part in zip(*groups, strict=True)]
    return found[0], found[1] % _BUCKETS, found[2].astype(np.float32)


def _words(document: DocumentView) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    own = [sorted(s.stems | s.bigrams | {f"ends {s.text.rstrip()[-1:]}"}) for s in document.sentences]
    counts = np.array(list(map(len, own)))
    hashed = np.array([_hashed(unit) for units in own for unit in units], np.int64)
    return np.repeat(np.arange(len(own)), counts), hashed, np.repeat((counts + 10) ** -0.25, counts)


def _hashed(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
