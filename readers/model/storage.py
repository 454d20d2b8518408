"""A reader's folder: reader.json, beside Hugging Face models in JSON and safetensors."""

import json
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
HEADER, EXTRACTOR = "reader.json", "extractor"
MODEL = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
READER = dpl.plugins.Output(
    "a reader",
    lambda folder: {"format_version", "recipe"} <= json.loads((folder / HEADER).read_bytes()).keys(),
    (
        HEADER,
        *MODEL,
        *(f"{COMPARER}/{name}" for name in MODEL),
        *(f"{EXTRACTOR}/{part}" for part in dpl.plugins.EXTRACTOR.parts),
    ),
)


class Header(NamedTuple):
    recipe: Recipe
    labels: tuple[str, ...]
    language: str
    summary: dict[str, Any]
    reads_evidence: bool
    has_extractor: bool
    run: Path | None = None  # A reader of version 1 has no extractor, and refers to its run.


def write(
    header: Header,
    networks: Mapping[str, "Network"],
    extractor: dpl.Extractor | None,
    folder: str | PathLike[str],
    overwrite: bool,
) -> None:
    record = {"format_version": FORMAT_VERSION, **header._asdict(), "recipe": asdict(header.recipe)}
    del record["run"]
    with dpl.plugins.new_folder(folder, READER, overwrite=overwrite) as draft:
        for name, network in networks.items():
            network.encoder.save_pretrained(draft / name)
            network.tokenizer.save_pretrained(draft / name)
            # Some tokenizers also write a vocabulary in an older format, which tokenizer.json repeats.
            for path in [path for path in (draft / name).iterdir() if path.name not in MODEL]:
                path.unlink()
            # safetensors makes its file private, whatever the umask.
            shutil.copymode(draft / name / "config.json", draft / name / "model.safetensors")
        if extractor:
            extractor.save(draft / EXTRACTOR)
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
            record |= record["task"] | {"recipe": PLAIN | record["recipe"], "has_extractor": False}
        recipe, labels = Recipe(**record["recipe"]), tuple(map(str, record["labels"]))
        if recipe.head is None:
            raise ValueError("it names no head")
        run = (path / record["run"]).resolve() if record.get("run") else None
        rest = [record[name] for name in ("language", "summary", "reads_evidence", "has_extractor")]
        return Header(recipe, labels, *rest)._replace(run=run)
    except dpl.DplError as error:
        raise dpl.DplError(f"cannot read {Path(folder, HEADER)}: {error}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise dpl.DplError(f"{Path(folder, HEADER)} is damaged ({type(error).__name__}: {error}).") from error
