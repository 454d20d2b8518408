"""Ask a labeling function about some sentences of some queries, and never about the same one twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from dpl.functions.decorators import LabelingFunction
from dpl.functions.instance import Instance, Query
from dpl.functions.texts import Text
from dpl.functions.vote_cache import Kept, identity, keep_all
from dpl.functions.votes import call, call_per_query

Request = tuple[Query, np.ndarray]  # And the sentences to ask about, in order.
_UNASKED = np.inf  # Within this module, where NaN is an answer: a score that is missing.


@dataclass
class _Errand:
    """One statement, and the sentences that are wanted for it."""

    kept: Kept
    query: Query
    statement: Text
    sentences: np.ndarray
    together: bool  # A batch function's value may depend on what else it is shown.

    def scope(self, read: set[str]) -> str:
        """An answer holds for every statement that looks the same to the function."""
        question = self.query.question
        if "statement" in read:
            scope = f"statement {question.statements.index(self.statement)}"
        else:
            scope = f"query {question.queries.index(self.query)}" if "query" in read else "question"
        return f"{scope} {self.sentences.tolist()}" if self.together else scope

    def known(self) -> np.ndarray:
        values = np.full(len(self.query.document.sentences), _UNASKED)
        for read in ({""}, {"query"}, {"statement"}):
            if (found := self.kept.answers.get(self.scope(read))) is not None:
                values = np.where(values == _UNASKED, found, values)
        return values

    def open_instances(self) -> list[Instance]:
        sentences = self.query.document.sentences
        unasked = self.sentences[self.known()[self.sentences] == _UNASKED]
        return [Instance(sentences[index], self.query, self.statement) for index in unasked.tolist()]

    def note(self, instances: Sequence[Instance], values: np.ndarray, read: set[str]) -> None:
        scope = self.scope(read)
        found = np.array(self.kept.answers.get(scope) or [_UNASKED] * len(self.query.document.sentences))
        found[[x.sentence.index for x in instances]] = values
        self.kept.add(scope, found.tolist(), read)


class Asker:
    def __init__(self, function: LabelingFunction) -> None:
        self.function = function

    @cached_property
    def identity(self) -> str | None:
        return identity(self.function)

    def ask(self, requests: Sequence[Request]) -> list[np.ndarray]:
        """For each request, a value for every sentence: NaN where it was not asked, or a score is missing.

        For a query of several statements, that is the highest of their values.
        """
        if not requests:
            return []
        if self.function.per_query:
            flat = call_per_query(self.function, [query for query, _ in requests])
            found = np.split(
                flat, np.cumsum([len(query.document.sentences) for query, _ in requests[:-1]], dtype=int)
            )
        else:
            found = self._ask_instances(requests)
        return [_only(values, sentences) for values, (_, sentences) in zip(found, requests, strict=True)]

    def _ask_instances(self, requests: Sequence[Request]) -> list[np.ndarray]:
        kept = {query.question: Kept(self.identity, query.question) for query, _ in requests}
        errands = [
            [
                _Errand(kept[query.question], query, s, sentences, self.function.batch)
                for s in query.statements
            ]
            for query, sentences in requests
        ]
        flat = (errand for own in errands for errand in own)
        by_question = [list(own) for _, own in groupby(flat, lambda errand: errand.kept)]
        try:
            # In turns, so that a question's first statement can answer for its others.
            for turn in range(max(map(len, by_question))):
                self._run([own[turn] for own in by_question if turn < len(own)])
        finally:
            keep_all(kept.values())
        return [np.fmax.reduce([errand.known() for errand in own]) for own in errands]

    def _run(self, errands: Sequence[_Errand]) -> None:
        waiting = [(errand, found) for errand in errands if (found := errand.open_instances())]
        if not waiting:
            return
        context = errands[0].query.question._context
        context.instances = [x for _, instances in waiting for x in instances]
        for group in [waiting] if self.function.batch else [[one] for one in waiting]:
            context.read.clear()
            values = call(self.function, [x for _, instances in group for x in instances])
            for errand, instances in group:
                errand.note(instances, values[: len(instances)], context.read)
                values = values[len(instances) :]


def _only(values: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """What happens to be cached for other sentences must not change a label."""
    if len(sentences) == len(values):
        return values
    wanted = np.full(len(values), np.nan)
    wanted[sentences] = values[sentences]
    return wanted
