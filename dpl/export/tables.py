"""A question a row: JSON Lines, CSV, Parquet and Hugging Face datasets."""

import io
from collections.abc import Iterator
from contextlib import redirect_stderr
from itertools import chain, islice
from pathlib import Path
from typing import Any

from dpl.data.labels import has_sources
from dpl.errors import DplError
from dpl.export.selection import Item, Selection, supported_part
from dpl.export.text_files import write_jsonl, write_spreadsheet
from dpl.formats.belonging import sentences_checksum

_ROWS_AT_ONCE = 2000


def jsonl(selection: Selection, path: Path) -> int:
    write_jsonl((item.record() for item in selection.items), path)
    return len(selection.items)


def csv(selection: Selection, path: Path) -> int:
    optional = _optional_fields(selection)

    def as_row(item: Item) -> dict[str, Any]:
        row = item.record() | {"answer": item.answer}
        row["evidence_text"] = "\n".join(sentence.strip() for sentence in row.pop("sentences"))
        del row["probabilities"]
        for name in optional:
            row[name] = row.pop(name, None)
        if not item.is_labelled:
            row["evidence"] = row["spans"] = None
        row["sentences_checksum"] = sentences_checksum(item.document)
        if selection.soft:
            row["probabilities"] = (
                [round(p, 4) for p in item.label.probabilities] if item.is_labelled else None
            )
        return row

    write_spreadsheet(map(as_row, selection.items), path)
    return len(selection.items)


def parquet(selection: Selection, path: Path) -> int:
    import pyarrow.parquet as pq

    parts = _arrow(selection)
    with pq.ParquetWriter(path, (first := next(parts)).schema) as writer:
        for part in chain([first], parts):
            writer.write_table(part)
    return len(selection.items)


def dataset(selection: Selection, path: Path) -> int:
    with redirect_stderr(io.StringIO()):  # Its progress bar shows however little there is to do.
        in_memory(selection).save_to_disk(path)
    return len(selection.items)


def in_memory(selection: Selection) -> Any:
    try:
        from datasets import Dataset
    except ImportError:
        raise DplError(
            "This needs the `datasets` package: pip install datasets. Or export Parquet."
        ) from None
    import pyarrow as pa

    return Dataset(pa.concat_tables(_arrow(selection)))


def _optional_fields(selection: Selection) -> list[str]:
    """Those that only some labels may have. In a table, every row has the same."""
    documents = selection.corpus.documents
    is_used = {
        "verdicts_given": any(label.verdicts_given for label in selection.items.labels),
        "gold_unseen": any(label.unseen for label in selection.items.labels),
        "sources": any(map(has_sources, documents)),
        "paragraph_ids": any(p.id is not None for document in documents for p in document.paragraphs),
    }
    return [name for name in is_used if is_used[name]]


def _arrow(selection: Selection) -> Iterator[Any]:
    """Each label with the whole document and a target a sentence, ready for training."""
    import pyarrow as pa

    texts, integers, floats = pa.list_(pa.string()), pa.list_(pa.int64()), pa.list_(pa.float64())
    statement = {
        "text": pa.string(),
        "evidence": integers,
        "support": pa.string(),
        "probability": pa.float64(),
        "missing": texts,
    }
    source = {"id": pa.string(), "span": integers, "heading": pa.string(), "page": pa.int64()}
    optional = {
        "verdicts_given": pa.bool_(),
        "gold_unseen": integers,
        "sources": pa.list_(pa.struct(source)),
        "paragraph_ids": texts,
    }
    types = {
        **dict.fromkeys(["document_id", "question_id", "question"], pa.string()),
        "answer": texts,
        "evidence": integers,
        "sentences": texts,
        "spans": pa.list_(integers),
        "confidence": pa.float64(),
        "flag": pa.string(),
        "statements": pa.list_(pa.struct(statement)),
        "given_as_gold": pa.bool_(),
        "probabilities": floats,
        **{name: optional[name] for name in _optional_fields(selection)},
        "options": texts,
        "document_sentences": texts,
        "labels": floats if selection.soft else integers,
    }

    def as_row(item: Item) -> dict[str, Any]:
        sentences = [sentence.text for sentence in item.document.sentences]
        target = item.label if selection.keep_unsupported else supported_part(item.label)
        hard = [int(index in target.evidence) for index in range(len(sentences))]
        labels = target.probabilities if selection.soft else hard
        extra = {"options": item.question.options, "document_sentences": sentences, "labels": labels}
        return item.record() | extra

    rows = map(as_row, selection.items)
    while part := list(islice(rows, _ROWS_AT_ONCE)):
        yield pa.Table.from_pylist(part, pa.schema(types))
