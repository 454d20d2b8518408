"""Tell the files and folders that dpl exported from any others, which it must never replace."""

import json
import re
from functools import partial
from pathlib import Path

from dpl.data.corpus import Corpus
from dpl.data.documents import Key
from dpl.errors import DplError
from dpl.runs.storage import RUN
from dpl.system.safe_writing import Output, first_line

_NAME = "an export"
_LABEL_FIELDS = {*Key._fields, "question", "answer", "evidence", "spans", "confidence", "flag"}
_TASKS = re.compile(r'\[\{"data": \{"document_id": ".*?\}, "predictions": \[\{"model_version": "dpl", ')


def file_output(corpus: Corpus) -> Output:
    return Output(_NAME, partial(_is_exported_file, corpus))


def folder_output(folder: Path) -> Output:
    """Whichever format the folder holds now, since an export in any other may take its place."""
    if (folder / "run.json").exists():
        raise DplError(f"writing to {folder} would damage the run. Name a folder of the export's own.")
    for marker, recognises, parts in (
        ("queries.jsonl", _is_beir, ("corpus.jsonl", "qrels/test.tsv")),
        ("train.jsonl", _is_eraser, ("docs.jsonl", "val.jsonl", "test.jsonl", "train_predictions.jsonl")),
        ("dataset_info.json", _is_dataset, ("state.json", "data-*-of-*.arrow")),
    ):
        if (folder / marker).is_file():
            return Output(_NAME, recognises, (marker, *parts), shares_folder=True)
    return Output(_NAME, shares_folder=True)


def _is_exported_file(corpus: Corpus, path: Path) -> bool:
    if path.name in RUN.parts and (path.parent / "run.json").exists():
        return False
    with path.open("rb") as file:
        if file.read(4) == b"PAR1":
            import pyarrow.parquet as pq

            return set(pq.read_schema(file).names) >= _LABEL_FIELDS
    line = first_line(path)
    if not line.startswith("{"):
        return set(line.strip().split(",")) >= _LABEL_FIELDS or bool(_TASKS.match(line))
    record = json.loads(line)
    # Anyone's training data may have these columns, but not with these questions.
    if next(iter(record)) in ("anchor", "query") and record.keys() & {"positive", "score"}:
        query = next(iter(record.values()))
        asked = (question for _, question in corpus.questions())
        # A claim may have lost its unsupported statements.
        return any(query == q.text if q.text else query[:20] in " ".join(q.answers or ()) for q in asked)
    return bool(record.keys() >= _LABEL_FIELDS)


def _is_beir(folder: Path) -> bool:
    return list(json.loads(first_line(folder / "queries.jsonl"))["metadata"]) == ["answer", *Key._fields]


def _is_eraser(folder: Path) -> bool:
    """Real data sets fill the other splits."""
    is_empty = not any((folder / name).stat().st_size for name in ("val.jsonl", "test.jsonl"))
    return is_empty and first_line(folder / "train.jsonl").startswith('{"annotation_id": ')


def _is_dataset(folder: Path) -> bool:
    return bool(json.loads((folder / "dataset_info.json").read_bytes())["features"].keys() >= _LABEL_FIELDS)
