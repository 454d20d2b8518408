"""The four kinds of answer that a reader can give, each a class."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import ClassVar

import torch
from torch import Tensor

import dpl

from ..logic.answers import words
from ..logic.compared import compared, named_by, named_paragraphs
from ..logic.links import Asked
from .beliefs import AnyOf, Beliefs, OneOf, Spans
from .network import Network
from .passages import Example, passage, place
from .recipes import COMPARER, Recipe

READ_TOGETHER = 64
UNANSWERABLE = 0.1  # A share of the questions.
UNSTATED = ("yes", "no", "")  # Answers that no text states.
# The output of an inference model that each of these labels starts from.
_ROLES = {
    "entailment": "yes|true|more|increases?|higher|up|entail(s|ed)|support(s|ed)?",
    "contradiction": "no|false|less|decreases?|lower|down|contradict(s|ed)?|refute[sd]?",
    "neutral": "no effect|no change|unchanged|same|neither|maybe|unknown|not (enough info.*|mentioned)",
}
_BLANK = re.compile(r"__+")


class Head(torch.nn.Module, ABC):
    """What a reader makes of a question, with the networks that it does so by."""

    name: ClassVar[str]
    network: Network

    def __init__(self, labels: Sequence[str], recipe: Recipe) -> None:
        super().__init__()
        self.labels, self.recipe = tuple(labels), recipe

    @classmethod
    def labels_of(cls, asked: Sequence[Asked]) -> tuple[str, ...]:
        """The answers that the head can give to any question. Refuses a corpus that it cannot learn."""
        return ()

    @abstractmethod
    def load(self, folder: Path | None = None) -> None:
        """From a reader's folder, or else from the recipe's encoder."""

    def networks(self) -> dict[str, Network]:
        """By their folder within the reader's."""
        return {".": self.network}

    def check(self, document: dpl.Document, question: dpl.Question) -> None:
        """Refuses a question that the head cannot answer."""

    @abstractmethod
    def correct(self, document: dpl.Document, question: dpl.Question) -> tuple[str, ...] | None:
        """The right answers in the head's own wording, or None if the question has nothing to teach it."""

    @property
    def opening(self) -> tuple[str, ...]:
        """Words to put before each passage."""
        return ()

    def sentences(
        self, document: dpl.Document, question: dpl.Question, given: tuple[int, ...]
    ) -> tuple[int, ...]:
        """Those that it reads, of the ones that it is given."""
        return given

    def example(self, document: dpl.Document, question: dpl.Question, sentences: Sequence[int]) -> Example:
        # QuaRel's one-sentence items are their own passage, which would contradict the question turned round.
        is_question = any(asked.text == document.text for asked in document.questions)
        return Example(question.text, question.options, passage(document, () if is_question else sentences))

    def size(self, example: Example) -> int:
        """About how many characters the networks read for it."""
        return max(1, len(example.options)) * (len(example.question) + len(example.passage.text) + 20)

    @abstractmethod
    def forward(self, examples: Sequence[Example]) -> list[Beliefs]: ...

    def believe(self, examples: Sequence[Example]) -> list[Beliefs]:
        """For any number of examples, with no dropout and no gradients."""
        self.eval()
        beliefs: list[Beliefs] = []
        with torch.no_grad(), dpl.plugins.progress(len(examples), "Reading", "questions") as advance:
            for start in range(0, len(examples), READ_TOGETHER):
                beliefs += (read := self(examples[start : start + READ_TOGETHER]))
                advance(len(read))
        return beliefs


