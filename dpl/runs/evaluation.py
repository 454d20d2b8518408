"""Score labels against gold."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from dpl.data.documents import Gold, Key
from dpl.data.labels import Statement
from dpl.data.questions import Questions
from dpl.errors import DplError
from dpl.formats import (
    collect,
    files,
    gold_sources,
    label_records,
    label_studio,
    load,
    review_sheet,
    verdicts,
)
from dpl.formats.bare_questions import QuestionCollector
from dpl.formats.columns import Columns
from dpl.formats.fields import at, need
from dpl.formats.gold import WiderGold, read_wider_gold, warn_of_choices, warn_of_unchecked
from dpl.formats.label_records import LabelRecord
from dpl.runs.data import RunData
from dpl.runs.verdict_scores import verdict_scores


class Scorable(NamedTuple):
    """Gold for the questions on which labels can fairly be scored, and counts of the others."""

    gold: Gold
    missing: int  # They have gold, but no label.
    given: int = 0  # The run was given their gold.


class _Predictions(NamedTuple):
    evidence: dict[Key, Collection[int]]  # For the questions that have a label.
    statements: dict[Key, Sequence[Statement]]
    given: set[Key]
    cited: dict[Key, set[str]]  # The ids of the sources.

    @classmethod
    def of(cls, run: RunData) -> "_Predictions":
        found = cls({}, {}, {Key(*key) for key in run.summary.gold}, {})
        for label in run:
            if label.flag != "no_answer":
                found.evidence[label.key], found.statements[label.key] = label.evidence, label.statements
                found.cited[label.key] = {source.id for source in label.sources}
        return found


def set_scores(predicted: Collection[int], gold: Collection[int]) -> tuple[float, float, float]:
    """Precision, recall and F1, from 0 to 1. Finding nothing is perfect where there is nothing to find.

    Sentences that the gold's labeller never saw are ignored. Of several sufficient sets, the best one counts.

    >>> set_scores([1], [1, 2, 3])
    (1.0, 0.3333333333333333, 0.5)
    """
    not_found = range(-getattr(gold, "missed", 0), 0)
    seen = set(predicted) - getattr(gold, "unseen", set())
    return _plain_scores(seen, {*nearest_set(predicted, gold), *not_found})


def nearest_set(predicted: Collection[int], gold: Collection[int]) -> Collection[int]:
    """The gold's sufficient set against which the prediction has the highest F1."""
    seen = set(predicted) - getattr(gold, "unseen", set())
    return max(getattr(gold, "alternatives", ()) or [gold], key=lambda one: _plain_scores(seen, set(one))[2])


def _plain_scores(predicted: set[Any], gold: set[Any]) -> tuple[float, float, float]:
    if not predicted or not gold:
        score = float(predicted == gold)
        return score, score, score
    hits = len(predicted & gold)
    return hits / len(predicted), hits / len(gold), 2 * hits / (len(predicted) + len(gold))


def gold_for(run: RunData, source: Any) -> tuple[Gold, Sequence[Key]]:
    """The gold evidence for the run's questions, and the questions that only the gold has."""
    if not (gold := _wider_gold(run, source)).evidence:
        raise _no_gold()
    return gold.evidence, gold.absent


def scorable(run: RunData, source: Any) -> Scorable:
    return _fair(_Predictions.of(run), *gold_for(run, source))


def evaluate_run(
    run: RunData, gold: Any, *, columns: Columns | None = None, language: str | None = None
) -> dict[str, float]:
    """F1, precision, recall and exact match from 0 to 100, each taken per question and then averaged."""
    return _scores(_Predictions.of(run), _wider_gold(run, gold, columns, language))


def evaluate_file(
    path: Path, gold: Any, *, columns: Columns | None = None, language: str | None = None
) -> dict[str, float]:
    """The same for labels without their run, against data with gold or against other labels."""
    labels = _read_labels(path)
    place, first = next(_records(gold, columns), ("", None))
    if review_sheet.matches(first) or label_studio.matches(first):
        raise DplError(f"{place}: these corrections need the run that they were made for. Give its folder.")
    is_cited = any("sources" in label.fields for _, label in labels.values())
    if is_cited and not (label_records.matches(first) and "document_id" in (first or {})):
        return _evaluate_citations(labels, gold, columns, language)
    if label_records.matches(first):
        records = _read_labels(gold)
        known = [key for key, (_, r) in records.items() if r.evidence is not None and not r.is_unchecked]
        warn_of_unchecked(str(gold), sum(record.is_unchecked for _, record in records.values()), len(known))
        judged: Mapping[Key, Any] = {
            key: own for key, (_, record) in records.items() if (own := verdicts.fields_in(record.fields))
        }
    else:
        corpus, records = load(gold, language=language or "en", columns=columns), {}
        warn_of_choices(corpus.choices)
        known, questions, judged = list(corpus.gold), Questions(corpus), corpus.gold_verdicts
    if not known and not judged:
        raise _no_gold()
    found = _Predictions({}, {}, set(), {})
    truth: dict[Key, tuple[int, ...]] = dict.fromkeys(known, ())
    for key, (place, label) in labels.items():
        with at(place):
            found.statements[key] = label.statements()
            found.given.update([key] * label.is_given_as_gold)
            if key not in truth or label.evidence is None:
                if key in judged and not records:
                    label.check_question(questions[key][1])
            elif records:
                found.evidence[key], truth[key] = label.indices(), records[key][1].as_gold_for(label)
            else:
                found.evidence[key], truth[key] = label.resolve(*questions[key]) or (), corpus.gold[key]
    if not found.evidence and labels.keys().isdisjoint(judged):
        with at(str(path)):
            raise _nothing_in_common(next(iter(labels)), [*known, *judged][0])
    return _scores(found, WiderGold(truth, judged))


