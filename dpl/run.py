"""A run: labels, the weights behind them, and everything that can be done with both."""

# Opening a run and exporting it must not wait for pandas or the engine, so methods import what they need.
from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dpl.data.corpus import Corpus
from dpl.data.labels import Label, label_column
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.formats import verdicts
from dpl.formats.columns import check
from dpl.formats.gold import WiderGold, paths_in, read_given_gold
from dpl.formats.inherited_columns import columns_in
from dpl.models.device import using
from dpl.runs import storage
from dpl.runs.data import QuestionName, RunData
from dpl.search.loading import load, with_collection

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from dpl.inspection.against_gold import Errors
    from dpl.inspection.comparison import Comparison
    from dpl.inspection.dry_run import DryRun
    from dpl.inspection.explanation import Explanation
    from dpl.inspection.factor_dry_run import FactorDryRun
    from dpl.stages.extracting import ExtractorData

_NO_GOLD = WiderGold({}, {})


class Run(RunData):
    """What `dpl.denoise` and `dpl.load_run` return."""

    def _repr_html_(self) -> str:
        from dpl.inspection.overview import Overview

        return Overview(self)._repr_html_()

    def label_matrix(self) -> np.ndarray:
        """The rows and columns of `votes`, as Snorkel's `LFAnalysis` and `LabelModel` take them."""
        from dpl.functions.snorkel import label_matrix

        kinds = self.function_kinds
        return label_matrix(self.raw_votes.values(), [kind == "score" for kind in kinds.values()])

    def evaluate(self, gold: Any = None) -> dict[str, float]:
        """Evidence F1, precision, recall and exact match; by default, against the corpus's own gold."""
        from dpl.runs.evaluation import evaluate_run

        return evaluate_run(self, gold)

    def function_scores(self, gold: Any = None, by: str | None = None) -> pd.DataFrame:
        """Each labeling function's precision and recall where it fires; by default, on the corpus's gold.

        `by` groups the questions: by "question", their text, or by any field of their metadata.
        """
        from dpl.inspection.against_gold import function_scores

        return function_scores(self, gold, by)

    def errors(self, gold: Any = None, count: int = 10, by: str | None = None) -> Errors:
        """The labels that are furthest from gold; by default, from the corpus's own."""
        from dpl.inspection.against_gold import Errors

        return Errors(self, gold, count, by)

    def unreached(self, by: str | None = None) -> pd.DataFrame:
        """The questions on which none of your own functions and factors speaks; with `by`, their counts."""
        from dpl.inspection.reach import unreached

        return unreached(self, by)

    def explain(self, question: QuestionName) -> Explanation:
        """The passage with its evidence marked, and each function's and factor's share of the score."""
        from dpl.inspection.explanation import Explanation

        return Explanation(self, self[question])

    def dry_run(self, function: Any, examples: int = 5) -> DryRun | FactorDryRun:
        """Try a labeling function or a factor against these labels. Nothing is learned."""
        from dpl.inspection.dry_run import dry_run

        return dry_run(self, function, examples)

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

        options = {"columns": self.corpus.columns, **options, "inputs": storage.inputs_of(self, path)}
        return export(self.corpus, self.labels, path, **options)

    def to_dataset(
        self, *, soft: bool = False, min_confidence: float = 0.0, keep_unsupported: bool = False
    ) -> Any:
        """The labels as a Hugging Face `Dataset`."""
        from dpl.export import to_dataset

        return to_dataset(
            self.corpus,
            self.labels,
            soft=soft,
            min_confidence=min_confidence,
            keep_unsupported=keep_unsupported,
        )

    def review(
        self,
        path: str | PathLike[str],
        count: int = 50,
        *,
        function: str | None = None,
        whole: bool = False,
        overwrite: bool = False,
    ) -> int:
        """Write the questions whose gold would teach most, to be corrected and given back as `gold`.

        With `function`, they are those where that function or factor would change the label.
        """
        from dpl.export.review import write_review
        from dpl.inspection.review_order import most_instructive

        labels, inputs = most_instructive(self, count, function), storage.inputs_of(self, path)
        return write_review(self.corpus, labels, path, whole=whole, overwrite=overwrite, inputs=inputs)

    def apply(
        self,
        corpus: Any,
        *,
        collection: Any = None,
        extra: Iterable[Any] = (),
        device: str | None = None,
        ray: bool | str = False,
    ) -> Run:
        """Label other answered questions with these weights. A loaded run needs your functions again."""
        from dpl.pipeline import apply

        corpus = load_for(self, corpus, require_answers=True, collection=collection)
        corpus = _searched(corpus, self.settings, device)
        return _with_origins(apply(self, corpus, extra, device, ray), _NO_GOLD)

    def extract(
        self,
        document: Any,
        question: str | None = None,
        *,
        options: Sequence[str] = (),
        collection: Any = None,
        held_out: bool = False,
        extra: Iterable[Any] = (),
        device: str | None = None,
    ) -> Any:
        """Find evidence with no answer: for a text and a question, or for each question of a corpus.

        Returns what a line of labels.jsonl holds, or a list of those. The first call trains the extractor.
        With `held_out`, this run's own documents get their evidence from extractors that never saw them.
        `extra` are functions that need no answer, with which an extractor is trained for this call.
        """
        from dpl.pipeline import extract

        corpus = (
            _one(document, question, options, self.settings, collection)
            if question is not None
            else load_for(self, document, collection=collection)
        )
        corpus = _searched(corpus, self.settings, device, with_answers=False)
        with using(device):
            return _records(corpus, extract(self, corpus, held_out, extra), question)

    def save_extractor(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Store the extractor by itself, for `dpl.load_extractor`. It is trained first, if need be."""
        from dpl.pipeline import extractor_of

        storage.save_extractor(extractor_of(self), Path(folder), overwrite)

    def to_pgmpy(self, document_id: str, *, extra: Iterable[Any] = ()) -> Any:
        """A document's graph as a pgmpy `DiscreteMarkovNetwork`. A loaded run needs your functions again."""
        from dpl.inspection.pgmpy import document_network
        from dpl.pipeline import frozen

        return document_network(frozen(self, extra)[0], self.corpus, document_id)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        storage.save_run(self, Path(folder), overwrite)


class Extractor:
    """A run's extractor by itself, as `dpl.load_extractor` returns it."""

    def __init__(self, data: ExtractorData) -> None:
        self._data = data

    def extract(
        self,
        document: Any,
        question: str | None = None,
        *,
        options: Sequence[str] = (),
        collection: Any = None,
        device: str | None = None,
    ) -> Any:
        """As a run's `extract` does."""
        settings = self._data.settings
        if question is not None:
            document = _one(document, question, options, settings, collection)
        corpus = _in_language(document, settings, collection) or load(
            document, language=settings.language, collection=collection
        )
        corpus = _searched(corpus, settings, device, with_answers=False)
        with using(device):
            return _records(corpus, self._data.labels(corpus), question)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        storage.save_extractor(self._data, Path(folder), overwrite)


def denoise(
    corpus: Any,
    *,
    collection: Any = None,
    extra: Iterable[Any] = (),
    preset: str = "default",
    drop: Iterable[str] = (),
    priors: Mapping[str, float] | None = None,
    budgets: Mapping[str, int | float] | None = None,
    evidence_size: float | None = None,
    gold: Any = None,
    seed: int = 0,
    rounds: int = Settings.rounds,
    window: int = Settings.window,
    max_overlap: float = Settings.max_overlap,
    spacy_model: str | None = None,
    device: str | None = None,
    ray: bool | str = False,
) -> Run:
    """Find the sentences that support each answer.

    Args:
        corpus: From `dpl.load`, or anything that it takes. Gold in it is never looked at.
        collection: A folder or a table of documents, in which to search for each question's passages.
        extra: Your labeling functions and factors, Snorkel functions, or names of installed ones.
        preset: "fast", "default", "best" or "paper".
        drop: Names of built-in functions and factors to leave out.
        priors: Other priors, by name.
        budgets: Other budgets, by name: a number of questions, or a share.
        evidence_size: Hold the labels to this mean number of sentences. By default each has its own.
        gold: A few labelled questions: a file, or a mapping from question to sentence indices.
        seed: For the classifier, and for sampling a large corpus to learn on.
        rounds: The most rounds of EM. With 0, every weight is its prior.
        window: How close one question's evidence lies, in sentences.
        max_overlap: The share of evidence under which two questions count as distinct.
        spacy_model: A trained spaCy pipeline for `x.sentence.spacy` and entities.
        device: Where networks run: "cpu", "cuda" or "cuda:N". By default, a GPU if there is one.
        ray: Spread the work over a Ray cluster: its address, or True for one on this machine.
    """
    if isinstance(corpus, Corpus):
        corpus = with_collection(corpus, collection)
    else:
        corpus = load(corpus, require_answers=True, collection=collection)

    from dpl import pipeline
    from dpl.functions.presets import line_up

    settings = Settings(
        preset, corpus.language, evidence_size, seed, rounds, window, max_overlap, spacy_model
    )
    lineup = line_up(settings, pipeline.listed(extra), pipeline.listed(drop), priors, budgets)
    corpus = _searched(corpus, settings, device)
    given = _NO_GOLD if gold is None else read_given_gold(gold, corpus)
    run = _with_origins(pipeline.denoise(corpus, settings, lineup, given.evidence, device, ray), given)
    run.gold_files = paths_in(gold)
    return run


def load_run(folder: str | PathLike[str]) -> Run:
    """Open a run that `dpl denoise` or `run.save` wrote."""
    return _facade(storage.read_run(folder))


def load_extractor(folder: str | PathLike[str]) -> Extractor:
    """Open what `run.save_extractor` wrote."""
    return Extractor(storage.load_extractor(Path(folder).expanduser()))


def load_for(run: RunData, source: Any, columns: Mapping[str, str] | None = None, **options: Any) -> Corpus:
    """More data for a run: in its language, and from its columns where the data has them."""
    if corpus := _in_language(source, run.settings, options.get("collection")):
        return corpus
    source, inherited = columns_in(source, run.corpus.columns)
    return load(source, language=run.settings.language, columns=inherited | dict(check(columns)), **options)


def _in_language(source: Any, settings: Settings, collection: Any) -> Corpus | None:
    """The source itself, if it is loaded already."""
    if isinstance(source, Corpus) and source.language != settings.language:
        raise DplError(
            f"the corpus was loaded in the language {source.language}, and the run is in "
            f"{settings.language}. Load it with language={settings.language!r}."
        )
    return with_collection(source, collection) if isinstance(source, Corpus) else None


def _searched(corpus: Corpus, settings: Settings, device: str | None, with_answers: bool = True) -> Corpus:
    from dpl.search.retrieval import retrieve

    with using(device):
        return retrieve(corpus, settings, with_answers)


def _one(document: Any, question: str, options: Sequence[str], settings: Settings, collection: Any) -> Corpus:
    if collection is not None:
        raise DplError('with a collection, give no text, and give the questions as [{"question": "…"}].')
    body = {"text": document} if isinstance(document, str) else {"sentences": list(document)}
    return load(
        [{**body, "questions": [{"question": question, "options": list(options)}]}],
        language=settings.language,
    )


def _records(corpus: Corpus, labels: Sequence[Label], question: str | None) -> Any:
    pairs = zip(labels, corpus.questions(), strict=True)
    records = [label.with_origins(d, None).to_record(d, replace(q, answers=None)) for label, (d, q) in pairs]
    return records if question is None else records[0]


def _with_origins(data: RunData, gold: WiderGold) -> Run:
    pairs = zip(data.labels, data.corpus.questions(), strict=True)
    data.labels = label_column(
        verdicts.corrected(label.with_origins(d, gold.evidence.get(label.key)), gold.verdicts.get(label.key))
        for label, (d, _) in pairs
    )
    return _facade(data)


def _facade(data: RunData) -> Run:
    return Run(**vars(data))
