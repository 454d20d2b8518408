"""A run on disk: JSON, Parquet and safetensors, written whole or not at all. Loading executes nothing."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dpl.atomic import new_folder
from dpl.corpus import Corpus, Key, Source
from dpl.errors import DplError
from dpl.formats import native
from dpl.labels import Label
from dpl.records import Model, Round, Summary
from dpl.run import Run
from dpl.settings import Settings

if TYPE_CHECKING:
    from dpl.learning.classifier import CrossFitted
    from dpl.learning.extractor import Extractor

FORMAT_VERSION = 1


def check_destination(folder: Path, overwrite: bool) -> None:
    """Only a run is ever replaced, and only when asked."""
    if folder.is_file():
        raise DplError(f"{folder} is a file. Name a folder for the run.")
    if folder.is_dir() and any(folder.iterdir()):
        if not (folder / "run.json").is_file():
            raise DplError(f"{folder} holds other files and is not a run. Name a new or empty folder.")
        if not overwrite:
            raise DplError(
                f"{folder} already holds a run. Name another folder, or replace it with --overwrite."
            )


def save_run(run: Run, folder: Path, overwrite: bool) -> None:
    import pyarrow as pa
    import pyarrow.parquet as parquet

    check_destination(folder.expanduser(), overwrite)
    header = {
        "format_version": FORMAT_VERSION,
        "dpl_version": metadata.version("dpl"),
        "settings": asdict(run.settings),
        "sources": [asdict(source) for source in run.corpus.sources],
        "columns": dict(run.corpus.columns),
        "skipped": run.corpus.skipped,
        "summary": asdict(run.summary),
        "model": asdict(run.model),
        "partners": run.partners,
    }
    keys = list(run.raw_votes)
    details = {
        **{name: [key[i] for key in keys] for i, name in enumerate(Key._fields)},
        "candidates": [run.candidates[key] for key in keys],
        "shares": pa.array([run.shares[key] for key in keys], pa.list_(pa.float32())),
        "votes": pa.array([run.raw_votes[key].ravel() for key in keys], pa.list_(pa.float64())),
    }
    with new_folder(folder, overwrite) as draft:
        _write_json(draft / "run.json", header)
        _write_json(draft / "weights.json", run.weight_records)
        labelled = zip(run.labels, run.corpus.questions(), strict=True)
        write_lines(draft / "labels.jsonl", (label.to_record(*asked) for label, asked in labelled))
        write_lines(draft / "corpus.jsonl", map(native.to_record, run.corpus.documents))
        parquet.write_table(pa.table(details), draft / "votes.parquet")
        if run.classifier is not None:
            run.classifier.save(draft / "classifier")
        if run.folder is not None and (run.folder / "extractor").is_dir():
            shutil.copytree(run.folder / "extractor", draft / "extractor")
        elif "extractor" in vars(run):
            _save_extractor(run.extractor, draft / "extractor")
    run.folder = folder.expanduser().resolve()


def load_run(folder: str | PathLike[str]) -> Run:
    """Open a run that `dpl denoise` or `run.save` wrote."""
    import pyarrow.parquet as parquet

    path = Path(folder).expanduser()
    if not (path / "run.json").is_file():
        raise DplError(
            f"{folder} is not a run: it has no run.json. `dpl denoise INPUT --out {folder}` makes one."
        )
    with _reading(path / "run.json") as file:
        header = _read_versioned(file)
        settings, model = Settings(**header["settings"]), Model(**header["model"])
        summary = Summary(**header["summary"] | {"rounds": [Round(**r) for r in header["summary"]["rounds"]]})
        sources, columns = tuple(Source(**source) for source in header["sources"]), header["columns"]
        skipped = tuple(header.get("skipped", ()))
        partners = [(Key(*first), Key(*second)) for first, second in header["partners"]]
    with _reading(path / "weights.json") as file:
        weights = json.loads(file.read_bytes())
        functions = sum(record["kind"] in ("vote", "score") for record in weights.values())
    with _reading(path / "corpus.jsonl") as file:
        documents = tuple(map(native.from_record, _read_lines(file)))
    with _reading(path / "labels.jsonl") as file:
        labels = {label.key: label for label in map(Label.from_record, _read_lines(file))}
        if labels.keys() != {(d.id, q.id) for d in documents for q in d.questions}:
            raise ValueError("its questions are not those of corpus.jsonl")
    with _reading(path / "votes.parquet") as file:
        table = parquet.ParquetFile(file).read()
        keys = list(map(Key, *(table[name].to_pylist() for name in Key._fields)))
        candidates = dict(zip(keys, table["candidates"].to_pylist(), strict=True))
        shares, flat = (dict(zip(keys, table[name].to_numpy(), strict=True)) for name in ("shares", "votes"))
        votes = {key: np.reshape(flat[key], (len(labels[key].probabilities), functions)) for key in keys}
    corpus = Corpus(documents, {}, settings.language, sources, tuple(labels), columns, skipped)
    found = votes, shares, candidates, partners
    return Run(
        corpus, settings, list(labels.values()), summary, model, weights, *found, folder=path.resolve()
    )


def load_classifier(run: Run) -> CrossFitted | None:
    if run.model.classifier is None or run.folder is None:
        return None
    from dpl.learning.classifier import new_classifier
    from dpl.models import Models

    classifier = new_classifier(run.model.classifier, Models(run.settings), run.settings.seed)
    with _reading(run.folder / "classifier") as folder:
        classifier.load(folder)
    return classifier


def load_or_train_extractor(run: Run) -> Extractor:
    """Training costs about as much as denoising did, so it waits until it is needed, and is then kept."""
    from dpl.learning.extractor import Extractor, new_network, train_extractor

    if run.folder is not None and (run.folder / "extractor").is_dir():
        with _reading(run.folder / "extractor" / "extractor.json") as file:
            model = Model(**_read_versioned(file)["model"])
            network = new_network(model.classifier, run.settings) if model.classifier else None
            if network is not None:
                network.load(file.parent)
        return Extractor(run.settings, model, network)
    extractor = train_extractor(run.corpus, run.labels, run.settings)
    if run.folder is not None and run.folder.is_dir():
        # A read-only run still extracts. Training is repeatable, so nothing is lost but time.
        with suppress(DplError), new_folder(run.folder / "extractor") as draft:
            _save_extractor(extractor, draft)
    return extractor


def write_lines(path: Path, records: Iterable[Any]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _save_extractor(extractor: Extractor, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    _write_json(
        folder / "extractor.json", {"format_version": FORMAT_VERSION, "model": asdict(extractor.model)}
    )
    if extractor.network is not None:
        extractor.network.save(folder)


def _write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n", encoding="utf-8")


def _read_lines(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


def _read_versioned(path: Path) -> Any:
    content = json.loads(path.read_bytes())
    if content["format_version"] > FORMAT_VERSION:
        raise DplError(
            f"{path} has format {content['format_version']}, from a newer dpl. Upgrade to open it."
        )
    return content


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    from safetensors import SafetensorError

    try:
        yield path
    except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
        raise DplError(f"{path} is missing or damaged ({type(error).__name__}: {error}).") from error
