"""Ask a labeling function about some sentences of some queries, and never about the same one twice."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from dpl.errors import DplError
from dpl.functions import calling, votes
from dpl.functions.decorators import LabelingFunction, Signal, failure
from dpl.functions.instance import Instance, Query
from dpl.functions.texts import Text
from dpl.functions.vote_cache import Kept, VoteCache
from dpl.system import cache

RESUME = "What it has answered is kept, so the same command goes on from there."
UNKEPT_SECONDS = 0.25  # The most work that is lost if a function without a budget is killed.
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
        question, scope = self.query.question, "question"
        # The texts count too, since another version of dpl may cut the answer elsewhere.
        if "statement" in read:
            scope = f"statement {question.statements.index(self.statement)} {self.statement.text}"
        elif "query" in read:
            scope = f"query {question.queries.index(self.query)} {self.query.text}"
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

    def note(self, sentences: Sequence[int], values: np.ndarray, read: set[str]) -> None:
        scope = self.scope(read)
        found = np.array(self.kept.answers.get(scope) or [_UNASKED] * len(self.query.document.sentences))
        found[list(sentences)] = values
        self.kept.add(scope, found.tolist(), read)


class Asker:
    def __init__(self, function: LabelingFunction) -> None:
        self.function = function

    @cached_property
    def _cache(self) -> VoteCache:
        return VoteCache(self.function)

    def ask(self, requests: Sequence[Request]) -> list[np.ndarray]:
        """For each request, a value for every sentence: NaN where it was not asked, or a score is missing.

        For a query of several statements, that is the highest of their values.
        """
        if not requests:
            return []
        if self.function.per_query and not (self.function.is_costly or self.function.is_async):
            flat = votes.call_per_query(self.function, [query for query, _ in requests])
            found = np.split(
                flat, np.cumsum([len(query.document.sentences) for query, _ in requests[:-1]], dtype=int)
            )
        else:
            found = self._ask_instances(requests)
        return [_only(values, sentences) for values, (_, sentences) in zip(found, requests, strict=True)]

    def _ask_instances(self, requests: Sequence[Request]) -> list[np.ndarray]:
        kept = {query.question: Kept(self._cache, query.question) for query, _ in requests}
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
            self._cache.keep(kept.values())
        return [np.fmax.reduce([errand.known() for errand in own]) for own in errands]

    def _run(self, errands: Sequence[_Errand]) -> None:
        waiting = [(errand, found) for errand in errands if (found := errand.open_instances())]
        if not waiting:
            return
        function, context = self.function, errands[0].query.question._context
        context.instances = [x for _, instances in waiting for x in instances]
        context.read.clear()
        if function.per_query:
            context.read.add("query")
            for n, returned in self._answers([own[0] for _, own in waiting], [e.query for e, _ in waiting]):
                values = votes.checked_per_query(function, [returned], [waiting[n][0].query])
                self._note_at_once(waiting[n][0], range(len(values)), values)
        elif function.batch and function.is_bought:  # A question a call, so that a failure loses no other.
            for n, returned in self._answers([own[0] for _, own in waiting], [own for _, own in waiting]):
                errand, own = waiting[n]
                self._note_at_once(errand, _indices(own), votes.checked(function, returned, own))
        elif function.batch:
            ((_, returned),) = self._answers(context.instances, [list(context.instances)])
            values = votes.checked(function, returned, context.instances)
            for errand, own in waiting:
                errand.note(_indices(own), values[: len(own)], context.read)
                values = values[len(own) :]
        elif function.is_bought:
            errand_of = [errand for errand, own in waiting for _ in own]
            for n, returned in self._answers(instances := context.instances, instances):
                own = [instances[n]]
                self._note_at_once(errand_of[n], _indices(own), votes.checked(function, [returned], own))
        else:
            self._run_cheaply(waiting, context.read)

    def _run_cheaply(self, waiting: Sequence[tuple[_Errand, list[Instance]]], read: set[str]) -> None:
        """A question's answers are checked together, and several questions' are written together."""
        unkept, since = [], time.monotonic()
        for errand, instances in waiting:
            read.clear()
            returned = []
            try:
                for _, value in self._answers(instances, instances):
                    returned.append(value)
            finally:
                if done := instances[: len(returned)]:
                    errand.note(_indices(done), votes.checked(self.function, returned, done), read)
            unkept.append(errand.kept)
            if time.monotonic() - since > UNKEPT_SECONDS:
                self._cache.keep(unkept)
                unkept, since = [], time.monotonic()

    def _answers(self, places: Sequence[Instance], arguments: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        function = self.function
        return answers(
            function, function.function, arguments, lambda n: votes.place(function, places[n]), self._cache
        )

    def _note_at_once(self, errand: _Errand, sentences: Sequence[int], values: np.ndarray) -> None:
        # Calls overlap, so each is taken to have read whatever any has.
        errand.note(sentences, values, errand.query.question._context.read)
        self._cache.keep([errand.kept])


def answers(
    signal: Signal,
    function: Callable[[Any], Any],
    arguments: Sequence[Any],
    place: Callable[[int], str],
    kept: VoteCache,
) -> Iterator[tuple[int, Any]]:
    """Each call's number and result, as it arrives, or an error that names the place and the remedy."""
    calls = (
        calling.concurrently(function, arguments, signal.concurrency)
        if signal.is_async
        else calling.one_by_one(function, arguments, signal.is_bought)
    )
    try:
        with closing(calls):
            yield from calls
    except calling.Failed as failed:
        message = str(failure(signal, place(failed.number) + failed.tried, failed.error))
        if kept.identity and cache.is_usable() and (signal.is_bought or failed.tried):
            message = f"{message.rstrip('.')}. {RESUME}"
        raise DplError(message) from failed.error


def _indices(instances: Sequence[Instance]) -> list[int]:
    return [x.sentence.index for x in instances]


def _only(values: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """What happens to be cached for other sentences must not change a label."""
    if len(sentences) == len(values):
        return values
    wanted = np.full(len(values), np.nan)
    wanted[sentences] = values[sentences]
    return wanted
