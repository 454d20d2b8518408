"""With gold at hand: how good each function is, and where the labels go most wrong."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from dpl.data.documents import Key
from dpl.errors import DplError
from dpl.inspection import signals
from dpl.inspection.display import Block, Heading, Result, Table
from dpl.inspection.wording import answer_of, counted, one_line
from dpl.runs.data import RunData
from dpl.runs.evaluation import gold_for, nearest_set, scorable, set_scores


def function_scores(run: RunData, gold: Any) -> pd.DataFrame:
    questions = []
    for key, evidence in gold_for(run, gold)[0].items():
        if key in run.raw_votes:
            raw = run.raw_votes[key]
            seen = ~signals.evidence_mask(list(getattr(evidence, "unseen", ())), len(raw))
            questions.append((raw, signals.evidence_mask(evidence, len(raw)), seen))
    if not questions:
        raise DplError("the gold is only for questions with no answer, on which no function voted.")
    scored = signals.score_columns(run)
    votes = np.concatenate(
        [signals.as_votes(raw, scored)[seen].astype(np.int8) for raw, _, seen in questions]
    )
    truth = np.concatenate([evidence[seen] for _, evidence, seen in questions])
    table = run.weights.loc[list(run.function_kinds), ["kind", "weight"]]
    for suffix, cast, wanted in (("", votes > 0, truth), ("_against", votes < 0, ~truth)):
        count, right = cast.sum(0), cast[wanted].sum(0)
        table[f"votes{suffix}"] = count
        table[f"precision{suffix}"] = signals.ratio(right, count)
        table[f"recall{suffix}"] = signals.ratio(right, (count > 0) * wanted.sum())
    table.insert(
        2, "auc", signals.ranking_accuracy([(raw[seen], is_gold[seen]) for raw, is_gold, seen in questions])
    )
    silent = table.votes + table.votes_against == 0
    return table.loc[table.auc.mask(silent).sort_values(ascending=False, kind="stable").index]


class Errors(Result):
    """The labels that are furthest from gold: lowest F1 first, and among equals, the most confident.

    Attributes:
        questions: A row for each, with its `evidence`, `gold`, `f1` and `confidence`.
        wrong: How many of the `scored` questions differ from gold at all.
    """

    def __init__(self, run: RunData, gold: Any, count: int) -> None:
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
        self.questions = ordered.head(count)

    def __len__(self) -> int:
        return len(self.questions)

    def blocks(self) -> Iterator[Block]:
        yield f"The labels differ from gold for {self.wrong:,} of {counted(self.scored, 'question')}."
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
