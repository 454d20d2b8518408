"""ERASER's folder: documents with a sentence a line, and evidence as ranges of their tokens."""

from itertools import accumulate
from pathlib import Path
from typing import Any

from dpl.data.documents import Document
from dpl.export.selection import Item, Selection
from dpl.export.text_files import write_jsonl


def write(selection: Selection, path: Path) -> int:
    ids = selection.query_ids()
    documents = {item.document.id: _tokens(item.document) for item in selection.items}
    lines = {id: "\n".join(map(" ".join, tokens.values())) for id, tokens in documents.items()}
    write_jsonl(({"docid": id, "document": text} for id, text in lines.items()), path / "docs.jsonl")
    rows = [(ids[item.label.key], item, documents[item.document.id]) for item in selection.items]
    write_jsonl((_annotation(*row) for row in rows), path / "train.jsonl")
    for split in ("val", "test"):  # ERASER's loader opens all three.
        write_jsonl([], path / f"{split}.jsonl")
    if selection.soft:
        write_jsonl((_prediction(*row) for row in rows), path / "train_predictions.jsonl")
    return len(rows)


def _tokens(document: Document) -> dict[int, list[str]]:
    """By sentence index. ERASER has no place for a blank sentence."""
    return {index: words for index, s in enumerate(document.sentences) if (words := s.text.split())}


def _evidence(item: Item, tokens: dict[int, list[str]]) -> list[dict[str, Any]]:
    starts = [0, *accumulate(map(len, tokens.values()))]
    return [
        {
            "docid": item.document.id,
            "text": " ".join(tokens[index]),
            "start_token": starts[line],
            "end_token": starts[line + 1],
            "start_sentence": line,
            "end_sentence": line + 1,
        }
        for line, index in enumerate(tokens)
        if index in item.label.evidence
    ]


def _annotation(id: str, item: Item, tokens: dict[int, list[str]]) -> dict[str, Any]:
    evidence = _evidence(item, tokens)
    return {
        "annotation_id": id,
        "query": item.question.text,
        "query_type": None,
        "classification": item.answer,
        "docids": [item.document.id],
        "evidences": [evidence] if evidence else [],  # One group: the sentences support the answer together.
    }


def _prediction(id: str, item: Item, tokens: dict[int, list[str]]) -> dict[str, Any]:
    probabilities = item.label.probabilities
    hard = [{name: span[name] for name in ("start_token", "end_token")} for span in _evidence(item, tokens)]
    rationale = {
        "docid": item.document.id,
        "hard_rationale_predictions": hard,
        "soft_rationale_predictions": [
            probabilities[index] for index, words in tokens.items() for _ in words
        ],
        "soft_sentence_predictions": [probabilities[index] for index in tokens],
    }
    return {"annotation_id": id, "rationales": [rationale]}
