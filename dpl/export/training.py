"""Pairs, triplets and rankings for sentence-transformers, whose losses read columns by position."""

from collections.abc import Callable, Iterable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from dpl.errors import DplError
from dpl.export.negatives import Negatives
from dpl.export.selection import Item, Selection, Unit
from dpl.export.text_files import write_jsonl

# Soft pairs score this many texts a question, so that a long document does not drown the rest.
_SOFT_PAIRS = 50

_Row = dict[str, Any]


def pairs(selection: Selection, path: Path) -> int:
    def rows(item: Item, positives: list[Unit]) -> list[_Row]:
        if not selection.soft:
            return [{"anchor": item.query, "positive": unit.text} for unit in positives]
        units = (unit for unit in selection.units(item.document) if not item.is_withheld(unit))
        likeliest = sorted(units, key=item.probability, reverse=True)[:_SOFT_PAIRS]
        return [{"anchor": item.query, "text": u.text, "score": item.probability(u)} for u in likeliest]

    return _write(selection, rows, path, "no label has evidence")


def triplets(selection: Selection, path: Path) -> int:
    negatives = Negatives(selection)

    def rows(item: Item, positives: list[Unit]) -> Iterator[_Row]:
        for positive, (text, probability) in zip(positives, cycle(negatives.hardest(item, len(positives)))):
            row = {"anchor": item.query, "positive": positive.text, "negative": text}
            yield row | ({"label": item.probability(positive) - probability} if selection.soft else {})

    return _write(
        selection, rows, path, "no question has both evidence and a text that is safely not evidence"
    )


def ranking(selection: Selection, path: Path) -> int:
    """A question a row, as sentence-transformers' reranking evaluators take it."""
    negatives = Negatives(selection)

    def rows(item: Item, positives: list[Unit]) -> Iterator[_Row]:
        if others := negatives.within_document(item):
            best = {
                unit.text: item.probability(unit) for unit in sorted(positives, key=item.probability)[::-1]
            }
            row = {"query": item.query, "positive": list(best), "negative": [other.text for other in others]}
            scores = [*best.values(), *(other.probability for other in others)]
            yield row | ({"scores": scores} if selection.soft else {})

    return _write(
        selection, rows, path, "no document has both evidence and a text that is safely not evidence"
    )


def _write(
    selection: Selection, rows_of: Callable[[Item, list[Unit]], Iterable[_Row]], path: Path, why_empty: str
) -> int:
    written = 0

    def rows() -> Iterator[_Row]:
        nonlocal written
        for item in selection.items:
            positives = list(
                {u.text: u for u in selection.units(item.document) if item.is_evidence(u)}.values()
            )
            if positives and (found := list(rows_of(item, positives))):
                written += 1
                yield from (row | (item.label.key._asdict() if selection.ids else {}) for row in found)

    write_jsonl(rows(), path)
    if not written:
        raise DplError(f"Nothing to write: {why_empty}.")
    return written
