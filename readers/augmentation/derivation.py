"""A new wording, before it is checked against the others and given an answer."""

from typing import Any, NamedTuple

import dpl

from ..links import SYMMETRIC
from ..opposites import poles


class Derivation(NamedTuple):
    text: str
    relation: str
    sources: tuple[dpl.Question, ...]
    rule: str
    reverses: bool = True

    @property
    def origin(self) -> dict[str, Any]:
        """As it is kept in a question's `meta`."""
        origin = {"relation": self.relation, "sources": [q.id for q in self.sources], "rule": self.rule}
        return {**origin, "reverses": False} if self.relation == SYMMETRIC and not self.reverses else origin

    def question(self, document: dpl.Document, id: str = "") -> dpl.Question | None:
        """None if the source has an answer, but not one with an opposite."""
        source = self.sources[-1]
        answers, aliases = source.answers, source.aliases
        if self.reverses and answers is not None:
            labels = poles(document, source)
            answer = labels.opposite(answers[0]) if labels and len(answers) == 1 else None
            if answer is None:
                return None
            answers, aliases = (answer,), ()
        return dpl.Question(id, self.text, answers, aliases, source.options, self.origin)
