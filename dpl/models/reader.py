"""An extractive reader's belief about where a passage answers a question."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import regex

from dpl.models.transformer import Network

LONGEST_ANSWER = 30
LONGEST_QUESTION = 128
ARTICLES = frozenset({"a", "an", "the"})
_WORD = regex.compile(r"\w+")


class Reading:
    """A distribution over the spans of a passage, and "no answer"."""

    def __init__(self, passage: str, logits: np.ndarray) -> None:
        """`logits` is [1 + words, 2]: the start and end logits of "no answer", then of each word."""
        self._passage = passage
        self._words = list(_WORD.finditer(passage))
        self._logits = logits.astype(np.float64)

    def probability(self, answer: str | None = None, within: tuple[int, int] | None = None) -> float:
        """The probability of an answer or, given none, that the passage holds any.

        Answers are often not spans of the passage, so each span counts by its word F1 against the answer.
        `within` counts only the spans that start between two character offsets.
        """
        first, _, mass = self._spans
        if answer is not None:
            mass = mass * self._f1(answer)
        if within is not None:
            offsets = np.array([word.start() for word in self._words], int)[first]
            mass = mass[(within[0] <= offsets) & (offsets < within[1])]
        return float(mass.sum())

    def best(self) -> tuple[str, float]:
        """The likeliest span, and its probability."""
        first, last, mass = self._spans
        if not len(mass):
            return "", 0.0
        top = mass.argmax()
        return self._passage[self._words[first[top]].start() : self._words[last[top]].end()], float(mass[top])

    @cached_property
    def _spans(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each span's first word, last word and probability."""
        count = len(self._words)
        first, width = np.nonzero(np.add.outer(np.arange(count), np.arange(LONGEST_ANSWER)) < count)
        last = first + width
        scores = self._logits[1 + first, 0] + self._logits[1 + last, 1]
        return first, last, np.exp(scores - np.logaddexp.reduce([self._logits[0].sum(), *scores]))

    def _f1(self, answer: str) -> np.ndarray:
        first, last, _ = self._spans
        words = [word.group().lower() for word in self._words]
        wanted = Counter(_WORD.findall(answer.lower()))
        ignored = ARTICLES if wanted.keys() - ARTICLES else frozenset()

        def count(matches: list[bool]) -> np.ndarray:
            before = np.cumsum([0, *matches])
            return before[last + 1] - before[first]

        shared, sizes = np.zeros(len(first)), count([word not in ignored for word in words])
        for term, times in wanted.items():
            if term not in ignored:
                shared += np.minimum(count([word == term for word in words]), times)
                sizes += times
        return 2 * shared / np.maximum(sizes, 1)


class Reader(Network):
    head = "QuestionAnswering"

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[np.ndarray]:
        """The logits of a `Reading` for each question and passage."""
        passages = [passage for _, passage in pairs]
        questions = [self._shortened(question) for question, _ in pairs]
        encoded = self.windows(questions, passages, truncation="only_second")
        starts = [[word.start() for word in _WORD.finditer(passage)] for passage in passages]
        found = [np.full((1 + len(words), 2), -np.inf) for words in starts]
        for logits in found:
            logits[0] = np.inf
        for row, output in enumerate(self.run(encoded, "start_logits", "end_logits")):
            pair = encoded["overflow_to_sample_mapping"][row]
            logits = found[pair]
            # A passage has no answer only as surely as its least sure window says so.
            logits[0] = np.minimum(logits[0], output[:, 0])
            if starts[pair]:
                tokens = [token for token, part in enumerate(encoded.sequence_ids(row)) if part == 1]
                offsets = [encoded["offset_mapping"][row][token][1] - 1 for token in tokens]
                words = np.maximum(np.searchsorted(starts[pair], offsets, side="right"), 1)
                np.maximum.at(logits, words, output[:, tokens].T)
        return found

    def _shortened(self, question: str) -> str:
        tokens = self.tokenizer(question, add_special_tokens=False, return_offsets_mapping=True)
        offsets = tokens["offset_mapping"]
        return question[offsets[-LONGEST_QUESTION][0] :] if len(offsets) > LONGEST_QUESTION else question
