"""A run: labels, the weights behind them, and everything that can be done with both."""

# Opening a run and exporting it must not wait for torch, so methods import what they need.
from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dpl.corpus import Corpus, Document, Key, Question
from dpl.errors import DplError
from dpl.functions import Signal
from dpl.labels import Label
from dpl.questions import Questions
from dpl.records import Model, Summary
from dpl.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from dpl.inspection.against_gold import Errors
    from dpl.inspection.comparison import Comparison
    from dpl.inspection.dry_run import DryRun
    from dpl.inspection.explanation import Explanation
    from dpl.learning.classifier import CrossFitted
    from dpl.learning.extractor import Extractor

QuestionName = str | tuple[str, str]


@dataclass(eq=False, repr=False)
class Run:
    """What `dpl.denoise` and `dpl.load_run` return."""

    corpus: Corpus
    settings: Settings
    labels: Sequence[Label]  # In input order.
    summary: Summary
    model: Model
    weight_records: dict[str, dict[str, Any]]
    raw_votes: Mapping[Key, np.ndarray]  # [sentences, functions] for each answered question, in input order.
    shares: Mapping[Key, np.ndarray]  # Ordered as `weight_records`.
    candidates: Mapping[Key, list[int]]
    partners: list[tuple[Key, Key]]  # Questions that a pair factor couples.
    signals: Mapping[str, Signal] = field(default_factory=dict)  # Code is never stored.
    folder: Path | None = None  # Where it was loaded from or last saved.

    def __repr__(self) -> str:
        return (
            f"Run({len(self)} questions, preset {self.settings.preset}, {len(self.weight_records)} weights)"
        )

    def _repr_html_(self) -> str:
        from dpl.inspection.overview import Overview

        return Overview(self)._repr_html_()

    def __getitem__(self, question: QuestionName) -> Label:
        """A question's label, by its id, or by (document id, question id) where ids repeat."""
        if isinstance(question, tuple):
            matches = [self.labels[self._rows[question]]] if question in self._rows else []
        else:
            matches = [self.labels[row] for key, row in self._rows.items() if key[1] == str(question)]
        if len(matches) > 1:
            raise DplError(
                f"{len(matches)} documents have a question {question!r}. "
                f"Give a pair such as {tuple(matches[0].key)}."
            )
        if not matches:
            raise DplError(f"the run has no question {question!r}. Its first is {tuple(self.labels[0].key)}.")
        return matches[0]

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def _rows(self) -> dict[tuple[str, str], int]:
        return {label.key: row for row, label in enumerate(self.labels)}

    @cached_property
    def asked(self) -> Mapping[Key, tuple[Document, Question]]:
        """Each question with its document, in input order."""
        return Questions(self.corpus)

    @property
    def function_kinds(self) -> dict[str, str]:
        """For each column of the votes, whether it holds a "vote" or a "score"."""
        return {name: r["kind"] for name, r in self.weight_records.items() if r["kind"] in ("vote", "score")}

    @property
    def weights(self) -> pd.DataFrame:
        """A row for each function and factor."""
        import pandas as pd

        table = pd.DataFrame.from_dict(self.weight_records, orient="index").rename_axis("name")
        return table.astype({"coverage": float, "conflicts": float}) if len(table) else table

    @property
    def votes(self) -> pd.DataFrame:
        """A row for each question and sentence: 1, 0 or -1 for votes, and scores as they were returned."""
        import pandas as pd

        rows = [(*key, sentence) for key, votes in self.raw_votes.items() for sentence in range(len(votes))]
        index = pd.MultiIndex.from_tuples(rows, names=[*Key._fields, "sentence"])
        return pd.DataFrame(np.concatenate(list(self.raw_votes.values())), index, list(self.function_kinds))

    @property
    def history(self) -> pd.DataFrame:
        """A row for each round of EM: the `objective`, the `change` in the labels, and every weight."""
        import pandas as pd

        rows = [
            [r.objective, r.change, *map(r.weights.get, self.weight_records)] for r in self.summary.rounds
        ]
        rounds = pd.RangeIndex(1, len(rows) + 1, name="round")
        return pd.DataFrame(rows, rounds, ["objective", "change", *self.weight_records], float)

    def label_matrix(self) -> np.ndarray:
        """The rows and columns of `votes`, as Snorkel's `LFAnalysis` and `LabelModel` take them."""
        from dpl.snorkel import label_matrix
        from dpl.votes import Votes

        kinds = self.function_kinds
        return label_matrix(Votes(tuple(kinds), self.raw_votes), [kind == "score" for kind in kinds.values()])

    def evaluate(self, gold: Any = None) -> dict[str, float]:
        """Evidence F1, precision, recall and exact match; by default, against the corpus's own gold."""
        from dpl.evaluation import evaluate

        gold = self.corpus if gold is None else gold
        return evaluate(self.labels, gold, language=self.settings.language, corpus=self.corpus)

    def function_scores(self, gold: Any = None) -> pd.DataFrame:
        """Each labeling function's precision and recall; by default, against the corpus's own gold."""
        from dpl.inspection.against_gold import function_scores

        return function_scores(self, gold)

    def errors(self, gold: Any = None, count: int = 10) -> Errors:
        """The labels that are furthest from gold; by default, from the corpus's own."""
        from dpl.inspection.against_gold import Errors

        return Errors(self, gold, count)

    def explain(self, question: QuestionName) -> Explanation:
        """The passage with its evidence marked, and each function's and factor's share of the score."""
        from dpl.inspection.explanation import Explanation

        return Explanation(self, self[question])

    def dry_run(self, function: Any, examples: int = 5) -> DryRun:
        """Try a labeling function against these labels. Nothing is learned, and no other function runs."""
        from dpl.inspection.dry_run import DryRun

        return DryRun(self, function, examples)

    def compare(self, other: Run) -> Comparison:
        """The weights and the evidence that changed from this run (before) to the other (after)."""
        from dpl.inspection.comparison import Comparison

        if not isinstance(other, Run):
            raise DplError(f"compare takes a run, not {other!r:.60}. Open a saved one with dpl.load_run.")
        return Comparison(self, other)

    def plot_weights(self, count: int = 40) -> Figure:
        """Priors against learned weights with their 90% intervals, for the `count` most influential."""
        from dpl.inspection.plots import plot_weights

        return plot_weights(self, count)

    def plot_rounds(self, count: int = 10) -> Figure:
        """Weights by round of EM, naming the `count` that moved most, and the objective."""
        from dpl.inspection.plots import plot_rounds

        return plot_rounds(self, count)

    def plot_correlation(self, count: int = 30) -> Figure:
        """How alike the `count` most influential labeling functions are, within questions."""
        from dpl.inspection.plots import plot_correlation

        return plot_correlation(self, count)

    def plot_graph(self, document_id: str, questions: Iterable[str] | None = None) -> Figure:
        """A document's factor graph: for the questions with these ids, or else its first twelve."""
        from dpl.inspection.graph_plot import plot_graph

        return plot_graph(self, str(document_id), questions)

    def report(self, path: str | PathLike[str] | None = None) -> Path:
        """Write an HTML file to browse and correct the labels in; by default, the run's report.html."""
        from dpl.inspection.report import write_report

        return write_report(self, path)

    def export(self, path: str | PathLike[str], **options: Any) -> int:
        """Write the labels, and return how many. docs/exporting.md lists formats and options."""
        from dpl.export import export

        return export(self.corpus, self.labels, path, **{"columns": self.corpus.columns, **options})

    def to_dataset(self, *, soft: bool = False, min_confidence: float = 0.0) -> Any:
        """The labels as a Hugging Face `Dataset`."""
        from dpl.export import to_dataset

        return to_dataset(self.corpus, self.labels, soft=soft, min_confidence=min_confidence)

    def review(self, path: str | PathLike[str], count: int = 50) -> int:
        """Write the questions whose gold would teach most, to be corrected and given back as `gold`."""
        from dpl.export.review import write_review
        from dpl.inspection.lessons import most_instructive

        return write_review(self.corpus, most_instructive(self, count), path)

    def apply(
        self, corpus: Any, *, extra: Iterable[Any] = (), device: str | None = None, ray: bool | str = False
    ) -> Run:
        """Label other answered questions with these weights. A loaded run needs your functions again."""
        from dpl.pipeline import apply

        return apply(self, corpus, extra, device, ray)

    def extract(
        self,
        document: Any,
        question: str | None = None,
        *,
        options: Sequence[str] = (),
        held_out: bool = False,
        device: str | None = None,
    ) -> Any:
        """Find evidence with no answer: for a text and a question, or for each question of a corpus.

        Returns what a line of labels.jsonl holds, or a list of those. The first call trains the extractor.
        With `held_out`, this run's own documents get their evidence from extractors that never saw them.
        """
        from dpl.formats import load
        from dpl.learning.extractor import extract_held_out
        from dpl.models.device import using

        if question is not None:
            body = {"text": document} if isinstance(document, str) else {"sentences": list(document)}
            asked = {"question": question, "options": list(options)}
            return self.extract([{**body, "questions": [asked]}], held_out=held_out, device=device)[0]
        corpus = document if isinstance(document, Corpus) else load(document, language=self.settings.language)
        with using(device):
            labels = extract_held_out(corpus, self) if held_out else self.extractor.extract(corpus)
        pairs = zip(labels, corpus.questions(), strict=True)
        return [label.to_record(d, replace(q, answers=None)) for label, (d, q) in pairs]

    def to_pgmpy(self, document_id: str, *, extra: Iterable[Any] = ()) -> Any:
        """A document's graph as a pgmpy `DiscreteMarkovNetwork`. A loaded run needs your functions again."""
        from dpl.inspection.pgmpy import document_network

        return document_network(self, document_id, extra)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        from dpl.storage import save_run

        save_run(self, Path(folder), overwrite)

    @cached_property
    def classifier(self) -> CrossFitted | None:
        from dpl.storage import load_classifier

        return load_classifier(self)

    @cached_property
    def extractor(self) -> Extractor:
        from dpl.storage import load_or_train_extractor

        return load_or_train_extractor(self)
