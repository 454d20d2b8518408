"""Spend each budget on the questions that are most in doubt."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dpl.data.documents import Document, Key
from dpl.data.settings import Settings
from dpl.functions.asking import Asker
from dpl.functions.batches import Batch, batches, question_keys
from dpl.functions.decorators import LabelingFunction, Signal
from dpl.graph.subsets import CANDIDATES
from dpl.models import Models
from dpl.stages.resuming import Passes
from dpl.stages.verifying import SUPPORTED, Case, Verdicts
from dpl.stages.voting import Bought, Voter, by_chance, shortlist
from dpl.system import disk_lists
from dpl.system.progress import counting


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
    by_evidence, by_verdict = np.argsort(-np.round(doubts, 4), 0, kind="stable").T.tolist()
    bought: dict[str, dict[Key, Sequence[np.ndarray]]] = {}
    for verifier in verifiers:
        bought[verifier.name] = {keys[n]: () for n in by_verdict[: questions_within(verifier, len(keys))]}
    for asker in askers:
        chosen = by_evidence[: questions_within(asker.function, len(keys))]
        bought[asker.function.name] = _buy(asker, {keys[n]: ranked[n] for n in chosen}, passes)
    return bought


def questions_within(signal: Signal, questions: int) -> int:
    assert signal.budget is not None
    return int(signal.budget * questions + 1e-9) if isinstance(signal.budget, float) else int(signal.budget)


def _buy(asker: Asker, ranked: dict[Key, list[list[int]]], passes: Passes) -> dict[Key, Sequence[np.ndarray]]:
    function: LabelingFunction = asker.function
    found: dict[Key, Sequence[np.ndarray]] = {}
    wanted = [
        document for document in passes.documents if not ranked.keys().isdisjoint(question_keys([document]))
    ]
    with counting(len(ranked), function.name, "questions") as advance:
        for documents in batches(wanted):
            questions = [
                q for q in Batch(documents, passes.settings, passes.models).questions if q.key in ranked
            ]
            requests = [
                (query, shortlist(own, function))
                for question in questions
                for query, own in zip(question.queries, ranked[question.key], strict=True)
            ]
            values = iter(asker.ask(requests))
            found |= {question.key: [next(values) for _ in question.queries] for question in questions}
            advance(len(questions))
    return found
