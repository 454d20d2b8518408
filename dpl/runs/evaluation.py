"""Score evidence labels against gold."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any

from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Gold, Key
from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.formats import files, label_studio, load
from dpl.formats.fields import as_id, as_list, at, index_cell, list_cell, need, normal, show, squeezed
from dpl.formats.gold import is_label, is_review, read_gold

# For each question: where its label was read, the evidence, and the label's other fields.
_Labels = dict[Key, tuple[str, tuple[int, ...], dict[str, Any]]]
_FIELDS = (*Key._fields, "evidence", "probabilities", "sentences", "spans")


def set_scores(predicted: Collection[int], gold: Collection[int]) -> tuple[float, float, float]:
    """Precision, recall and F1, from 0 to 1. Finding nothing is perfect where there is nothing to find.

    >>> set_scores([1], [1, 2, 3])
    (1.0, 0.3333333333333333, 0.5)
    """
    predicted, gold = set(predicted), set(gold)
    if not predicted or not gold:
        score = float(predicted == gold)
        return score, score, score
    hits = len(predicted & gold)
    return hits / len(predicted), hits / len(gold), 2 * hits / (len(predicted) + len(gold))


def evaluate(
    labels: str | PathLike[str] | Sequence[Label],
    gold: Any,
    *,
    language: str | None = None,
    columns: Mapping[str, str] | None = None,
    corpus: Corpus | None = None,
) -> dict[str, float]:
    """F1, precision, recall and exact match from 0 to 100, each taken per question and then averaged.

    `labels` is a run's folder, a labels file or `Label`s. `gold` is a `Corpus`, anything that `load` takes,
    or another labels file. `questions` counts those scored, and `missing` those with gold but no label.
    With the `corpus` that was labelled, `gold` may also be a review sheet or a Label Studio export.
    """
    if isinstance(labels, str | PathLike):
        path = Path(labels).expanduser()
        path = path / "labels.jsonl" if path.is_dir() else path
        predicted = _read(_records(path))
        name = f"The labels in {path}"
        language = language or _language(path.with_name("run.json"))
    else:
        predicted, name = _read(_as_records(labels)), "The labels"
    if not predicted:
        raise DplError(f"{name} are for no question: there is nothing to score.")
    truth, documents = _read_gold(gold, language or "en", columns, corpus)
    if not truth:
        raise DplError("The gold has no evidence for any question, so there is nothing to score against.")
    shared = [key for key in truth if key in predicted]
    if not shared:
        raise DplError(
            f"{name} and the gold have no question in common: the labels begin with "
            f"{tuple(next(iter(predicted)))} and the gold with {tuple(next(iter(truth)))}. "
            "Give the gold for the data that was labelled."
        )
    scores = []
    for key in shared:
        place, evidence, record = predicted[key]
        if documents and (difference := _difference(evidence, record, documents[key.document_id])):
            raise DplError(
                f"{place}: the sentences of document {key.document_id!r} differ from the gold's: "
                f"{difference}. Use the same text, sentences and language for both."
            )
        scores.append((*set_scores(evidence, truth[key]), set(evidence) == set(truth[key])))
    precision, recall, f1, exact = (100 * fmean(column) for column in zip(*scores, strict=True))
    counts = {"questions": len(shared), "missing": len(truth) - len(shared)}
    return {"f1": f1, "precision": precision, "recall": recall, "exact": exact, **counts}


def _records(source: Any, columns: Mapping[str, str] | None = None) -> Iterator[tuple[str, Any]]:
    return (record for file in files.read(source, columns or {}) for record in file.records)


def _as_records(labels: Sequence[Label]) -> Iterator[tuple[str, Any]]:
    for number, label in enumerate(labels, 1):
        fields = {"evidence": list(map(int, label.evidence)), "probabilities": list(label.probabilities)}
        yield f"Label {number}", label.key._asdict() | fields


def _read(records: Iterator[tuple[str, Any]]) -> _Labels:
    labels: _Labels = {}
    for place, record in records:
        with at(place):
            if isinstance(record, dict):
                record = {normal(name): value for name, value in record.items() if normal(name) in _FIELDS}
            key = Key(*(as_id(need(record, name), name) or "" for name in Key._fields))
            evidence = as_list(index_cell(need(record, "evidence")), "evidence")
            if not all(type(index) in (int, float) and index >= 0 and index % 1 == 0 for index in evidence):
                raise DplError(f"`evidence` must list sentence indices from 0, not {show(evidence)}.")
            if key in labels:
                raise DplError(f"question {key.question_id!r} already has a label ({labels[key][0]}).")
        labels[key] = place, tuple(map(int, evidence)), record
    return labels


def _read_gold(
    gold: Any, language: str, columns: Mapping[str, str] | None, corpus: Corpus | None
) -> tuple[Gold, dict[str, Document]]:
    if not isinstance(gold, Corpus):
        gold = list(gold) if isinstance(gold, Iterator) else gold
        place, first = next(_records(gold, columns), ("", None))
        if is_review(first) or label_studio.matches(first):
            if corpus is None:
                raise DplError(
                    f"{place}: these corrections need the run that they were made for. Give its folder."
                )
            return read_gold(gold, corpus), {document.id: document for document in corpus.documents}
        if is_label(first):
            return {key: evidence for key, (_, evidence, _) in _read(_records(gold)).items()}, {}
        gold = load(gold, language=language, columns=columns)
    return gold.gold, {document.id: document for document in gold.documents}


def _language(path: Path) -> str | None:
    if not path.is_file():
        return None
    try:
        return str(json.loads(path.read_text(encoding="utf-8-sig"))["settings"]["language"])
    except (OSError, ValueError, KeyError, TypeError):
        raise DplError(f"{path}: cannot read the run's language. Give it with --language.") from None


def _difference(evidence: tuple[int, ...], record: dict[str, Any], document: Document) -> str | None:
    """How a label shows that it was made for other sentences, if it does."""
    count = len(document.sentences)
    probabilities, texts, spans = (
        list_cell(record.get(name)) for name in ("probabilities", "sentences", "spans")
    )
    if isinstance(probabilities, list) and probabilities and len(probabilities) != count:
        return f"the label has {len(probabilities)} sentences and the gold {count}"
    if max(evidence, default=0) >= count:
        return f"the label points to sentence {max(evidence)}, and the gold has only {count}"
    chosen = [document.sentences[index] for index in evidence]
    if isinstance(texts, list):
        if list(map(squeezed, texts)) != [squeezed(sentence.text) for sentence in chosen]:
            return f"the label has {show(texts)} where the gold has {show([s.text for s in chosen])}"
    elif isinstance(spans, list) and spans != (expected := [[s.start, s.end] for s in chosen]):
        return f"the label has the spans {show(spans)} where the gold has {show(expected)}"
    return None
