"""The input's own files, written again with the evidence filled in."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from dpl.data.saving import plain
from dpl.errors import DplError
from dpl.export.selection import Item, Selection
from dpl.export.text_files import as_cell, write_json, write_jsonl
from dpl.formats.bare_questions import QuestionCollector
from dpl.formats.belonging import difference
from dpl.formats.collector import Collector
from dpl.formats.columns import Columns, check
from dpl.formats.drafts import Draft, QuestionDraft
from dpl.formats.fields import normal
from dpl.formats.json_values import wrapper
from dpl.formats.parsing import File, wrapped

_ADDED = ("evidence_text", "evidence_probabilities")
_GOLD = ("gold_alternatives", "gold_unseen", "gold_support", "gold_statements")


def filled_source(
    selection: Selection, path: str | PathLike[str], source: Any, columns: Columns | None
) -> tuple[bool, Callable[[Path], int]]:
    """Whether the export is a folder, and the function that writes it."""
    if source is None:
        source = [entry.path for entry in selection.corpus.sources]
        if not source:
            raise DplError(
                "The data did not come from a file. Pass it as `source=`, or choose another format."
            )
        if moved := [name for name in source if not Path(name).exists()]:
            raise DplError(f"The input {moved[0]} is no longer there. Say where it is now with --source.")
    inputs = _filled(selection, source, check(columns))
    is_folder = any(file.member for file in inputs) or (len(inputs) > 1 and not Path(path).suffix)

    def write(draft: Path) -> int:
        if is_folder:
            _write_folder(inputs, draft)
        else:
            _write_file(inputs[0] if len(inputs) == 1 else _joined(inputs), draft)
        return len(selection.items)

    return is_folder, write


def _filled(selection: Selection, source: Any, columns: Columns) -> list[File]:
    """The input's files in memory, with the labels in their records. Skipped records are left out."""
    skip_bad = bool(selection.corpus.skipped)
    kind = QuestionCollector if selection.corpus.collection else Collector
    collector = kind(selection.corpus.language, columns, require_answers=skip_bad, skip_bad=skip_bad)
    items, inputs = {item.label.key: item for item in selection.items}, []
    unplaced = dict.fromkeys(items)
    for file in collector.open(source):
        records = []
        for place, record, questions in collector.adding(file):
            records.append((place, record))
            for key, draft, question in questions:
                is_same = key in items and _is_same(draft, question, items[key])
                _fill(question, draft, items[key] if is_same else None, selection.soft)
                if is_same:
                    unplaced.pop(key, None)  # A question may have a record for each option.
        if records and file.kind == "parquet":
            file.root = file.root.read().take([int(place.rpartition(" ")[2]) - 1 for place, _ in records])
        if records:
            inputs.append(replace(file, records=records))
    if unplaced:
        raise DplError(
            f"{inputs[0].source or inputs[0].name if inputs else source} is not the data that was labelled: "
            f"question {next(iter(unplaced)).question_id!r} is missing, or its wording, its answer or its "
            "document's sentences differ. "
            "Give that data with --source."
        )
    return inputs


def _is_same(draft: Draft, question: QuestionDraft, item: Item) -> bool:
    document = item.document
    answers = list(question.answers or ())
    if question.is_one_option and set(answers) <= set(item.question.answers or ()):
        answers = list(item.question.answers or ())
    if (item.question.answers and not answers) or difference(item.question, question.text, answers):
        return False
    if not draft.passages:
        return True
    # A stored run may hold a page's HTML, where reading it again gives the visible text.
    as_given = "\n\n".join(passage.as_given for passage in draft.passages)
    return document.text in (draft.text, as_given) and all(
        passage.sentences in (None, [document.sentences[index].text for index in paragraph.sentences])
        for passage, paragraph in zip(draft.passages, document.paragraphs, strict=False)
    )


def _fill(question: QuestionDraft, draft: Draft, item: Item | None, soft: bool) -> None:
    """A question that was left out loses its gold too, so that gold never passes for a label."""
    values: dict[str, Any] = {}
    if item and not draft.passages:  # The row has no document for numbers to count in.
        record = item.record()
        values = {"evidence_text": record["sentences"], "sources": record["sources"]}
    elif item:
        evidence = item.label.evidence
        encoded = question.encode(item.document, evidence) if question.encode else list(evidence)
        values[question.evidence_field] = encoded
        # Indices alone say little where the file does not show the sentences.
        if any(passage.sentences is None for passage in draft.passages):
            values["evidence_text"] = [item.document.sentences[index].text for index in evidence]
        if soft:
            values["evidence_probabilities"] = list(item.label.probabilities)
    record = question.record
    for name in [name for name in record if normal(name) in _GOLD]:
        del record[name]
    if not draft.passages:
        for name in [name for name in record if normal(name) in ("gold", "gold_sources")]:
            del record[name]
        own = "dpl_sources" if "sources" in record else "sources"  # The user's column stays.
        record |= {own: values["sources"]} if values else {}
    for name in (question.evidence_field, *_ADDED):
        if question.position is not None and (name in values or name in record):
            record.setdefault(name, [None] * len(record["questions"]))[question.position] = values.get(name)
        elif name in values:
            record[name] = values[name]
        else:
            record.pop(name, None)


def _joined(inputs: Sequence[File]) -> File:
    first, records = inputs[0], [record for file in inputs for record in file.records]
    if first.kind == "parquet" or any(file.kind != first.kind for file in inputs):
        raise DplError("These inputs cannot be joined in one file. Name a folder, with no suffix, to write.")
    root = first.root if wrapped(first.root) is not None else None
    return File(first.name, first.kind, records, root, first.separator)


def _write_folder(inputs: Sequence[File], folder: Path) -> None:
    for file in inputs:
        target = folder / (file.member or Path(file.name).name)
        if target.exists():
            raise DplError(f"Two inputs are named {target.name}, so they cannot go in one folder.")
        target.parent.mkdir(parents=True, exist_ok=True)
        _write_file(file, target)


def _write_file(file: File, path: Path) -> None:
    rows = [record for _, record in file.records]
    if wrapped(file.root) is not None:
        write_json(file.root | {wrapper(file.root): rows}, path)
    elif file.kind == "json":
        write_json(rows if file.root is None else file.root, path)
    elif file.kind == "jsonl":
        write_jsonl(rows, path)
    elif file.kind == "parquet":
        _write_parquet(file.root, rows, path)
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as stream:
            writer = csv.DictWriter(stream, _names(rows), delimiter=file.separator)
            writer.writeheader()
            writer.writerows({name: as_cell(value) for name, value in row.items()} for row in rows)


def _names(rows: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _write_parquet(table: Any, rows: list[dict[str, Any]], path: Path) -> None:
    """Columns that did not change keep their types."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = {}
    for name in dict.fromkeys([*table.column_names, *_names(rows)]):
        values = [row.get(name) for row in rows]
        is_same = name in table.column_names and plain(table[name].to_pylist()) == values
        columns[name] = table[name] if is_same else pa.array(values)
    kept = {name: value for name, value in (table.schema.metadata or {}).items() if name == b"pandas"}
    pq.write_table(pa.table(columns, metadata=kept), path)