class Classification(Head):
    """The same few labels for every question."""

    name = "classification"

    @classmethod
    def labels_of(cls, asked: Sequence[Asked]) -> tuple[str, ...]:
        if options := next((question.options for _, question in asked if question.options), ()):
            return options
        spellings = Counter(answer for _, question in asked for answer in question.answers or ())
        labels = {tuple(words(answer)): answer for answer, _ in reversed(spellings.most_common())}
        if not 2 <= len(labels) <= len(asked) / 2:
            raise dpl.DplError(
                f"{len(asked)} questions with {len(labels)} distinct answers are no task for the "
                "classification head, which needs two labels or more, and several questions for each."
            )
        return tuple(sorted(labels.values()))

    def load(self, folder: Path | None = None) -> None:
        self.network = Network.load(str(folder or self.recipe.encoder), self.recipe, trained=bool(folder))
        if not folder:
            own = self.network.outputs
            rows = [own.get(label.casefold(), own.get(_role(label))) for label in self.labels]
            # An earlier output is kept only where every label has its own counterpart.
            kept = None not in rows and len(set(rows)) == len(rows)
            self.network.set_outputs(
                {n: row if kept else None for n, row in zip(self.labels, rows, strict=True)}
            )

    def check(self, document: dpl.Document, question: dpl.Question) -> None:
        if question.options and {_spelt(option, self.labels) for option in question.options} != set(
            self.labels
        ):
            raise dpl.DplError(
                f"{place(document, question)} has the options {_listed(question.options)}, but the "
                f"classification head knows the labels {_listed(self.labels)}. "
                "Options that vary need the choice head."
            )

    def correct(self, document: dpl.Document, question: dpl.Question) -> tuple[str, ...] | None:
        answers = _among(question.options or self.labels, document, question)
        return answers if len(answers) == 1 else None

    def size(self, example: Example) -> int:
        return super().size(example) // max(1, len(example.options))

    def forward(self, examples: Sequence[Example]) -> list[Beliefs]:
        found = self.network([(x.question, x.passage.text) for x in examples])
        return [
            OneOf(
                tuple(_spelt(n, x.options) or n for n in self.labels), _strongest([w.logits for w in windows])
            )
            for x, windows in zip(examples, found, strict=True)
        ]


class Choice(Head):
    """One of the question's options. Each is read with the passage, and an inference model keeps its head."""

    name = "choice"
    beliefs: ClassVar[type[OneOf | AnyOf]] = OneOf

    def load(self, folder: Path | None = None) -> None:
        self.network = Network.load(str(folder or self.recipe.encoder), self.recipe, trained=bool(folder))
        if not folder and "entailment" not in (own := self.network.outputs):
            self.network.set_outputs({"score": 0 if len(own) == 1 else None})

    def check(self, document: dpl.Document, question: dpl.Question) -> None:
        if not question.options:
            raise dpl.DplError(
                f"{place(document, question)} has no options, and the {self.name} head picks among options."
            )

    def correct(self, document: dpl.Document, question: dpl.Question) -> tuple[str, ...] | None:
        answers = _among(question.options, document, question)
        return answers if len(answers) == 1 else None

    def forward(self, examples: Sequence[Example]) -> list[Beliefs]:
        found = self.network(
            [(self._claim(x, option), x.passage.text) for x in examples for option in x.options]
        )
        entailment = self.network.outputs.get("entailment")
        scores = (_strongest([_log_odds(w.logits, entailment) for w in windows]) for windows in found)
        return [self.beliefs(x.options, torch.stack(list(islice(scores, len(x.options))))) for x in examples]

    def _claim(self, x: Example, option: str) -> str:
        parts = _BLANK.split(x.question)
        return option.join(parts) if self.recipe.fill_blanks and len(parts) == 2 else f"{x.question} {option}"


class MultiChoice(Choice):
    """Any number of the question's options."""

    name = "multi-choice"
    beliefs = AnyOf

    def correct(self, document: dpl.Document, question: dpl.Question) -> tuple[str, ...] | None:
        return _among(question.options, document, question) or None


