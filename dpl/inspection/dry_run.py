"""Try one labeling function against a run's labels, learning nothing."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from dpl.data.documents import Key
from dpl.errors import DplError
from dpl.functions.batches import Batch, answered, batches, count_questions
from dpl.functions.decorators import LabelingFunction
from dpl.functions.presets import as_signal
from dpl.functions.votes import Voter, call
from dpl.inspection import signals
from dpl.inspection.display import Block, Heading, Result, Table
from dpl.inspection.wording import answer_of, counted, has_unique_ids, one_line, percent
from dpl.models import Models
from dpl.runs.data import RunData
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

    def __init__(self, run: RunData, function: Any, examples: int) -> None:
        self._function = function = _labeling_function(function, run.settings.language)
        self._examples, self._scored = max(examples, 0), function.kind == "score"
        self._is_in_run = function.name in run.weight_records
        self._has_unique_ids = has_unique_ids(run.asked)
        values = _values(run, function)
        evidence = {key: signals.evidence_mask(run[key].evidence, len(values[key])) for key in values}
        flat = np.concatenate(list(values.values()))
        self._sentences = len(flat)
        self.coverage = float((~np.isnan(flat) if self._scored else flat != 0).mean())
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


def _labeling_function(item: Any, language: str) -> LabelingFunction:
    function = as_signal(item)
    if not isinstance(function, LabelingFunction):
        raise DplError(
            f"{function.name} is a factor, and a dry run takes a labeling function. "
            "Denoise with it in extra=, and compare the two runs."
        )
    if function.languages and language not in function.languages:
        raise DplError(
            f"{function.name} is for {', '.join(function.languages)}, and the run is in {language}."
        )
    return function


def _values(run: RunData, function: LabelingFunction) -> dict[Key, np.ndarray]:
    """[sentences, 1] for each question. The batches are those of `denoise`, which finds the votes cached."""
    models, voter, values = Models(run.settings), Voter([function], np.zeros(1)), {}
    for group in track(batches(answered(run.corpus.documents)), function.name, "questions", count_questions):
        batch = Batch(group, run.settings, models)
        values.update(_on_shortlists(run, function, batch) if function.shortlist else voter.vote(batch))
    return values


def _on_shortlists(run: RunData, function: LabelingFunction, batch: Batch) -> dict[Key, np.ndarray]:
    """The run's probabilities pick the sentences, so that no other function has to run."""
    values, instances = {}, []
    for question in batch.questions:
        likeliest = np.argsort(np.negative(run[question.key].probabilities), kind="stable")
        instances += [question.instances[i] for i in np.sort(likeliest[: function.shortlist])]
        values[question.key] = np.full((len(likeliest), 1), np.nan if function.kind == "score" else 0.0)
    batch.context.instances = instances
    for x, value in zip(instances, call(function, instances), strict=True):
        values[x.question.key][x.sentence.index] = value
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
