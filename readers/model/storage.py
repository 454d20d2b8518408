"""A reader's folder: reader.json, beside a Hugging Face model in JSON and safetensors."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import dpl

from .recipes import HEADS, Recipe
from .tasks import Task

if TYPE_CHECKING:
    from .network import Network

FORMAT_VERSION = 1
HEADER = "reader.json"
FILES = (HEADER, "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


class Header(NamedTuple):
    task: Task
    recipe: Recipe
    language: str
    summary: dict[str, Any]
    reads_evidence: bool
    run: Path | None


def check_destination(folder: str | PathLike[str], overwrite: bool) -> Path:
    """Overwriting replaces a reader, and never anything else."""
    target = Path(folder).expanduser().resolve()
    if target.exists() and not target.is_dir():
        raise dpl.DplError(f"{folder} is a file. Name a folder for the reader.")
    if Path.cwd().is_relative_to(target):
        raise dpl.DplError(f"{folder} holds the working directory. Name a new folder for the reader.")
    names = sorted(path.name for path in target.iterdir()) if target.exists() else []
    if others := [name for name in names if name not in FILES or HEADER not in names]:
        raise dpl.DplError(f"{folder} holds {others[0]}, which is no part of a reader. Name a new folder.")
    if names and not overwrite:
        raise dpl.DplError(f"{folder} already holds a reader. Name another folder, or use --overwrite.")
    return target


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """A path to write to, on the target's file system. It becomes the target if the block succeeds."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".dpl-", dir=target.parent) as staging:
            draft, earlier = Path(staging, "draft"), Path(staging, "earlier")
            yield draft
            try:
                if target.is_dir():
                    target.rename(earlier)
                draft.replace(target)
            finally:
                if earlier.exists() and not target.exists():
                    earlier.rename(target)
    except OSError as error:
        raise dpl.DplError(f"cannot write {target}: {error.strerror or error}.") from error


@contextmanager
def saving(folder: Path) -> Iterator[None]:
    """On a full disk, torch, safetensors and tokenizers each raise an error of their own."""
    try:
        yield
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise dpl.DplError(
            f"cannot write {folder} ({cause}). If the disk is full, free some space."
        ) from error


def write(header: Header, network: "Network", folder: str | PathLike[str], overwrite: bool) -> None:
    target = check_destination(folder, overwrite)
    record = {
        "format_version": FORMAT_VERSION,
        **header._asdict(),
        "task": asdict(header.task),
        "recipe": asdict(header.recipe),
        # Relative, so that a reader and its run can move together.
        "run": header.run and Path(os.path.relpath(header.run.resolve(), target)).as_posix(),
    }
    with draft_of(target) as draft, saving(target):
        network.encoder.save_pretrained(draft)
        network.tokenizer.save_pretrained(draft)
        # Some tokenizers also write a vocabulary in an older format, which tokenizer.json repeats.
        for path in [path for path in draft.iterdir() if path.name not in FILES]:
            path.unlink()
        (draft / HEADER).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        # safetensors makes its file private, whatever the umask.
        shutil.copymode(draft / HEADER, draft / "model.safetensors")


def read_header(folder: str | PathLike[str]) -> Header:
    path = Path(folder).expanduser().resolve()
    if missing := [name for name in FILES if not (path / name).is_file()]:
        raise dpl.DplError(
            f"{folder} is not a reader: it has no {missing[0]}. "
            "`dpl train-reader INPUT --out READER` makes one."
        )
    try:
        record = json.loads((path / HEADER).read_bytes())
        if (version := record["format_version"]) > FORMAT_VERSION:
            raise dpl.DplError(f"its format version is {version}, which needs a newer dpl.")
        task = Task(record["task"]["head"], tuple(map(str, record["task"]["labels"])))
        if task.head not in HEADS:
            raise ValueError(f"there is no head {task.head!r}")
        run = (path / record["run"]).resolve() if record["run"] else None
        recipe = Recipe(**record["recipe"])
        return Header(task, recipe, record["language"], record["summary"], record["reads_evidence"], run)
    except dpl.DplError as error:
        raise dpl.DplError(f"cannot read {Path(folder, HEADER)}: {error}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise dpl.DplError(f"{Path(folder, HEADER)} is damaged ({type(error).__name__}: {error}).") from error
