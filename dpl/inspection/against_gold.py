"""With gold at hand: how good each function is, and where the labels go most wrong."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from dpl.data.documents import Gold, Key
from dpl.errors import DplError
from dpl.inspection import signals
from dpl.inspection.display import Block, Heading, Result, Table
from dpl.inspection.reach import groups
from dpl.inspection.wording import answer_of, counted, one_line
from dpl.runs.data import RunData
from dpl.runs.evaluation import gold_for, nearest_set, scorable, set_scores


def function_scores(run: RunData, gold: Any, by: str | None) -> pd.DataFrame:
    marked = {key: evidence for key, evidence in gold_for(run, gold)[0].items() if key in run.raw_votes}
    if not marked:
        raise DplError("the gold is only for questions with no answer, on which no function voted.")
    if by is None:
        return _scores(run, marked)
    group, parts = groups(run, by), defaultdict[str, dict](dict)
    for key, evidence in marked.items():
        parts[group[key]][key] = evidence
    table = pd.concat({name: _scores(run, own) for name, own in parts.items()}, names=[by])
    return table[table.questions > 0]


def _scores(run: RunData, gold: Gold) -> pd.DataFrame:
    """A function is judged only on the questions where it fires, since a rule may be for few of them."""
    scored, questions, votes, fired = signals.score_columns(run), [], [], []
    for key, evidence in gold.items():
        raw = run.raw_votes[key]
        seen, fires = (
            ~signals.evidence_mask(list(getattr(evidence, "unseen", ())), len(raw)),
            signals.fires(raw, scored),
        )
        questions.append(
            (np.where(fires, raw, np.nan)[seen], signals.evidence_mask(evidence, len(raw))[seen])
        )
        votes.append(signals.as_votes(raw, scored)[seen].astype(np.int8))
        fired.append(fires)
    all_votes, truth = np.concatenate(votes), np.concatenate([evidence for _, evidence in questions])
    counted_on = np.repeat(fired, list(map(len, votes)), 0)
    table = run.weights.loc[list(run.function_kinds), ["kind", "weight"]]
    table["questions"], table["auc"] = np.sum(fired, 0), signals.ranking_accuracy(questions)
    for suffix, cast, wanted in (("", all_votes > 0, truth), ("_against", all_votes < 0, ~truth)):
        count, right = cast.sum(0), cast[wanted].sum(0)
        table[f"votes{suffix}"] = count
        table[f"precision{suffix}"] = signals.ratio(right, count)
        table[f"recall{suffix}"] = signals.ratio(right, (count > 0) * counted_on[wanted].sum(0))
    table = table.sort_values("auc", ascending=False, kind="stable")
    return table.iloc[table.index.isin(run.summary.built_in).argsort(kind="stable")]


class Errors(Result):
    """The labels that are furthest from gold: lowest F1 first, and among equals, the most confident.

    Attributes:
        questions: A row for each, with its `evidence`, `gold`, `f1` and `confidence`.
        wrong: How many of the `scored` questions differ from gold at all.
        groups: With `by`, a row for each group, the one that loses most F1 in all first.
    """

    def __init__(self, run: RunData, gold: Any, count: int, by: str | None = None) -> None:
        if count < 1:
            raise DplError(f"the number of errors to show must be 1 or more, not {count}.")
        self._run, truth, rows = run, scorable(run, gold).gold, []
        self._unseen = {key: getattr(wanted, "unseen", ()) for key, wanted in truth.items()}
        for key, wanted in truth.items():
            label = run[key]
            if (f1 := set_scores(label.evidence, wanted)[2]) < 1:
                question = run.asked[key][1].text
                nearest = list(nearest_set(label.evidence, wanted))
                rows.append((*key, question, list(label.evidence), nearest, f1, label.confidence))
        table = pd.DataFrame(rows, columns=[*Key._fields, "question", "evidence", "gold", "f1", "confidence"])
        self.scored, self.wrong = len(truth), len(table)
        ordered = table.sort_values(["f1", "confidence"], ascending=[True, False], ignore_index=True)
        self.questions, self.groups = ordered.head(count), None
        if by is not None:
            group = groups(run, by)
            scores = pd.Series([set_scores(run[key].evidence, wanted)[2] for key, wanted in truth.items()])
            found = scores.groupby(pd.Index([group[key] for key in truth], name=by)).agg(
                questions="size", f1="mean"
            )
            self.groups = found.iloc[((found.f1 - 1) * found.questions).argsort(kind="stable")]

    def __len__(self) -> int:
        return len(self.questions)

    def blocks(self) -> Iterator[Block]:
        yield f"The labels differ from gold for {self.wrong:,} of {counted(self.scored, 'question')}."
        if self.groups is not None:
            listed = [
                [one_line(str(name), 120), count, f"{f1:.2f}"]
                for name, count, f1 in self.groups.head(20).itertuples()
            ]
            yield Table([str(self.groups.index.name), "questions", "F1"], listed, numeric={1, 2})
        for row in self.questions.to_dict("records"):
            key = Key(row["document_id"], row["question_id"])
            (document, question), label = self._run.asked[key], self._run[key]
            yield Heading(f"{question.id}: {question.text} → {one_line(answer_of(question), 200)}")
            flag = f", flagged {label.flag}" if label.flag else ""
            yield f"Document {document.id}: F1 {row['f1']:.2f}, confidence {label.confidence:.2f}{flag}."
            shown = sorted({*label.evidence, *row["gold"]})
            rows = [
                [
                    "unchecked"
                    if i in self._unseen[key]
                    else _verdict(i in label.evidence, i in row["gold"]),
                    i,
                    f"{label.probabilities[i]:.2f}",
                    document.sentences[i].text,
                ]
                for i in shown
            ]
            marked = [place for place, i in enumerate(shown) if i in row["gold"]]
            yield Table(["", "#", "p", "sentence"], rows, numeric={1, 2}, marked=marked)


def _verdict(is_chosen: bool, is_gold: bool) -> str:
    return "missed" if not is_chosen else "right" if is_gold else "wrong"
