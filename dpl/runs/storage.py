"""A run on disk: JSON, Parquet and safetensors, written whole or not at all. Loading executes nothing."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dpl.data import stored_documents
from dpl.data.collection import Collection, Passages
from dpl.data.corpus import Corpus, Source
from dpl.data.fitted import Model, Round, Summary
from dpl.data.labels import Label, label_column
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.formats.gold import read_gold
from dpl.formats.spool import Spool
from dpl.runs.data import RunData
from dpl.runs.stored_votes import read_votes, write_votes
from dpl.system import distribution
from dpl.system.safe_writing import Output, discard, new_folder, recover

if TYPE_CHECKING:
    from dpl.learning.classifier import Classifier
    from dpl.stages.extracting import ExtractorData

FORMAT_VERSION = 2
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, BufferError, RuntimeError)
_NETWORKS = (
    "words.safetensors",
    "network.safetensors",
    "network-*/*.safetensors",
    "network-*/*config.json",
    "network-*/tokenizer.json",
)


def _is_run(folder: Path) -> bool:
    return json.loads((folder / "run.json").read_bytes()).keys() >= {"format_version", "dpl_version", "model"}


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1000)
    return b"<title>Evidence report" in start and b"default-src " in start


REPORT, REPORT_NAME = Output("a report", _is_report), "report.html"
EXTRACTOR = Output("an extractor", parts=("extractor.json", *_NETWORKS), shares_folder=True)
RUN = Output(
    "a run",
    _is_run,
    (
        *("run.json", "weights.json", "labels.jsonl", "corpus.jsonl", "collection.jsonl", "votes.parquet"),
        *(f"classifier/{part}" for part in _NETWORKS),
        *(f"extractor/{part}" for part in EXTRACTOR.parts),
    ),
)


def inputs_of(run: RunData, destination: str | PathLike[str] | None = None) -> list[str | Path]:
    """What nothing that is made from the run may replace: the run itself, and what it was made from."""
    names = dict.fromkeys(part.partition("/")[0] for part in RUN.parts)
    inputs: list[str | Path] = [*_made_from(run), *(run.folder / name for name in names if run.folder)]
    # A run that does not list its gold files knows them by the questions that they hold.
    if (
        run.gold_files is None
        and run.summary.gold
        and destination
        and Path(destination).expanduser().is_file()
    ):
        with suppress(DplError):
            if read_gold(destination, run.corpus).keys() == set(map(tuple, run.summary.gold)):
                inputs.append(Path(destination))
    return inputs


def _made_from(run: RunData) -> list[str]:
    # Nothing that dpl writes passes for a folder's document, and exports may be kept beside those.
    collection = run.corpus.collection and run.corpus.collection.path
    table = [collection] if collection and not Path(collection).is_dir() else []
    return [*(source.path for source in run.corpus.sources), *(run.gold_files or ()), *table]


def own_folder(run: RunData) -> Path | None:
    """The run's folder, unless that has since been removed or given to another run."""
    with suppress(OSError):
        if run.folder is not None and _stamp(run.folder) == run.stamp:
            return run.folder
    return None


def _stamp(folder: Path) -> str:
    checksums = []
    for name in ("run.json", "labels.jsonl"):
        with (folder / name).open("rb") as file:
            checksums.append(hashlib.file_digest(file, "sha256").hexdigest())
    return "".join(checksums)


