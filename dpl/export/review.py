"""A file in which a person corrects labels, to hand back as gold."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from dpl.data.corpus import Corpus
from dpl.data.labels import Label, cite
from dpl.errors import DplError
from dpl.export.selection import Item, select
from dpl.export.text_files import write_jsonl, write_spreadsheet
from dpl.formats import review_sheet
from dpl.formats.belonging import sentences_checksum
from dpl.system.safe_writing import AnyPath, Output, first_line, new_file

_SENTENCES_SHOWN = 25


def _is_sheet(path: Path) -> bool:
    line = first_line(path)
    return "sentence_index" in line or '"candidates": {' in line


_SHEET = Output("a review sheet", _is_sheet, is_edited=True)


def write_review(
    corpus: Corpus,
    labels: Sequence[Label],
    path: AnyPath,
    *,
    whole: bool = False,
    overwrite: bool = False,
    inputs: Iterable[AnyPath] = (),
) -> int:
    """Write the labels in the order given, as .csv or .jsonl, and return how many there were."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".jsonl"):
        raise DplError(f"{path}: name a .csv file, for a spreadsheet, or a .jsonl file.")
    items = select(corpus, labels, unlabelled=True).items
    with new_file(path, _SHEET, overwrite=overwrite, inputs=inputs) as draft:
        if suffix == ".csv":
            write_spreadsheet([row for item in items for row in _rows(item, whole)], draft)
        else:
            write_jsonl((_line(item, whole) for item in items), draft)
    return len(items)


def _shown(item: Item, whole: bool) -> list[int]:
    """The evidence and the likeliest other sentences, in reading order."""
    indices = [index for index, sentence in enumerate(item.document.sentences) if sentence.text.strip()]
    indices.sort(key=lambda index: -item.label.probabilities[index])
    return sorted({*item.label.evidence, *indices[: None if whole else _SENTENCES_SHOWN]})


def _rows(item: Item, whole: bool) -> list[dict[str, Any]]:
    """Every row stands alone, so that sorting or filtering the sheet does no harm."""
    document, question, label, _ = item
    key = review_sheet.key_for(document, question, label.evidence)
    return [
        {
            "question": question.text,
            "answer": item.answer,
            "evidence": "x" if index in label.evidence else "",
            "checked": "",
            "sentence": document.sentences[index].text.strip(),
            "title": document.paragraphs[document.sentences[index].paragraph].title,
            **({"source": source.place} if (source := cite(document, index)) else {}),
            "probability": round(label.probabilities[index], 2),
            "sentence_index": index,
            **label.key._asdict(),
            "key": key,
        }
        for index in _shown(item, whole)
    ]


def _line(item: Item, whole: bool) -> dict[str, Any]:
    return {
        **item.label.key._asdict(),
        "question": item.question.text,
        "answer": item.answer,
        "evidence": list(item.label.evidence),
        "checked": False,
        "confidence": item.label.confidence,
        "candidates": {index: item.document.sentences[index].text for index in _shown(item, whole)},
        "suggested": list(item.label.evidence),
        "sentences_checksum": sentences_checksum(item.document),
        "format_version": review_sheet.VERSION,
    }
