"""The command that makes a run again, with all of its options, for the report to add `--gold` to."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from dpl.data.settings import Settings
from dpl.functions.decorators import DEFAULT_PRIOR, VERIFIER_PRIOR
from dpl.functions.presets import presets
from dpl.runs.data import RunData


class Rerun(NamedTuple):
    command: str
    blanks: list[str]  # The words in it that stand for what the run does not record.


def rerun_command(run: RunData) -> Rerun:
    corpus, blanks = run.corpus, []

    def paths(known: Iterable[str | None], blank: str) -> list[str]:
        if not (found := [_short(path) for path in known if path]):
            blanks.append(blank)
        return found or [blank]

    words = ["dpl", "denoise", *paths((source.path for source in corpus.sources), "INPUT")]
    if corpus.collection:
        words += ["--collection", *paths([corpus.collection.path], "COLLECTION")]
    own = [name for name in run.weight_records if name not in run.summary.built_in]
    if run.function_files or not all(_is_installed(run, name) for name in own):
        words += chain(*(("--functions", path) for path in paths(run.function_files, "FUNCTIONS.py")))
    words += chain(*(("--column", f"{field}={name}") for field, name in corpus.columns.items()))
    words += ["--skip-bad"] if corpus.skipped else []
    words += chain(*_settings(run), *_lineup(run), ("--out", _next_folder(run.folder)))
    return Rerun(shlex.join(words), blanks)


def _settings(run: RunData) -> Iterator[tuple[str, str]]:
    defaults = asdict(Settings())
    for name, value in asdict(run.settings).items():
        if value != defaults[name]:
            yield f"--{name.replace('_', '-')}", str(value)


def _lineup(run: RunData) -> Iterator[tuple[str, str]]:
    """How the run's functions differ from its preset's."""
    preset, summary = presets()[run.settings.preset].priors, run.summary
    # A run of format 1 had other presets, so what it lacks was not dropped.
    is_current = bool(run.model.calibration)
    kept = {*run.weight_records, *summary.standing_aside}
    yield from (("--drop", name) for name in preset if is_current and name not in kept)
    yield from (("--add", name) for name in run.weight_records if _is_installed(run, name))
    for name, record in run.weight_records.items():
        if name in summary.built_in:
            usual = preset.get(name) if is_current else None
        else:
            usual = VERIFIER_PRIOR if record["kind"] == "verifier" else DEFAULT_PRIOR
        if usual is not None and record["prior"] != usual:
            yield "--prior", f"{name}={record['prior']}"
        if (budget := summary.signatures.get(name, {}).get("budget", summary.asked.get(name))) is not None:
            yield "--budget", f"{name}={budget}"


def _is_installed(run: RunData, name: str) -> bool:
    return bool(run.summary.signatures.get(name, {}).get("installed"))


def _next_folder(folder: Path | None) -> str:
    """runs/first-2 follows runs/first, and runs/first-3 follows that."""
    folder = folder or Path.cwd() / "run"
    stem, _, number = folder.name.rpartition("-")
    stem, first = (stem, int(number) + 1) if stem and number.isdecimal() else (folder.name, 2)
    return _short(next(new for n in count(first) if not (new := folder.with_name(f"{stem}-{n}")).exists()))


def _short(path: str | Path) -> str:
    path = Path(path)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
