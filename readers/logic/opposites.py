"""The opposite of an answer: the reversed label, the other option, or the other thing compared."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import dpl

from .answers import words
from .compared import compared, named_by
from .what_ifs import WIQA, what_if

Kind = Literal["effect", "verdict", "choice", "comparison"]

_DIRECTIONS = [
    ("more", "less"),
    ("increase", "decrease"),
    ("increases", "decreases"),
    ("higher", "lower"),
    ("up", "down"),
]
_NEUTRAL = ("no effect", "no change", "unchanged", "same", "neither", "none")
_VERDICTS = [("yes", "no"), ("true", "false")]
_CLOSED = re.compile(r"\s*(is|are|was|were|do|does|did|has|have|had|can|could|will|would)\b", re.IGNORECASE)


class Poles(NamedTuple):
    """The two answers that trade places when a question is turned round, and any that stay."""

    kind: Kind
    first: str
    second: str
    neutral: tuple[str, ...] = ()
    question: str = ""  # An answer to a comparison may repeat its words.

    @property
    def labels(self) -> tuple[str, ...]:
        return (self.first, self.second, *self.neutral)

    def read(self, answer: str) -> str | None:
        """The one of these answers that a model's wording stands for."""
        known = self.labels
        if answer in known:
            return answer
        if self.kind == "comparison":
            index = named_by(answer, known, self.question)
            return None if index is None else known[index]
        return next((label for label in known if words(label) == words(answer)), None)

    def opposite(self, answer: str) -> str | None:
        label = self.read(answer)
        return self.second if label == self.first else self.first if label == self.second else label


def poles(document: dpl.Document, question: dpl.Question) -> Poles | None:
    """None if the question has no two opposite answers. The correct answer is never looked at."""
    if options := question.options:
        labels = {" ".join(words(option)): option for option in options}
        neutral = tuple(labels[label] for label in _NEUTRAL if label in labels)
        directions = _among(labels, _DIRECTIONS)
        if directions and len(options) == 2 + len(neutral) and (neutral or what_if(question.text)):
            return Poles("effect", *directions, neutral)
        if len(options) != 2 or options[0] == options[1]:
            return None
        verdicts = _among(labels, _VERDICTS)
        return Poles("verdict", *verdicts) if verdicts else Poles("choice", options[0], options[1])
    if WIQA.fullmatch(question.text):
        return Poles("effect", "more", "less", ("no effect",))
    if names := compared(document, question):
        return Poles("comparison", names[0], names[1], question=question.text)
    if _CLOSED.match(question.text) and " or " not in question.text:
        return Poles("verdict", "yes", "no")
    return None


def _among(labels: dict[str, str], pairs: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
    return next(((labels[a], labels[b]) for a, b in pairs if a in labels and b in labels), None)