def _wider_gold(
    run: RunData, source: Any, columns: Columns | None = None, language: str | None = None
) -> WiderGold:
    if source is None and run.corpus.collection is None:
        gold = WiderGold(run.corpus.gold, run.corpus.gold_verdicts)
    else:
        gold = read_wider_gold(run.corpus if source is None else source, run.corpus, columns, language)
    if gold.evidence or gold.verdicts or gold.sources:
        return gold
    if gold.absent:
        raise _nothing_in_common(run.labels[0].key, gold.absent[0])
    if source is None:
        raise DplError(
            "there is no gold to compare with, and a saved run keeps none. "
            "Pass gold=: a labelled file, or a mapping from question to sentence indices."
        )
    raise _no_gold()


def _fair(found: _Predictions, gold: Gold, absent: Sequence[Key]) -> Scorable:
    given = gold.keys() & found.given
    fair = {key: gold[key] for key in gold if key not in given and key in found.evidence}
    if not fair:
        raise DplError(
            "the run was given this gold, so a score would show nothing. Give gold for other questions."
            if given
            else "the gold is only for questions with an empty answer, which have no label to score."
        )
    return Scorable(fair, len(absent) + len(gold) - len(given) - len(fair), len(given))


def _scores(found: _Predictions, gold: WiderGold) -> dict[str, float]:
    judged = verdict_scores(
        found.statements, {k: v for k, v in gold.verdicts.items() if k not in found.given}
    )
    judged |= _source_scores(found, gold.sources)
    if not gold.evidence:
        if gold.sources and "source_f1" not in judged:
            raise DplError(
                "the run was given this gold, or has no label for it, so there is nothing to score."
            )
        if not judged.keys() & {"verdicts", "source_f1"}:
            raise DplError("the gold has only verdicts, and the labels have none of their own to score.")
        return judged
    truth = _fair(found, gold.evidence, gold.absent)
    scores = [set_scores(found.evidence[key], evidence) for key, evidence in truth.gold.items()]
    precision, recall, f1 = (100 * fmean(column) for column in zip(*scores, strict=True))
    exact = 100 * fmean(score[2] == 1 for score in scores)
    counts = {"questions": len(scores), "missing": truth.missing, "given": truth.given}
    return {"f1": f1, "precision": precision, "recall": recall, "exact": exact, **counts, **judged}


def _source_scores(found: _Predictions, gold: Mapping[Key, Collection[str]]) -> dict[str, float]:
    scores = [
        _plain_scores(found.cited[key], set(ids))
        for key, ids in gold.items()
        if key in found.cited and key not in found.given
    ]
    if not scores:
        return {}
    precision, recall, f1 = (100 * fmean(column) for column in zip(*scores, strict=True))
    return {
        "source_f1": f1,
        "source_precision": precision,
        "source_recall": recall,
        "source_questions": len(scores),
    }


def _evaluate_citations(
    labels: Mapping[Key, tuple[str, LabelRecord]], gold: Any, columns: Columns | None, language: str | None
) -> dict[str, float]:
    """Without the collection, gold cannot be placed in its sentences, so only the documents are compared."""
    corpus = collect(QuestionCollector, [gold], language or "en", columns)
    found, sources = _Predictions({}, {}, set(), {}), {}
    for document, question in corpus.questions():
        if (key := Key(document.id, question.id)) in labels:
            place, label = labels[key]
            with at(place):
                label.check_question(question)
                found.statements[key] = label.statements()
                found.cited[key] = {str(need(source, "id")) for source in label.listed("sources") or ()}
                found.given.update([key] * label.is_given_as_gold)
            if key in corpus.gold_sources:
                with at(f"Gold for {question.id!r}"):
                    sources[key] = {source.id for source in gold_sources.read(corpus.gold_sources[key])}
    if not found.cited:
        raise _nothing_in_common(next(iter(labels)), corpus.order[0])
    if not sources and not corpus.gold_verdicts:
        raise _no_gold()
    return _scores(found, WiderGold({}, corpus.gold_verdicts, (), sources))


def _records(source: Any, columns: Columns | None = None) -> Iterator[tuple[str, Any]]:
    return (record for file in files.read(source, columns or {}) for record in file.records)


def _read_labels(source: Any) -> dict[Key, tuple[str, LabelRecord]]:
    labels: dict[Key, tuple[str, LabelRecord]] = {}
    for place, record in _records(source):
        with at(place):
            label = LabelRecord.read(record)
            key = Key(label.document_id or need({}, "document_id"), label.question_id)
            if key in labels:
                raise DplError(f"question {key.question_id!r} already has a label ({labels[key][0]}).")
        labels[key] = place, label
    if not labels:
        raise DplError(f"{source} labels no question: there is nothing to score.")
    return labels


def _no_gold() -> DplError:
    return DplError("the gold has no evidence for any question, so there is nothing to score against.")


def _nothing_in_common(labelled: Key, gold: Key) -> DplError:
    return DplError(
        f"the labels and the gold have no question in common: the labels begin with {tuple(labelled)} "
        f"and the gold with {tuple(gold)}. Give the gold for the data that was labelled."
    )
