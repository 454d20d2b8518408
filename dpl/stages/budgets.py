"""Spend each budget on the questions that are most in doubt."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from dpl.data.documents import Document, Key
from dpl.data.settings import Settings
from dpl.functions.asking import Asker
from dpl.functions.batches import Batch, Batches, Pieces, question_keys
from dpl.functions.decorators import Signal
from dpl.functions.instance import QuestionView
from dpl.functions.judge import Judge, prompt
from dpl.graph.subsets import CANDIDATES
from dpl.models import Models
from dpl.stages.resuming import Passes
from dpl.stages.verifying import SUPPORTED, Case, Verdicts
from dpl.stages.voting import Bought, Voter, by_chance, shortlist
from dpl.system import disk_lists
from dpl.system.progress import counting

INSTANCES_AT_ONCE = 20_000  # Enough questions, even of long documents, to keep concurrent calls busy.
Ranked = dict[Key, list[list[int]]]  # For each of a question's queries, the sentences, the likeliest first.


class Judged(dict[Key, Sequence[np.ndarray]]):
    """A judge's part of `Bought`. After each question's votes comes an array of its statements' verdicts."""

    usage: dict[str, Any]


@dataclass(frozen=True)
class _Doubts:
    """For each question: the F1 that it is expected to miss, the doubt in its verdicts, its shortlists."""

    settings: Settings
    voter: Voter
    verdicts: Verdicts | None
    longest: int

    def __call__(self, documents: Sequence[Document], models: Models) -> bytes:
        rows = self.voter.cheaply(Batch(documents, self.settings, models))
        found: dict[Key, list] = {key: [[], [0.0], []] for key in question_keys(documents)}
        for row, look in zip(rows, self.voter.first_look(rows), strict=True):
            evidence, verdict, ranked = found[row.query.question.key]
            evidence.append(1 - look.expected_f1)
            ranked.append(by_chance(row, look)[: self.longest])
            if self.verdicts is not None:
                cases = [Case(row, statement, look.evidence) for statement in row.query.statements]
                verdict += (0.5 - abs(self.verdicts.built_in(cases)[:, SUPPORTED] - 0.5)).tolist()
        return json.dumps([[np.mean(e), max(v), ranked] for e, v, ranked in found.values()]).encode()


def spend(voter: Voter, verdicts: Verdicts, passes: Passes) -> Bought:
    """The choice depends on neither the seed nor the budget, so a larger one pays only for new questions."""
    askers = [asker for asker in voter.askers if asker.function.budget is not None]
    verifiers = [verifier for verifier in voter.lineup.verifiers if verifier.budget is not None]
    if not askers and not verifiers:
        return {}
    longest = max((asker.function.shortlist or CANDIDATES for asker in askers), default=0)
    work = _Doubts(passes.settings, voter, verdicts if verifiers else None, longest)
    keys: list[Key] = []
    doubts: list[tuple[float, float]] = []
    ranked = disk_lists.records(list)
    for documents, result in passes.map("Finding doubt", work, None):
        keys += question_keys(documents)
        for evidence, verdict, own in json.loads(result):
            doubts.append((evidence, verdict))
            ranked.append(own)
    by_evidence, by_verdict = map(most_first, np.transpose(doubts))
    bought: dict[str, dict[Key, Sequence[np.ndarray]]] = {}
    for verifier in verifiers:
        bought[verifier.name] = {keys[n]: () for n in by_verdict[: questions_within(verifier, len(keys))]}
    for asker in askers:
        chosen = by_evidence[: questions_within(asker.function, len(keys))]
        function, wanted = asker.function, {keys[n]: ranked[n] for n in chosen}
        bought[function.name] = (
            _judge(function, wanted, passes) if isinstance(function, Judge) else _buy(asker, wanted, passes)
        )
    return bought


def most_first(doubts: np.ndarray) -> list[int]:
    return np.argsort(-doubts.round(4), kind="stable").tolist()


def usage(bought: Bought) -> dict[str, dict[str, Any]]:
    """Each judge's calls, tokens and abstentions."""
    return {name: own.usage for name, own in bought.items() if isinstance(own, Judged)}


def questions_within(signal: Signal, questions: int) -> int:
    assert signal.budget is not None
    return int(signal.budget * questions + 1e-9) if isinstance(signal.budget, float) else int(signal.budget)


def _buy(asker: Asker, ranked: Ranked, passes: Passes) -> dict[Key, Sequence[np.ndarray]]:
    found: dict[Key, Sequence[np.ndarray]] = {}
    with counting(len(ranked), asker.function.name, "questions") as advance:
        for questions in _in_groups(ranked, passes):
            requests = [
                (query, shortlist(own, asker.function))
                for question in questions
                for query, own in zip(question.queries, ranked[question.key], strict=True)
            ]
            values = iter(asker.ask(requests))
            found |= {question.key: [next(values) for _ in question.queries] for question in questions}
            advance(len(questions))
    return found


def _judge(judge: Judge, ranked: Ranked, passes: Passes) -> Judged:
    """Every prompt is written first, since the bill is announced before the first call."""
    briefs, shapes = {}, {}
    for question in (question for group in _in_groups(ranked, passes) for question in group):
        candidates = [own[: judge.shortlist or CANDIDATES] for own in ranked[question.key]]
        briefs[question.key] = prompt.brief(question, candidates)
        shapes[question.key] = len(question.document.sentences), [len(q.statements) for q in question.queries]
    answers, used = judge.function.consult(list(briefs.values()), judge.name, judge.concurrency)
    found = Judged()
    found.usage = vars(used) | {"abstentions": dict(used.abstentions)}
    for (key, brief), rulings in zip(briefs.items(), answers, strict=True):
        sentences, statements = shapes[key]
        values, unused = np.full((len(statements), sentences), np.nan), iter(rulings or ())
        for row, count in zip(values, statements, strict=True):
            votes = brief.votes(rulings and list(islice(unused, count)))
            row[list(votes)] = list(votes.values())
        found[key] = [*values, np.array([ruling.verdict for ruling in rulings or ()], str)]
    return found


def _in_groups(ranked: Ranked, passes: Passes) -> Iterator[list[QuestionView]]:
    narrowed = (
        replace(document, questions=own)
        for document in passes.documents
        if (own := tuple(q for q in document.questions if (document.id, q.id) in ranked))
    )
    for documents in Batches(Pieces(list(narrowed)), INSTANCES_AT_ONCE):
        yield Batch(documents, passes.settings, passes.models).questions
