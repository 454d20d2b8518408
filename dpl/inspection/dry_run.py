"""Try one labeling function against a run's labels, learning nothing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dpl.data.documents import Key
from dpl.errors import DplError
from dpl.functions.batches import answered, batches, count_questions
from dpl.functions.decorators import Factor, LabelingFunction
from dpl.functions.presets import CLASSIFIER, as_signal, catalogue, line_up, presets
from dpl.inspection import signals
from dpl.inspection.display import Block, Heading, Result, Table
from dpl.inspection.factor_dry_run import FactorDryRun
from dpl.inspection.wording import answer_of, counted, has_unique_ids, one_line, percent
from dpl.runs.data import RunData
from dpl.stages import budgets
from dpl.stages.labelling import Labeller, by_question
from dpl.stages.resuming import Passes
from dpl.system.progress import track

ALIKE = 0.5  # The correlation from which another function is worth a mention.
CORRELATED_QUESTIONS = 2000


class DryRun(Result):
    """What a function would say of a run's sentences.

    Attributes:
        coverage: The share of sentences that it votes on or scores.
        agreement: The share of its votes that the labels agree with. For a score, how often it ranks a
            question's evidence above another sentence. NaN if there is nothing to compare.
        chance: The agreement of as many votes, cast at random.
        votes: A row for each vote; for a score, each question's best sentence.
        agreeing, disagreeing: The rows of `votes` on each side, the surest labels first.
    """

    def __init__(self, run: RunData, function: LabelingFunction, examples: int) -> None:
        self._function = function
        self._examples, self._scored = max(examples, 0), function.kind == "score"
        self._is_in_run = function.name in run.weight_records
        self._has_unique_ids = has_unique_ids(run.asked)
        values = _values(run, function)
        evidence = {key: signals.evidence_mask(run[key].evidence, len(values[key])) for key in values}
        flat = np.concatenate(list(values.values()))
        self._sentences = len(flat)
        self.coverage = float((~np.isnan(flat) if self._scored else np.nan_to_num(flat) != 0).mean())
        self.votes = _vote_table(run, values, self._scored)
        self._usual = float(np.concatenate(list(evidence.values())).mean())
        if self._scored:
            accuracy = signals.ranking_accuracy((values[key], evidence[key]) for key in values)
            self.agreement, self.chance = float(accuracy[0]), 0.5
        else:
            self.agreement = float(self.votes.agrees.mean())
            self.chance = float(self.votes.value.map({1: self._usual, -1: 1 - self._usual}).mean())
        self._closest = _closest(run, function, values)

    @property
    def agreeing(self) -> pd.DataFrame:
        return self._side(True)

    @property
    def disagreeing(self) -> pd.DataFrame:
        return self._side(False)

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"Dry run of {self._function.name}")
        yield f"Coverage: {percent(self.coverage)} of {counted(self._sentences, 'sentence')}."
        if self.votes.empty:
            yield "It never tells a question's sentences apart." if self.coverage else "It always abstains."
            return
        yield f"Agreement with the labels: {percent(self.agreement)} (by chance, {percent(self.chance)})."
        yield from self._breakdown()
        if self._is_in_run:
            yield "The run already has a function of this name, which helped to make these labels."
        if self._closest:
            yield "It is most like {} (correlation {:.2f}).".format(*self._closest)
        for title, side in (("agrees", self.agreeing), ("disagrees", self.disagreeing)):
            # One long document must not supply every example.
            turn = side.groupby("document_id").cumcount().to_numpy()
            rows = side.iloc[np.argsort(turn, kind="stable")[: self._examples]].to_dict("records")
            if rows:
                yield Heading(f"Where it {title} with the labels ({len(rows)} of {len(side):,})")
                header = ["id", "question → answer", "score" if self._scored else "vote", "p", "sentence"]
                yield Table(header, [self._example(row) for row in rows], numeric={2, 3})

    def _side(self, agrees: bool) -> pd.DataFrame:
        side = self.votes[self.votes.agrees == agrees]
        return side.sort_values("probability", key=lambda p: -(p - 0.5).abs(), kind="stable")

    def _breakdown(self) -> Iterator[str]:
        if self._scored:
            yield f"Its best sentence is evidence in {percent(self.votes.agrees.mean())} of questions."
            return
        for value, name in ((1, "EVIDENCE"), (-1, "NOT_EVIDENCE")):
            if len(cast := self.votes[self.votes.value == value]):
                yield (
                    f"{name} on {counted(len(cast), 'sentence')}, of which {percent(cast.evidence.mean())} "
                    f"are labelled evidence, against {percent(self._usual)} of all sentences."
                )

    def _example(self, row: dict[Any, Any]) -> list[str]:
        value = f"{row['value']:z.3g}" if self._scored else "for" if row["value"] > 0 else "against"
        asked = f"{one_line(row['question'], 120)} → {one_line(row['answer'], 60)}"
        name = row["question_id"] if self._has_unique_ids else f"{row['document_id']}, {row['question_id']}"
        return [name, asked, value, f"{row['probability']:.2f}", one_line(row["text"], 240)]


def dry_run(run: RunData, item: Any, examples: int) -> DryRun | FactorDryRun:
    signal, language = as_signal(item), run.settings.language
    if signal.languages and language not in signal.languages:
        raise DplError(f"{signal.name} is for {', '.join(signal.languages)}, and the run is in {language}.")
    if isinstance(signal, Factor):
        return FactorDryRun(run, signal, examples)
    if not isinstance(signal, LabelingFunction):
        raise DplError(
            f"{signal.name} is a verifier, which has no dry run. Denoise with it, and compare the runs."
        )
    return DryRun(run, signal, examples)


def _values(run: RunData, function: LabelingFunction) -> dict[Key, np.ndarray]:
    """[sentences, 1] for each question. A costly function is asked just what `denoise` will ask it."""
    preset = presets()[run.settings.preset]
    guides = run.model.priors if run.model.calibration else preset.priors
    cheap = {
        name: prior
        for name, prior in guides.items()
        if name not in (function.name, CLASSIFIER) and not getattr(catalogue()[name], "is_costly", False)
    }
    lineup = line_up(
        run.settings, [function], preset=replace(preset, priors=cheap if function.is_costly else {})
    )
    labeller, passes = (
        Labeller(run.settings, lineup, lineup.untaught()),
        Passes(answered(run.corpus.documents), run.settings),
    )
    labeller.bought = budgets.spend(labeller.voter, labeller.verdicts, passes)
    column, values = lineup.functions.index(function), {}
    for group in track(batches(passes.documents), function.name, "questions", count_questions):
        for key, rows in by_question(labeller.rows(group, passes.models)).items():
            values[key] = np.fmax.reduce([row.raw[:, [column]] for row in rows])
    return values


def _vote_table(run: RunData, values: dict[Key, np.ndarray], scored: bool) -> pd.DataFrame:
    rows = []
    for key, raw in values.items():
        (document, question), label = run.asked[key], run[key]
        votes, answer = signals.as_votes(raw, np.array([scored]))[:, 0], answer_of(question)
        for i in np.flatnonzero(votes)[: 1 if scored else None].tolist():
            evidence = i in label.evidence
            verdict = raw[i, 0], label.probabilities[i], evidence, evidence == (votes[i] > 0)
            rows.append((*key, i, *verdict, question.text, answer, document.sentences[i].text))
    names = ["sentence", "value", "probability", "evidence", "agrees", "question", "answer", "text"]
    return pd.DataFrame(rows, columns=[*Key._fields, *names])


def _closest(
    run: RunData, function: LabelingFunction, values: dict[Key, np.ndarray]
) -> tuple[str, float] | None:
    keys = list(values)[:: len(values) // CORRELATED_QUESTIONS + 1]
    scored = np.append(signals.score_columns(run), function.kind == "score")
    likeness = signals.correlation((np.hstack([run.raw_votes[key], values[key]]) for key in keys), scored)
    pairs = zip(run.function_kinds, likeness[-1, :-1].tolist(), strict=True)
    alike = [(name, r) for name, r in pairs if name != function.name and abs(r) >= ALIKE]
    return max(alike, key=lambda pair: abs(pair[1]), default=None)
