"""With gold at hand: how good each function is, and where the labels go most wrong."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from dpl.data.documents import Gold, Key
from dpl.errors import DplError
from dpl.formats.gold import read_gold
from dpl.inspection import signals
from dpl.inspection.display import Block, Heading, Result, Table
from dpl.inspection.wording import answer_of, counted, one_line
from dpl.runs.data import RunData
from dpl.runs.evaluation import set_scores


def function_scores(run: RunData, gold: Any) -> pd.DataFrame:
    questions = [
        (run.raw_votes[key], signals.evidence_mask(evidence, len(run.raw_votes[key])))
        for key, evidence in _gold(run, gold).items()
        if key in run.raw_votes
    ]
    if not questions:
        raise DplError("the gold is only for questions with no answer, on which no function voted.")
    scored = signals.score_columns(run)
    votes = np.concatenate([signals.as_votes(raw, scored).astype(np.int8) for raw, _ in questions])
    truth = np.concatenate([evidence for _, evidence in questions])
    table = run.weights.loc[list(run.function_kinds), ["kind", "weight"]]
    for suffix, cast, wanted in (("", votes > 0, truth), ("_against", votes < 0, ~truth)):
        count, right = cast.sum(0), cast[wanted].sum(0)
        table[f"votes{suffix}"] = count
        table[f"precision{suffix}"] = signals.ratio(right, count)
        table[f"recall{suffix}"] = signals.ratio(right, (count > 0) * wanted.sum())
    table.insert(2, "auc", signals.ranking_accuracy(questions))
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
        self._run, truth, rows = run, _gold(run, gold), []
        for key, wanted in truth.items():
            label = run[key]
            if (f1 := set_scores(label.evidence, wanted)[2]) < 1:
                question = run.asked[key][1].text
                rows.append((*key, question, list(label.evidence), list(wanted), f1, label.confidence))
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
                    "missed" if i not in label.evidence else "right" if i in row["gold"] else "wrong",
                    i,
                    f"{label.probabilities[i]:.2f}",
                    document.sentences[i].text,
                ]
                for i in shown
            ]
            marked = [place for place, i in enumerate(shown) if i in row["gold"]]
            yield Table(["", "#", "p", "sentence"], rows, numeric={1, 2}, marked=marked)


def _gold(run: RunData, source: Any) -> Gold:
    gold = run.corpus.gold if source is None else read_gold(source, run.corpus)
    if not gold:
        raise DplError(
            "there is no gold to compare with, and a saved run keeps none. "
            "Pass gold=: a labelled file, or a mapping from question to sentence indices."
        )
    return gold
