"""Why a question got its evidence."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dpl.data.labels import Label, cite
from dpl.inspection.display import Block, Heading, Result, Table
from dpl.inspection.wording import answer_of, counted, indices
from dpl.runs.data import RunData

WHOLE_DOCUMENT = 20  # Sentences. Of a longer document, only the relevant parts are shown.
RIVALS = 4
SHARES_SHOWN = 15


class Explanation(Result):
    """One question's passage, and what lifted its evidence.

    Attributes:
        shares: How far each function and factor lifts the evidence's log-score above that of the average
            set of as many candidates. All 0 where there is no evidence.
        score: Their sum.
        votes: What each function returned for each evidence sentence.
    """

    def __init__(self, run: RunData, label: Label) -> None:
        self.label, self._records = label, run.weight_records
        self._document, self._question = run.asked[label.key]
        self._is_gold = list(label.key) in run.summary.gold
        shares = run.shares.get(label.key, np.zeros(len(self._records)))
        self.shares = pd.Series(shares, pd.Index(list(self._records), name="name"), float, "share")
        self.score = float(self.shares.sum())
        # A question with no answer was never voted on, though gold may give it evidence.
        raw, sentences = run.raw_votes.get(label.key), pd.Index(label.evidence, name="sentence")
        values = None if raw is None else raw[list(label.evidence)].T
        self.votes = pd.DataFrame(values, list(run.function_kinds), sentences, float).rename_axis("name")

    def blocks(self) -> Iterator[Block]:
        yield Heading(self._question.text or "A claim")
        yield f"Answer: {answer_of(self._question)}"
        yield f"Document {self.label.document_id}, question {self.label.question_id}. {self._verdict()}"
        if len(self.label.statements) > 1 or any(s.support != "supported" for s in self.label.statements):
            yield self._statements()
        yield self._passage()
        if self.label.sources:
            yield self._sources()
        ranked = self.shares[self.shares.abs() >= 0.005].sort_values(key=abs, ascending=False, kind="stable")
        if len(ranked):
            size = counted(len(self.label.evidence), "sentence")
            yield Heading(f"Score {self.score:+.2f}, against the average set of {size}")
            yield self._share_table(ranked.head(SHARES_SHOWN).sort_values(ascending=False, kind="stable"))

    def _verdict(self) -> str:
        label = self.label
        if self._is_gold and label.flag != "no_answer":
            return f"Evidence: {indices(label.evidence)}, given as gold."
        if label.flag == "no_answer":
            return "It has no answer, so no evidence was looked for."
        found = f"Evidence: {indices(label.evidence)}, with confidence {label.confidence:.2f}."
        if not label.evidence:
            return f"Unsupported: with probability {label.confidence:.2f}, nothing here bears on the answer."
        return f"The answer does not seem to be supported. {found}" if label.flag else found

    def _statements(self) -> Table:
        rows = [
            [s.support, f"{s.probability:.2f}", indices(s.evidence), s.text, ", ".join(s.missing)]
            for s in self.label.statements
        ]
        marked = [row for row, s in enumerate(self.label.statements) if s.support != "supported"]
        return Table(
            ["verdict", "p", "evidence", "statement", "its evidence lacks"], rows, numeric={1}, marked=marked
        )

    def _sources(self) -> Table:
        cited = zip(self.label.evidence, self.label.sources, strict=True)
        rows = [[index, source.place, "{} to {}".format(*source.span)] for index, source in cited]
        return Table(["#", "source", "characters"], rows, numeric={0})

    def _relevant(self) -> list[int]:
        """The evidence with its neighbours, and its likeliest rivals."""
        evidence, probabilities, sentences = (
            self.label.evidence,
            self.label.probabilities,
            self._document.sentences,
        )
        if len(sentences) <= WHOLE_DOCUMENT:
            return list(range(len(sentences)))
        likeliest = sorted(range(len(sentences)), key=lambda i: -probabilities[i])[: len(evidence) + RIVALS]
        around = [
            j
            for i in evidence
            for j in (i - 1, i, i + 1)
            if j in self._document.paragraphs[sentences[i].paragraph].sentences
        ]
        return sorted({*likeliest, *around})

    def _passage(self) -> Table:
        document, rows, marked = self._document, list[list[object]](), []
        previous, paragraph = -1, None
        for i in [*self._relevant(), len(document.sentences)]:
            if i > previous + 1:
                rows.append(["", "", "", f"… {counted(i - previous - 1, 'sentence')}"])
            if i == len(document.sentences):
                break
            sentence, is_evidence = document.sentences[i], i in self.label.evidence
            title = document.paragraphs[sentence.paragraph].title
            title = source.place if (source := cite(document, i)) else title
            text = (
                f"[{title}] {sentence.text}" if title and sentence.paragraph != paragraph else sentence.text
            )
            marked += [len(rows)] * is_evidence
            rows.append(["►" if is_evidence else "", i, f"{self.label.probabilities[i]:.2f}", text])
            previous, paragraph = i, sentence.paragraph
        return Table(["", "#", "p", "sentence"], rows, numeric={1, 2}, marked=marked)

    def _share_table(self, shown: pd.Series) -> Table:
        rows = [
            [name, f"{share:+.2f}", f"{self._records[str(name)]['weight']:.2f}", *self._votes_of(str(name))]
            for name, share in shown.items()
        ]
        blank = [""] * (1 + len(self.label.evidence))
        if others := len(self.shares) - len(shown):
            rows.append([counted(others, "other"), f"{self.score - shown.sum():+z.2f}", *blank])
        rows.append(["score", f"{self.score:+.2f}", *blank])
        header = ["function or factor", "share", "weight", *(f"on #{i}" for i in self.label.evidence)]
        return Table(header, rows, numeric=range(1, len(header)))

    def _votes_of(self, name: str) -> list[str]:
        if name not in self.votes.index:
            return [""] * len(self.label.evidence)
        values = self.votes.loc[name].to_numpy()
        if self._records[name]["kind"] == "vote":
            return [{1: "for", -1: "against"}.get(value, "–") for value in values]
        return ["–" if np.isnan(value) else f"{value:z.3g}" for value in values]
