"""From a network's logits to the probability of each answer."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from .network import Network, Window, entailment_index
from .passages import Example, Passage
from .progress import progress_bar
from .tasks import Task

LONGEST_SPAN = 30  # Tokens.
SPANS_COMPARED = 20
READ_TOGETHER = 64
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

    def log_probability(self, answers: Sequence[str]) -> Tensor:
        return self.logits.log_softmax(0)[[option in answers for option in self.options]].logsumexp(0)

    def likeliest(self) -> dict[str, float]:
        return {option: float(self.log_probability([option]).exp()) for option in self.options}

    def give(self, answer: str) -> Answer:
        each = self.likeliest()
        return Answer(answer, each.get(answer, 0.0), {"options": each})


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

        places = (self._passage.in_document(*s) for s in sorted(self._passage.find(answer), key=score)[::-1])
        span = next((list(place) for place in places if place), None)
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


def read(network: Network, task: Task, examples: Sequence[Example]) -> list[Beliefs]:
    if task.head in ("span", "classification"):
        found = network([(x.question, x.passage.text) for x in examples])
        if task.head == "classification":
            return [OneOf(task.labels, _strongest([w.logits for w in windows])) for windows in found]
        return [Spans(x.passage, w, "" in task.labels) for x, w in zip(examples, found, strict=True)]
    found = network([(f"{x.question} {option}", x.passage.text) for x in examples for option in x.options])
    entailment = entailment_index(network.encoder.config)
    scores = (_strongest([_log_odds(w.logits, entailment) for w in windows]) for windows in found)
    kind = OneOf if task.head == "choice" else AnyOf
    return [kind(x.options, torch.stack(list(islice(scores, len(x.options))))) for x in examples]


def believe(network: Network, task: Task, examples: Sequence[Example]) -> list[Beliefs]:
    """`read`, for any number of examples, with no dropout and no gradients."""
    training, beliefs = network.training, []
    network.eval()
    with torch.no_grad(), progress_bar("Reading", len(examples), "questions") as bar:
        for start in range(0, len(examples), READ_TOGETHER):
            beliefs += read(network, task, examples[start : start + READ_TOGETHER])
            bar.update(len(beliefs) - bar.n)
    network.train(training)
    return beliefs


def _log_odds(logits: Tensor, entailment: int | None) -> Tensor:
    if entailment is None:
        return logits[0]
    return logits[entailment] - logits[torch.arange(len(logits)) != entailment].logsumexp(0)


def _strongest(by_window: list[Tensor]) -> Tensor:
    """Support in any one window is enough."""
    return torch.stack(by_window).amax(0)
