"""A run on disk: JSON, Parquet and safetensors, written whole or not at all. Loading executes nothing."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dpl.data import stored_documents
from dpl.data.corpus import Corpus, Source
from dpl.data.fitted import Model, Round, Summary
from dpl.data.labels import Label, label_column
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.formats.spool import Spool
from dpl.runs.data import RunData
from dpl.runs.stored_votes import read_votes, write_votes
from dpl.system import distribution
from dpl.system.safe_writing import new_folder, recover

if TYPE_CHECKING:
    from dpl.learning.classifier import CrossFitted
    from dpl.stages.extracting import Extractor

FORMAT_VERSION = 1
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, BufferError, RuntimeError)


def check_destination(folder: Path, overwrite: bool) -> None:
    """Only a run is ever replaced, and only when asked."""
    recover(folder)
    if folder.is_file():
        raise DplError(f"{folder} is a file. Name a folder for the run.")
    if folder.is_dir() and any(folder.iterdir()):
        if not (folder / "run.json").is_file():
            raise DplError(f"{folder} holds other files and is not a run. Name a new or empty folder.")
        if not overwrite:
            raise DplError(
                f"{folder} already holds a run. Name another folder, or replace it with --overwrite."
            )


def save_run(run: RunData, folder: Path, overwrite: bool) -> None:
    check_destination(folder.expanduser(), overwrite)
    header = {
        "format_version": FORMAT_VERSION,
        "dpl_version": distribution.version(),
        "settings": asdict(run.settings),
        "sources": [asdict(source) for source in run.corpus.sources],
        "columns": dict(run.corpus.columns),
        "skipped": run.corpus.skipped,
        "summary": asdict(run.summary),
        "model": asdict(run.model),
    }
    with new_folder(folder, overwrite) as draft:
        _write_json(draft / "run.json", header)
        _write_json(draft / "weights.json", run.weight_records)
        labelled = zip(run.labels, run.corpus.questions(), strict=True)
        write_lines(draft / "labels.jsonl", (label.to_record(*asked) for label, asked in labelled))
        write_lines(draft / "corpus.jsonl", map(stored_documents.to_record, run.corpus.documents))
        write_votes(run, draft / "votes.parquet")
        if (classifier := classifier_of(run)) is not None:
            classifier.save(draft / "classifier")
        if run.folder is not None and (run.folder / "extractor").is_dir():
            shutil.copytree(run.folder / "extractor", draft / "extractor")
        elif run.extractor is not None:
            _save_extractor(run.extractor, draft / "extractor")
    run.folder = folder.expanduser().resolve()


def read_run(folder: str | PathLike[str]) -> RunData:
    path = Path(folder).expanduser()
    recover(path)
    if not (path / "run.json").is_file():
        raise DplError(
            f"{folder} is not a run: it has no run.json. `dpl denoise INPUT --out {folder}` makes one."
        )
    with _reading(path / "run.json") as file:
        header = _read_versioned(file)
        settings, model = Settings(**header["settings"]), Model(**header["model"])
        summary = Summary(**header["summary"] | {"rounds": [Round(**r) for r in header["summary"]["rounds"]]})
        sources, columns = tuple(Source(**source) for source in header["sources"]), header["columns"]
        skipped = tuple(header["skipped"])
    with _reading(path / "weights.json") as file:
        weights = json.loads(file.read_bytes())
        functions = [name for name, record in weights.items() if record["kind"] in ("vote", "score")]
    with _reading(path / "corpus.jsonl") as file:
        spool, asked = Spool(), {}
        for document in map(stored_documents.from_record, _read_lines(file)):
            spool.add(document)
            asked.update({(document.id, q.id): len(document.sentences) for q in document.questions})
    with _reading(path / "labels.jsonl") as file:
        labels, sentences = label_column(), {}
        for label in map(Label.from_record, _read_lines(file)):
            labels.append(label)
            sentences[label.key] = len(label.probabilities)
        if len(labels) != len(asked) or sentences != asked:
            raise ValueError("its questions are not those of corpus.jsonl")
    with _reading(path / "votes.parquet") as file:
        found = read_votes(file, functions, sentences)
    corpus = Corpus(spool.finished(), {}, settings.language, sources, tuple(sentences), columns, skipped)
    return RunData(corpus, settings, labels, summary, model, weights, *found, folder=path.resolve())


def classifier_of(run: RunData) -> CrossFitted | None:
    if run.classifier is not None or run.model.classifier is None or run.folder is None:
        return run.classifier
    from dpl.learning.classifier import new_classifier
    from dpl.models import Models

    classifier = new_classifier(run.model.classifier, Models(run.settings), run.settings.seed)
    with _reading(run.folder / "classifier") as folder:
        classifier.load(folder)
    run.classifier = classifier
    return classifier


def read_extractor(run: RunData) -> Extractor | None:
    from dpl.stages.extracting import Extractor, new_network

    if run.folder is not None and (run.folder / "extractor").is_dir():
        with _reading(run.folder / "extractor" / "extractor.json") as file:
            model = Model(**_read_versioned(file)["model"])
            network = new_network(model.classifier, run.settings) if model.classifier else None
            if network is not None:
                network.load(file.parent)
        return Extractor(run.settings, model, network)
    return None


def keep_extractor(run: RunData, extractor: Extractor) -> None:
    if run.folder is not None and run.folder.is_dir():
        # A read-only run still extracts. Training is repeatable, so nothing is lost but time.
        with suppress(DplError), new_folder(run.folder / "extractor") as draft:
            _save_extractor(extractor, draft)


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
    except (*_DAMAGE, SafetensorError) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise DplError(f"{path} is missing or damaged ({cause:.200}).") from error
