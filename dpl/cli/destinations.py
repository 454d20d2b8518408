"""Check where a command will write before it starts work, so that no time and no file is lost."""

import os
from collections.abc import Iterable
from pathlib import Path

from dpl.errors import DplError
from dpl.export import protect_inputs
from dpl.run import Run
from dpl.runs.storage import check_destination

_STORED = "run.json weights.json labels.jsonl corpus.jsonl votes.parquet classifier extractor"


def check_new_run(folder: Path, overwrite: bool, inputs: Iterable[Path]) -> None:
    target = _writable(folder)
    if Path.cwd().is_relative_to(target):
        raise DplError(f"{folder} holds the working directory. Name a new folder for the run.")
    check_destination(folder.expanduser(), overwrite)
    for path in inputs:
        file = path.expanduser().resolve()
        if file.exists() and file.is_relative_to(target) and file not in _reviews(target):
            raise DplError(f"replacing {folder} would delete {path}. Name another folder.")


def save_keeping_reviews(run: Run, folder: Path, overwrite: bool) -> None:
    """A review file may hold corrections, so it outlives the run that it was written into."""
    reviews = {path: path.read_bytes() for path in _reviews(folder.expanduser())}
    run.save(folder, overwrite=overwrite)
    for path, content in reviews.items():
        path.write_bytes(content)


def check_output(path: Path, run: Run, may_be_folder: bool = False) -> None:
    """For a file made from a run, which must replace neither a part of that run nor its input."""
    target = _writable(path)
    if target.is_dir() and not may_be_folder:
        raise DplError(f"{path} is a folder. Name a file to write.")
    for part in [run.folder / name for name in _STORED.split()] if run.folder else []:
        if target.is_relative_to(part) or part.is_relative_to(target):
            raise DplError(f"writing {path} would damage the run. Choose another name.")
    protect_inputs(run.corpus, path)


def _writable(path: Path) -> Path:
    target = path.expanduser().resolve()
    nearest = next((parent for parent in target.parents if parent.exists()), target)
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise DplError(f"cannot write {path}: {nearest} is not a folder that you can write to.")
    return target


def _reviews(folder: Path) -> list[Path]:
    return [path for path in folder.glob("review*") if path.is_file()]
