"""Write labels in the forms that other tools read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from dpl.data.corpus import Corpus
from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.export import beir, earlier, eraser, label_studio, tables, training
from dpl.export.selection import select
from dpl.export.source import filled_source
from dpl.formats.gold import paths_in
from dpl.system.safe_writing import AnyPath, new_file, new_folder

__all__ = ["FORMATS", "export", "to_dataset"]

FORMATS = (
    "jsonl",
    "csv",
    "parquet",
    "dataset",
    "source",
    "pairs",
    "triplets",
    "ranking",
    "beir",
    "eraser",
    "label-studio",
)

_FILES = {
    "jsonl": tables.jsonl,
    "csv": tables.csv,
    "parquet": tables.parquet,
    "pairs": training.pairs,
    "triplets": training.triplets,
    "ranking": training.ranking,
    "label-studio": label_studio.write,
}
_FOLDERS = {"dataset": tables.dataset, "beir": beir.write, "eraser": eraser.write}
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".parquet": "parquet"}
_BY_PASSAGE = ("pairs", "triplets", "ranking", "beir")
_FOR_TRAINING = (*_BY_PASSAGE, "dataset", "source", "eraser")
_WITH_UNLABELLED = ("jsonl", "csv", "label-studio")


def export(
    corpus: Corpus,
    labels: Sequence[Label],
    path: str | PathLike[str],
    *,
    format: str | None = None,
    soft: bool = False,
    min_confidence: float = 0.0,
    keep_unsupported: bool = False,
    unit: str = "sentence",
    ids: bool = False,
    source: Any = None,
    columns: Mapping[str, str] | None = None,
    overwrite: bool = False,
    inputs: Iterable[AnyPath] = (),
) -> int:
    """Write the labels whose confidence is at least `min_confidence`, and return how many were written.

    The format "source" reads the input again, from `source` if it has moved, with the `columns` that it was
    loaded with.
    `inputs` are what must not be replaced, besides the corpus's own files.
    """
    format = format or _BY_SUFFIX.get(Path(path).suffix.lower())
    if format not in FORMATS:
        problem = f"Unknown format {format!r}" if format else f"Cannot tell the format from the name {path}"
        raise DplError(f"{problem}. Give --format as one of: {', '.join(FORMATS)}.")
    if (suffix := Path(path).suffix.lower()) in (".xlsx", ".xls", ".arrow"):
        raise DplError(f"dpl does not write {suffix} files. Name a .csv, .jsonl or .parquet file.")
    supported_only = format in _FOR_TRAINING and not keep_unsupported
    selection = select(corpus, labels, soft, min_confidence, unit, format in _WITH_UNLABELLED, supported_only)
    selection = replace(selection, ids=ids, keep_unsupported=keep_unsupported)
    if unit == "passage" and format not in _BY_PASSAGE:
        raise DplError(f"Only {', '.join(_BY_PASSAGE)} can be written by passage; {format} is by sentence.")
    inputs = [*inputs, *(entry.path for entry in corpus.sources), *paths_in(source)]
    if format == "source":
        is_folder, write = filled_source(selection, path, source, columns)
    else:
        is_folder, write = format in _FOLDERS, partial((_FILES | _FOLDERS)[format], selection)
    output = earlier.folder_output(Path(path).expanduser()) if is_folder else earlier.file_output(corpus)
    with (new_folder if is_folder else new_file)(path, output, overwrite=overwrite, inputs=inputs) as draft:
        written = write(draft)
    selection.warn_of_left_out()
    return written


def to_dataset(
    corpus: Corpus,
    labels: Sequence[Label],
    *,
    soft: bool = False,
    min_confidence: float = 0.0,
    keep_unsupported: bool = False,
) -> Any:
    """A Hugging Face `Dataset` with a question a row."""
    selection = select(corpus, labels, soft, min_confidence, supported_only=not keep_unsupported)
    selection.warn_of_left_out()
    return tables.in_memory(replace(selection, keep_unsupported=keep_unsupported))
