"""A reader's folder: reader.json, beside Hugging Face models in JSON and safetensors."""

import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import dpl

from .recipes import COMPARER, PLAIN, Recipe

if TYPE_CHECKING:
    from .network import Network

FORMAT_VERSION = 2
HEADER = "reader.json"
MODEL = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
READER = dpl.plugins.Output(
    "a reader",
    lambda folder: {"format_version", "recipe"} <= json.loads((folder / HEADER).read_bytes()).keys(),
    (HEADER, *MODEL, *(f"{COMPARER}/{name}" for name in MODEL)),
)


class Header(NamedTuple):
    recipe: Recipe
    labels: tuple[str, ...]
    language: str
    summary: dict[str, Any]
    reads_evidence: bool
    run: Path | None


def write(
    header: Header, networks: Mapping[str, "Network"], folder: str | PathLike[str], overwrite: bool
) -> None:
    target = Path(folder).expanduser().resolve()
    record = {
        "format_version": FORMAT_VERSION,
        **header._asdict(),
        "recipe": asdict(header.recipe),
        "run": header.run and Path(os.path.relpath(header.run.resolve(), target)).as_posix(),
    }
    with dpl.plugins.new_folder(folder, READER, overwrite=overwrite) as draft:
        for name, network in networks.items():
            network.encoder.save_pretrained(draft / name)
            network.tokenizer.save_pretrained(draft / name)
            # Some tokenizers also write a vocabulary in an older format, which tokenizer.json repeats.
            for path in [path for path in (draft / name).iterdir() if path.name not in MODEL]:
                path.unlink()
            # safetensors makes its file private, whatever the umask.
            shutil.copymode(draft / name / "config.json", draft / name / "model.safetensors")
        (draft / HEADER).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def read_header(folder: str | PathLike[str]) -> Header:
    path = Path(folder).expanduser().resolve()
    dpl.plugins.recover(path)
    if missing := [name for name in (HEADER, *MODEL) if not (path / name).is_file()]:
        raise dpl.DplError(
            f"{folder} is not a reader: it has no {missing[0]}. "
            "`dpl train-reader INPUT --out READER` makes one."
        )
    try:
        record = json.loads((path / HEADER).read_bytes())
        if (version := record["format_version"]) > FORMAT_VERSION:
            raise dpl.DplError(f"its format version is {version}, which needs a newer dpl.")
        if version == 1:
            record |= {"labels": record["task"]["labels"], "recipe": PLAIN | record["recipe"]}
        recipe, labels = Recipe(**record["recipe"]), tuple(map(str, record["labels"]))
        if recipe.head is None:
            raise ValueError("it names no head")
        run = (path / record["run"]).resolve() if record.get("run") else None
        return Header(recipe, labels, record["language"], record["summary"], record["reads_evidence"], run)
    except dpl.DplError as error:
        raise dpl.DplError(f"cannot read {Path(folder, HEADER)}: {error}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise dpl.DplError(f"{Path(folder, HEADER)} is damaged ({type(error).__name__}: {error}).") from error
