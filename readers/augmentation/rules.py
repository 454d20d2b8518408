"""Rules that users write."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import dpl

Wordings = str | Iterable[str] | None


@dataclass(frozen=True)
class Rule:
    """A function that words the opposite of a question. It can still be called, and tested, alone."""

    name: str
    function: Callable[[str], Wordings]

    def __call__(self, question: str) -> Wordings:
        return self.function(question)

    def opposites(self, document: dpl.Document, question: dpl.Question) -> list[str]:
        place = f"the rule {self.name}, on document {document.id!r}, question {question.id!r},"
        try:
            result = self.function(question.text)
            several = isinstance(result, Iterable) and not isinstance(result, str)
            texts = list(result or ()) if several else [] if result is None else [result]
        except Exception as error:
            raise dpl.DplError(f"{place} raised {type(error).__name__}: {error}") from error
        if not all(isinstance(text, str) for text in texts):
            raise dpl.DplError(f"{place} returned {result!r:.60}. Return a question, several, or None.")
        return [text for text in map(str, texts) if text.strip()]


def rule(function: Callable[[str], Wordings]) -> Rule:
    """Make a rule of a function from a question's text to its opposite's, or to None where it has none.

    The new question's answer is worked out for you.

    >>> @rule
    ... def upstream(question):
    ...     return question.replace("upstream", "downstream")
    >>> upstream("Which town lies upstream, Ayr or Eyre?")
    'Which town lies downstream, Ayr or Eyre?'
    """
    if not callable(function):
        raise dpl.DplError(f"a rule is a function of a question's text, not {function!r:.60}.")
    if isinstance(function, Rule):
        return function
    return Rule(getattr(function, "__name__", type(function).__name__), function)
