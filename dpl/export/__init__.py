"""Write labels in the forms that other tools read."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from dpl.data.corpus import Corpus
from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.export import beir, eraser, label_studio, tables, training
from dpl.export.selection import select
from dpl.export.source import write as write_source
from dpl.system.safe_writing import new_file, new_folder

__all__ = ["FORMATS", "export", "to_dataset"]

FORMATS = (
    "jsonl",
    "csv",
    "parquet",
    "dataset",
    "source",
    "pairs",
    "triplets",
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
    "label-studio": label_studio.write,
}
_FOLDERS = {"dataset": tables.dataset, "beir": beir.write, "eraser": eraser.write}
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".parquet": "parquet"}
_BY_PASSAGE = ("pairs", "triplets", "beir")


def export(
    corpus: Corpus,
    labels: Sequence[Label],
    path: str | PathLike[str],
    *,
    format: str | None = None,
    soft: bool = False,
    min_confidence: float = 0.0,
    unit: str = "sentence",
    source: Any = None,
    columns: Mapping[str, str] | None = None,
    overwrite: bool = False,
) -> int:
    """Write the labels whose confidence is at least `min_confidence`, and return how many were written.

    The format "source" reads the input again, from `source` if it has moved, with the `columns` that it was
    loaded with. A file at `path` is replaced, but a folder only with `overwrite`.
    """
    format = format or _BY_SUFFIX.get(Path(path).suffix.lower())
    if format not in FORMATS:
        problem = f"Unknown format {format!r}" if format else f"Cannot tell the format from the name {path}"
        raise DplError(f"{problem}. Give --format as one of: {', '.join(FORMATS)}.")
    selection = select(corpus, labels, soft, min_confidence, unit)
    if unit == "passage" and format not in _BY_PASSAGE:
        raise DplError(f"Only {', '.join(_BY_PASSAGE)} can be written by passage; {format} is by sentence.")
    protect_inputs(corpus, path, source)
    if format == "source":
        return write_source(selection, path, source, columns, overwrite)
    with new_folder(path, overwrite) if format in _FOLDERS else new_file(path) as draft:
        return (_FILES | _FOLDERS)[format](selection, draft)


def to_dataset(
    corpus: Corpus, labels: Sequence[Label], *, soft: bool = False, min_confidence: float = 0.0
) -> Any:
    """A Hugging Face `Dataset` with a question a row."""
    return tables.in_memory(select(corpus, labels, soft, min_confidence))


def protect_inputs(corpus: Corpus, path: str | PathLike[str], source: Any = None) -> None:
    """Refuse to write over the data that was labelled."""
    target = Path(path).expanduser().resolve()
    for name in [
        *(entry.path for entry in corpus.sources),
        *(source if isinstance(source, list) else [source]),
    ]:
        if (
            isinstance(name, str | PathLike)
            and Path(name).exists()
            and Path(name).resolve().is_relative_to(target)
        ):
            raise DplError(f"Writing {path} would replace the input {name}. Choose another name.")