class Span(Head):
    """Words of the passage. A question that chooses between two names can go to a choice head instead."""

    name = "span"

    def __init__(self, labels: Sequence[str], recipe: Recipe) -> None:
        super().__init__(labels, recipe)
        self.comparer = Choice((), recipe.for_comparisons()) if recipe.comparison_encoder else None

    @classmethod
    def labels_of(cls, asked: Sequence[Asked]) -> tuple[str, ...]:
        said = {" ".join(words(answer)) for _, question in asked for answer in question.answers or ("",)}
        missing = [pair for pair in asked if not is_stated(*pair) and not is_unstated(pair[1])]
        if 2 * len(missing) > len(asked):
            raise dpl.DplError(
                f"the span head needs answers that stand in their documents, but {len(missing)} of "
                f"{len(asked)} do not, such as that of {place(*missing[0])}. "
                "Give the questions options, or use another head."
            )
        # A few empty answers are cells that nobody filled in. Many are questions that the text cannot answer.
        abstains = sum(not question.answers for _, question in asked) > max(1, UNANSWERABLE * len(asked))
        return tuple(word for word in UNSTATED if word in said and (word or abstains))

    def load(self, folder: Path | None = None) -> None:
        name = str(folder or self.recipe.encoder)
        self.network = Network.load(name, self.recipe, spans=True, trained=bool(folder))
        if self.comparer:
            self.comparer.load(folder and folder / COMPARER)

    def networks(self) -> dict[str, Network]:
        return super().networks() | ({COMPARER: self.comparer.network} if self.comparer else {})

    def correct(self, document: dpl.Document, question: dpl.Question) -> tuple[str, ...] | None:
        if self.comparer and (names := compared(document, question)):
            index = named_by(" ".join(question.answers or ()), names, question.text)
            return None if index is None else (names[index],)
        return (_wordings(question) or None) if question.answers or "" in self.labels else None

    @property
    def opening(self) -> tuple[str, ...]:
        return tuple(filter(None, self.labels))

    def sentences(
        self, document: dpl.Document, question: dpl.Question, given: tuple[int, ...]
    ) -> tuple[int, ...]:
        """The facts on two names must share a window, which a whole document may not let them."""
        if self.comparer and len(given) == len(document.sentences):
            return tuple(named_paragraphs(document, compared(document, question))) or given
        return given

    def example(self, document: dpl.Document, question: dpl.Question, sentences: Sequence[int]) -> Example:
        if self.comparer and (names := compared(document, question)):
            return Example(question.text, names, passage(document, sentences))
        return Example(question.text, (), passage(document, sentences, self.opening))

    def forward(self, examples: Sequence[Example]) -> list[Beliefs]:
        choices = iter(self.comparer([x for x in examples if x.options]) if self.comparer else ())
        found = iter(self.network([(x.question, x.passage.text) for x in examples if not x.options]))
        return [
            next(choices).within(x.passage) if x.options else Spans(x.passage, next(found), "" in self.labels)
            for x in examples
        ]


HEADS: dict[str, type[Head]] = {head.name: head for head in (Classification, Choice, MultiChoice, Span)}


def is_stated(document: dpl.Document, question: dpl.Question) -> bool:
    """Whether the answer stands in the document."""
    return any(map(passage(document, range(len(document.sentences))).find, _wordings(question)))


def is_unstated(question: dpl.Question) -> bool:
    return " ".join(words(" ".join(question.answers or ()))) in UNSTATED


def _wordings(question: dpl.Question) -> tuple[str, ...]:
    """The spans that would be right. No one span gives an answer in several parts."""
    answers = question.answers or ("",)
    if is_unstated(question):
        return (" ".join(words(answers[0])),)
    return (*answers, *question.aliases) if len(answers) == 1 else ()


def _role(label: str) -> str:
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, " ".join(words(label)))), "")


def _spelt(answer: str, labels: Sequence[str]) -> str | None:
    """The label that an answer is, whatever its case and punctuation."""
    return answer if answer in labels else next((n for n in labels if words(n) == words(answer)), None)


def _among(labels: Sequence[str], document: dpl.Document, question: dpl.Question) -> tuple[str, ...]:
    found = {answer: _spelt(answer, labels) for answer in question.answers or ()}
    if unknown := [answer for answer, label in found.items() if label is None]:
        raise dpl.DplError(
            f"{place(document, question)} has the unknown label {unknown[0]!r}. "
            f"Its answer must be one of: {_listed(labels)}."
        )
    return tuple(dict.fromkeys(filter(None, found.values())))


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(f"{label!r:.40}" for label in labels[:8]) + ", …" * (len(labels) > 8)


def _log_odds(logits: Tensor, entailment: int | None) -> Tensor:
    if entailment is None:
        return logits[0]
    return logits[entailment] - logits[torch.arange(len(logits)) != entailment].logsumexp(0)


def _strongest(by_window: list[Tensor]) -> Tensor:
    """Support in any one window is enough. The other windows are left out of the backward pass."""
    best = torch.stack(by_window).argmax(0)
    if best.ndim:
        return torch.stack([by_window[window][label] for label, window in enumerate(best.tolist())])
    return by_window[int(best)]