def save_run(run: RunData, folder: Path, overwrite: bool) -> None:
    header = {
        "format_version": FORMAT_VERSION,
        "dpl_version": distribution.version(),
        "settings": asdict(run.settings),
        "sources": [asdict(source) for source in run.corpus.sources],
        "columns": dict(run.corpus.columns),
        "skipped": run.corpus.skipped,
        "choices": run.corpus.choices,
        "gold_files": run.gold_files,
        "function_files": run.function_files,
        "summary": asdict(run.summary),
        "model": asdict(run.model),
    }
    if collection := run.corpus.collection:
        counts = {"size": collection.size, "checksum": collection.passages.checksum()}
        header["collection"] = {"path": collection.path, **counts, "unread": collection.unread}
    with new_folder(folder, RUN, overwrite=overwrite, inputs=_made_from(run)) as draft:
        _write_json(draft / "run.json", header)
        _write_json(draft / "weights.json", run.weight_records)
        labelled = zip(run.labels, run.corpus.questions(), strict=True)
        write_lines(draft / "labels.jsonl", (label.to_record(*asked) for label, asked in labelled))
        write_lines(draft / "corpus.jsonl", map(stored_documents.to_record, run.corpus.documents))
        if collection:
            with (draft / "collection.jsonl").open("wb") as lines:
                lines.writelines(collection.passages.lines())
        write_votes(run, draft / "votes.parquet")
        if run.classifier is not None:
            run.classifier.save(draft / "classifier")
        if stored := stored_extractor(run):
            for file in (file for part in EXTRACTOR.parts for file in stored.glob(part)):
                (copy := draft / "extractor" / file.relative_to(stored)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copy(file, copy)
        elif run.extractor is not None:
            _save_extractor(run.extractor, draft / "extractor")
        stamp = _stamp(draft)
    if stamp != run.stamp or run.folder != folder.expanduser().resolve():
        discard(folder / REPORT_NAME, REPORT)  # It shows the run that was replaced.
    run.folder, run.stamp = folder.expanduser().resolve(), stamp


def read_run(folder: str | PathLike[str]) -> RunData:
    path = Path(folder).expanduser()
    recover(path)
    if not (path / "run.json").is_file():
        raise DplError(
            f"{folder} is not a run: it has no run.json. `dpl denoise INPUT --out {folder}` makes one."
        )
    with _reading(path / "labels.jsonl"):
        stamp = _stamp(path)
    with _reading(path / "run.json") as file:
        header = _read_versioned(file)
        settings, model = Settings(**header["settings"]), _model(header)
        summary = Summary(**header["summary"] | {"rounds": [Round(**r) for r in header["summary"]["rounds"]]})
        sources, columns = tuple(Source(**source) for source in header["sources"]), header["columns"]
        skipped, gold_files = tuple(header["skipped"]), header.get("gold_files")
        choices = tuple(header.get("choices", ()))
        gold_files = None if gold_files is None else tuple(map(str, gold_files))
    with _reading(path / "weights.json") as file:
        weights = json.loads(file.read_bytes())
        weights = {name: {**record, "changed": record.get("changed")} for name, record in weights.items()}
        functions = [name for name, record in weights.items() if record["kind"] in ("vote", "score")]
    with _reading(path / "corpus.jsonl") as file:
        spool, asked = Spool(), {}
        for document in map(stored_documents.from_record, _read_lines(file)):
            spool.add(document)
            asked.update({(document.id, q.id): len(document.sentences) for q in document.questions})
    with _reading(path / "labels.jsonl") as file:
        labels, sentences, given = label_column(), {}, set(map(tuple, summary.gold))
        for label in map(Label.from_record, _read_lines(file)):
            labels.append(replace(label, given_as_gold=label.key in given))  # Format 1 does not mark them.
            sentences[label.key] = len(label.probabilities)
        if len(labels) != len(asked) or sentences != asked:
            raise ValueError("its questions are not those of corpus.jsonl")
    with _reading(path / "votes.parquet") as file:
        found = read_votes(file, functions, len(weights), sentences)
    corpus = Corpus(
        spool.finished(), {}, settings.language, sources, tuple(sentences), columns, skipped, choices
    )
    if "collection" in header:
        with _reading(path / "collection.jsonl") as file:
            corpus = replace(corpus, collection=_read_collection(file, header["collection"]))
    run = RunData(corpus, settings, labels, summary, model, weights, **found)
    run.classifier = _read_classifier(model, path / "classifier")
    run.folder, run.stamp, run.gold_files = path.resolve(), stamp, gold_files
    run.function_files = tuple(map(str, header.get("function_files", ())))
    if own_folder(run) is None:
        raise DplError(f"{folder} was replaced while it was being read. Open it again.")
    return run


def _read_collection(file: Path, header: dict[str, Any]) -> Collection:
    passages = Passages()
    with file.open("rb") as lines:
        for line in lines:
            passages.add_line(line)
    if passages.checksum() != header["checksum"]:
        raise ValueError("it is not what the run was saved with")
    return Collection(header["path"], passages, header["size"], tuple(header["unread"]))


def stored_extractor(run: RunData) -> Path | None:
    folder = own_folder(run)
    return folder / "extractor" if folder and (folder / "extractor" / "extractor.json").exists() else None


def read_extractor(run: RunData) -> ExtractorData | None:
    """None also for one of format 1, which today's graph cannot use, and which is trained again."""
    if (folder := stored_extractor(run)) is None:
        return None
    with _reading(folder / "extractor.json") as file:
        if _read_versioned(file)["format_version"] == 1:
            return None
    return load_extractor(folder)


def load_extractor(folder: Path) -> ExtractorData:
    from dpl.stages.extracting import ExtractorData

    with _reading(folder / "extractor.json") as file:
        if (header := _read_versioned(file))["format_version"] == 1:
            raise DplError(
                f"{folder} is an extractor of format 1. Open its run, and use `run.save_extractor`."
            )
        settings, model, reranker = Settings(**header["settings"]), _model(header), None
        if header["fine_tuned"]:
            from dpl.learning.fine_tuning import FineTuned

            reranker = FineTuned(str(folder / "network-0"))
    return ExtractorData(settings, model, _read_classifier(model, folder), reranker)


def save_extractor(extractor: ExtractorData, folder: Path, overwrite: bool) -> None:
    with new_folder(folder, EXTRACTOR, overwrite=overwrite) as draft:
        _save_extractor(extractor, draft)


def keep_extractor(run: RunData, extractor: ExtractorData) -> None:
    # A run that is read-only, or no longer in its folder, still extracts. Nothing is lost but time.
    if folder := own_folder(run):
        with suppress(DplError), new_folder(folder / "extractor", EXTRACTOR, overwrite=True) as draft:
            _save_extractor(extractor, draft)
            if own_folder(run) is None:
                raise DplError(f"{folder} was replaced in the meantime.")


def write_lines(path: Path, records: Iterable[Any]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _save_extractor(extractor: ExtractorData, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    parts = {"settings": asdict(extractor.settings), "model": asdict(extractor.model)}
    _write_json(
        folder / "extractor.json",
        {"format_version": FORMAT_VERSION, **parts, "fine_tuned": bool(extractor.reranker)},
    )
    if extractor.classifier is not None:
        extractor.classifier.save(folder)
    if extractor.reranker is not None:
        extractor.reranker.save(folder / "network-0")


def _model(header: dict[str, Any]) -> Model:
    """Of format 1's numbers only the weights still mean something. The rest is refitted when it is needed."""
    return (
        Model(header["model"]["weights"], {}, {})
        if header["format_version"] == 1
        else Model(**header["model"])
    )


def _read_classifier(model: Model, folder: Path) -> Classifier | None:
    if model.classifier is None:
        return None
    from dpl.learning.classifier import WordClassifier
    from dpl.learning.published import Network

    with _reading(folder):
        return Network.load(folder) if model.classifier == "neural" else WordClassifier.load(folder)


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
