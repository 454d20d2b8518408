"""From a network's logits to the probability of each answer."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from .network import Window
from .passages import Passage

LONGEST_SPAN = 30  # Tokens.
SPANS_COMPARED = 20
IMPOSSIBLE = torch.tensor(-torch.inf)


class Answer(NamedTuple):
    value: str | list[str]
    probability: float
    details: dict[str, Any]


class SingleAnswer(ABC):
    """Beliefs of which one is given."""

    @abstractmethod
    def log_probability(self, answers: Sequence[str]) -> Tensor:
        """Of giving any of these answers."""

    @abstractmethod
    def likeliest(self) -> dict[str, float]: ...

    @abstractmethod
    def give(self, answer: str) -> Answer: ...

    def best(self) -> Answer:
        each = self.likeliest()
        return self.give(max(each, key=each.__getitem__, default=""))


@dataclass(frozen=True)
class OneOf(SingleAnswer):
    """A softmax over labels or options."""

    options: tuple[str, ...]
    logits: Tensor  # [options]
    passage: Passage | None = None  # Given where the options are names that stand for spans.

    def within(self, passage: Passage) -> "OneOf":
        return replace(self, passage=passage)

    def log_probability(self, answers: Sequence[str]) -> Tensor:
        return self.logits.log_softmax(0)[[option in answers for option in self.options]].logsumexp(0)

    def likeliest(self) -> dict[str, float]:
        return {option: float(self.log_probability([option]).exp()) for option in self.options}

    def give(self, answer: str) -> Answer:
        each = self.likeliest()
        span = (
            {"answer_span": self.passage.first_in_document(self.passage.find(answer))} if self.passage else {}
        )
        return Answer(answer, each.get(answer, 0.0), {"options": each, **span})


@dataclass(frozen=True)
class AnyOf:
    """A sigmoid for each option."""

    options: tuple[str, ...]
    logits: Tensor  # [options]

    def log_probability(self, answers: Sequence[str]) -> Tensor:
        """Of giving exactly these answers."""
        signs = torch.tensor([1.0 if option in answers else -1.0 for option in self.options])
        return logsigmoid(signs * self.logits).sum()

    def best(self) -> Answer:
        each = dict(zip(self.options, self.logits.sigmoid().tolist(), strict=True))
        chosen = [option for option, probability in each.items() if probability > 0.5]
        return Answer(chosen, float(self.log_probability(chosen).exp()), {"options": each})


class Spans(SingleAnswer):
    """A softmax for the start and one for the end, each over every window, so that windows compare."""

    def __init__(self, passage: Passage, windows: Sequence[Window], abstains: bool) -> None:
        self._passage = passage
        logits, places = [], []
        for number, window in enumerate(windows):
            encoding = window.encoding
            offsets = encoding.offsets
            # The first token stands for the empty answer.
            own = [0] * abstains + [i for i, text in enumerate(encoding.sequence_ids) if text == 1]
            logits.append(window.logits[own])
            places += [(number, *(offsets[i] if i else (-1, -1))) for i in own]
        self._start, self._end = torch.cat(logits).log_softmax(0).T  # [tokens] each
        self._window, self._from, self._to = torch.tensor(places, dtype=torch.long).reshape(-1, 3).T

    def log_probability(self, answers: Sequence[str]) -> Tensor:
        """Summed over the places where they stand."""
        found = {
            pair for answer in answers for span in self._passage.find(answer) for pair in self._tokens(span)
        }
        if "" in answers:
            found |= {(i, i) for i in (self._from < 0).nonzero()[:, 0].tolist()}
        if not found:
            return IMPOSSIBLE
        first, last = torch.tensor(sorted(found)).T
        return (self._start[first] + self._end[last]).logsumexp(0)

    def likeliest(self) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for text, probability in islice(self._ranked(), SPANS_COMPARED):
            totals[text] += probability
        return totals

    def give(self, answer: str) -> Answer:
        def score(span: tuple[int, int]) -> float:
            return max(
                (float(self._start[i] + self._end[j]) for i, j in self._tokens(span)), default=-torch.inf
            )

        span = self._passage.first_in_document(sorted(self._passage.find(answer), key=score)[::-1])
        return Answer(answer, float(self.log_probability([answer]).exp()), {"answer_span": span})

    def _tokens(self, span: tuple[int, int]) -> list[tuple[int, int]]:
        """The first and last token of these characters, in each window that holds them all."""
        inside = (self._to > span[0]) & (self._from < span[1])
        pairs = []
        for window in self._window[inside].unique():
            first, last = (inside & (self._window == window)).nonzero()[[0, -1], 0].tolist()
            if self._from[first] <= span[0] and self._to[last] >= span[1]:
                pairs.append((first, last))
        return pairs

    def _ranked(self) -> Iterator[tuple[str, float]]:
        """(text, probability) of spans, in falling order."""
        count = len(self._start)
        first = torch.arange(count).repeat_interleave(LONGEST_SPAN)
        last = first + torch.arange(LONGEST_SPAN).repeat(count)
        first, last = first[last < count], last[last < count]
        scores = self._start[first] + self._end[last]
        for index in scores.argsort(descending=True, stable=True).tolist():
            i, j = int(first[index]), int(last[index])
            start, end = int(self._from[i]), int(self._to[j])
            if self._window[i] == self._window[j] and (end < 0 or self._passage.piece_of(start, end)):
                yield self._passage.text[start:end].strip(), float(scores[index].exp())


Beliefs = SingleAnswer | AnyOf
