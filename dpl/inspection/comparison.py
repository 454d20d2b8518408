"""What changed from one run to another."""

from collections.abc import Iterator

import pandas as pd

from dpl.data.documents import Key
from dpl.inspection.display import Block, Heading, Result, Table
from dpl.inspection.wording import answer_of, counted, has_unique_ids, indices, one_line
from dpl.runs.data import RunData

SMALLEST_MOVE = 0.01
WEIGHTS_SHOWN, QUESTIONS_SHOWN = 20, 8


class Comparison(Result):
    """Two runs, side by side.

    Attributes:
        weights: Those that were added, removed or moved, with `before`, `after` and `difference`.
        questions: Those whose evidence changed, the largest `shift` in probability first.
        compared: How many questions the two runs share, with the same wording and sentences.
    """

    def __init__(self, before: RunData, after: RunData) -> None:
        self._after = after
        self._has_unique_ids = has_unique_ids(after.asked)
        documents = {d.id: [s.text for s in d.sentences] for d in before.corpus.documents}
        same = {d.id for d in after.corpus.documents if documents.get(d.id) == [s.text for s in d.sentences]}
        shared = [
            key
            for key, (_, question) in after.asked.items()
            if key.document_id in same and key in before.asked and before.asked[key][1].text == question.text
        ]
        self.compared, self._apart = len(shared), (len(before) - len(shared), len(after) - len(shared))
        self.weights, self.questions = _weights(before, after), _questions(before, after, shared)

    def blocks(self) -> Iterator[Block]:
        counts = self.weights.change.value_counts()
        changes = ", ".join(f"{count} {change}" for change, count in counts.items())
        yield Heading(f"Weights: {changes or f'none moved by {SMALLEST_MOVE} or more'}")
        if len(self.weights):
            rows = [
                [name, change, *("–" if pd.isna(x) else f"{x:.2f}" for x in (before, after))]
                for name, change, before, after, _ in self.weights.head(WEIGHTS_SHOWN).itertuples()
            ]
            yield Table(["name", "change", "before", "after"], rows, numeric={2, 3})
        if len(self.weights) > WEIGHTS_SHOWN:
            yield f"… and {len(self.weights) - WEIGHTS_SHOWN} more."
        yield Heading(f"Evidence changed for {len(self.questions):,} of {counted(self.compared, 'question')}")
        if any(self._apart):
            yield "Not compared: {:,} only in the first run, and {:,} only in the second.".format(
                *self._apart
            )
        for row in self.questions.head(QUESTIONS_SHOWN).to_dict("records"):
            document, question = self._after.asked[Key(row["document_id"], row["question_id"])]
            name = question.id if self._has_unique_ids else (document.id, question.id)
            yield f"{name}: {question.text} → {one_line(answer_of(question), 200)}"
            sentences = [
                [change, i, one_line(document.sentences[i].text, 300)]
                for change in ("gained", "lost")
                for i in row[change]
            ]
            kept = [i for i in row["after"] if i in row["before"]]
            sentences += [["kept", indices(kept), ""]] if kept else []
            yield Table(["", "", ""], sentences, numeric={1}, marked=range(len(row["gained"])))
        if len(self.questions) > QUESTIONS_SHOWN:
            yield f"… and {len(self.questions) - QUESTIONS_SHOWN:,} more."


def _weights(before: RunData, after: RunData) -> pd.DataFrame:
    old, new = (pd.Series(run.model.weights, dtype=float) for run in (before, after))
    table = pd.DataFrame({"change": "moved", "before": old, "after": new}).rename_axis("name")
    table.loc[table.before.isna(), "change"] = "added"
    table.loc[table.after.isna(), "change"] = "removed"
    table["difference"] = table.after.fillna(0) - table.before.fillna(0)
    table = table[(table.change != "moved") | (table.difference.abs() >= SMALLEST_MOVE)]
    table = table.sort_values("difference", key=abs, ascending=False, kind="stable")
    return table.sort_values("change", key=lambda change: change == "moved", kind="stable")


def _questions(before: RunData, after: RunData, shared: list[Key]) -> pd.DataFrame:
    rows = []
    for key in shared:
        old, new = before[key], after[key]
        if changed := sorted(set(old.evidence) ^ set(new.evidence)):
            gained, lost = ([i for i in changed if i in label.evidence] for label in (new, old))
            shift = sum(abs(new.probabilities[i] - old.probabilities[i]) for i in changed)
            text = after.asked[key][1].text
            rows.append((*key, text, list(old.evidence), list(new.evidence), gained, lost, shift))
    table = pd.DataFrame(
        rows, columns=[*Key._fields, "question", "before", "after", "gained", "lost", "shift"]
    )
    return table.sort_values("shift", ascending=False, kind="stable", ignore_index=True)
