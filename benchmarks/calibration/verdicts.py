"""Fit what judges statements: by their words, and beside an inference model."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from benchmarks.calibration.corpora import Weighted
from benchmarks.calibration.evidence import Part
from benchmarks.calibration.fitting import fit_head
from benchmarks.splits import Verdicts, family
from dpl.data.fitted import Model
from dpl.functions.presets import Preset
from dpl.graph.heads import Head, softmax
from dpl.stages.verifying import CONTRADICTED, EMPTY, PARTIAL, SUPPORTED, Case, inferred, is_doubtful
from dpl.stages.voting import Voter

_OUTCOMES = {"supported": [SUPPORTED], "partial": [PARTIAL], "contradicted": [CONTRADICTED], "none": [EMPTY]}
INFERRED_A_CORPUS = 400  # The model takes about half a second a statement.


class Judged(NamedTuple):
    corpus: str
    case: Case
    outcomes: list[int]  # Those that would be right.
    weight: float


def judged(
    corpora: Mapping[str, tuple[Weighted, Verdicts | str]], preset: Preset, model: Model
) -> list[Judged]:
    found = []
    for name, (weighted, verdicts) in corpora.items():
        part, own = Part.voted(name, weighted, preset, model), []
        for row, look in zip(part.rows, Voter(part.lineup, model).first_look(part.rows), strict=True):
            question = row.query.question
            given = (
                [verdicts] * len(question.statements) if isinstance(verdicts, str) else verdicts[question.key]
            )
            for statement in row.query.statements if len(given) == len(question.statements) else ():
                # Where people marked no evidence at all, an unsupported statement may still have some.
                unsupported = [EMPTY] if part.corpus.gold.get(question.key) == () else [PARTIAL, EMPTY]
                outcomes = _OUTCOMES.get(given[question.statements.index(statement)], unsupported)
                own.append((Case(row, statement, look.evidence), outcomes))
        found += [Judged(name, *one, weighted.weight / max(len(own), 50)) for one in own]
    return found


def fit_by_words(cases: Sequence[Judged], left_out: Collection[str]) -> dict[str, Any]:
    return _fit(cases, [one.case.signs for one in cases], left_out, units=12, noise=0.25)


def fit_by_inference(
    cases: Sequence[Judged], by_words: Mapping[str, Any], doubt: float, left_out: Collection[str]
) -> dict[str, Any]:
    chances = softmax(Head(by_words)([one.case.signs for one in cases]))
    doubtful, kept = [c for c, one in enumerate(cases) if is_doubtful(one.case, chances[c], doubt)], []
    for corpus in dict.fromkeys(one.corpus for one in cases):
        own = [c for c in doubtful if cases[c].corpus == corpus]
        sample = own[: max(int(INFERRED_A_CORPUS * min(sum(cases[c].weight for c in own), 1)), 15)]
        kept += [(c, cases[c]._replace(weight=cases[c].weight * len(own) / len(sample))) for c in sample]
    measures = inferred([one.case for _, one in kept], chances[[c for c, _ in kept]])
    return _fit([one for _, one in kept], measures, left_out, units=6, noise=0.05)


def _fit(
    cases: Sequence[Judged],
    measures: Sequence[Mapping[str, float]],
    left_out: Collection[str],
    **options: Any,
) -> dict[str, Any]:
    wrong = torch.tensor([[outcome not in one.outcomes for outcome in range(4)] for one in cases])
    weights = np.array([one.weight * (family(one.corpus) not in left_out) for one in cases])

    def log_likelihood(odds: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        return odds.log_softmax(1).masked_fill(wrong[rows], -1e4).logsumexp(1)

    return fit_head(measures, weights, log_likelihood, np.eye(4), ridge=1e-3, hidden_ridge=5e-4, **options)
