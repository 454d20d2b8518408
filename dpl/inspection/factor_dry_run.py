"""Try one factor against a run's labels, learning nothing."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from dpl.data.documents import Key
from dpl.functions.batches import Batch, answered, batches
from dpl.functions.decorators import Factor
from dpl.functions.instance import QuestionView
from dpl.graph import factor_values, subsets
from dpl.inspection import signals
from dpl.inspection.display import Block, Heading, Result, Table
from dpl.inspection.wording import counted, indices, one_line, percent
from dpl.models import Models
from dpl.runs.data import RunData

QUESTIONS, CANDIDATES = 1000, 10


class FactorDryRun(Result):
    """What a factor would say of the sets among each question's likeliest sentences.

    Attributes:
        coverage: The share of the questions whose sets it tells apart.
        agreement: On those, how often it scores the label's evidence above another set of that size.
        chance: The agreement of random scores.
        sets: A row for each such question, with its `evidence` and the set that the factor `prefers`.
    """

    chance = 0.5

    def __init__(self, run: RunData, factor: Factor, examples: int) -> None:
        self._name, self._examples, rows, self._tried = factor.name, max(examples, 0), [], 0
        models, previous = Models(run.settings), None
        every = (
            q
            for group in batches(answered(run.corpus.documents))
            for q in Batch(group, run.settings, models).questions
        )
        for question in islice((q for q in every if run[q.key].evidence), QUESTIONS):
            evidence, (sentences, mask) = run[question.key].evidence, _sets(run, question)
            if factor.kind != "pair":
                values = factor_values.on_sets([factor], question.queries[0], sentences)[0]
            elif previous is not None and previous.document is question.document:
                # The other question is held at its own evidence.
                other = np.array(run[previous.key].evidence)
                held = factor_values.in_reading_order(
                    previous.queries[0], other, np.ones((1, len(other)), bool)
                )
                values = factor_values.on_pairs(
                    factor, factor_values.in_reading_order(question.queries[0], sentences, mask), held
                )[:, 0]
            else:
                values = None
            previous = question
            if values is None:
                continue
            self._tried += 1
            chosen = np.isin(sentences, evidence)
            rivals, is_label = mask.sum(1) == chosen.sum(), (mask == chosen).all(1)
            if np.ptp(values) > 0 and is_label.any():
                agreement = signals.ranking_accuracy([(values[rivals, None], is_label[rivals])])[0]
                best = np.flatnonzero(rivals)[(values + 1e-6 * is_label)[rivals].argmax()]
                rows.append(
                    (
                        *question.key,
                        question.text,
                        list(evidence),
                        sorted(sentences[mask[best]].tolist()),
                        agreement,
                    )
                )
        self.sets = pd.DataFrame(rows, columns=[*Key._fields, "question", "evidence", "prefers", "agreement"])
        self.coverage, self.agreement = len(rows) / max(self._tried, 1), float(self.sets.agreement.mean())

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"Dry run of {self._name}")
        tried = counted(self._tried, "question")
        yield f"Coverage: it tells sets apart on {percent(self.coverage)} of {tried}."
        if self.sets.empty:
            return
        yield f"Agreement with the labels: {percent(self.agreement)} (by chance, {percent(self.chance)})."
        differing = self.sets[self.sets.evidence != self.sets.prefers].sort_values("agreement", kind="stable")
        if shown := differing.head(self._examples).to_dict("records"):
            yield Heading(f"Where it prefers another set ({len(shown)} of {len(differing):,})")
            rows = [
                [
                    r["question_id"],
                    one_line(r["question"], 120),
                    indices(r["evidence"]),
                    indices(r["prefers"]),
                ]
                for r in shown
            ]
            yield Table(["id", "question", "evidence", "it prefers"], rows)


def _sets(run: RunData, question: QuestionView) -> tuple[np.ndarray, np.ndarray]:
    label = run[question.key]
    ranked = sorted(
        run.candidates[question.key], key=lambda i: (i not in label.evidence, -label.probabilities[i])
    )
    return np.array(ranked[:CANDIDATES]), subsets.among(len(ranked[:CANDIDATES]))[1]
