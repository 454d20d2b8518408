"""The commands that score labels, or hand them on."""

import json
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dpl
from dpl.cli import summary
from dpl.cli.arguments import RunFolder
from dpl.export import FORMATS
from dpl.inspection.wording import counted
from dpl.plugins import Columns, read_columns, say
from dpl.runs import evaluation
from dpl.system.safe_writing import recover


def evaluate(
    labels: Annotated[Path, Argument(metavar="LABELS", help="A run, or a file of labels.")],
    gold: Annotated[Path, Option(metavar="INPUT", help="Data with gold evidence, or a corrected review.")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")] = False,
    language: Annotated[
        str | None, Option(metavar="CODE", help="For splitting the gold's text. By default, the run's.")
    ] = None,
    column: Columns = None,
) -> None:
    """Score labels against gold evidence and verdicts."""
    labels, columns = labels.expanduser(), read_columns(column)
    folder = labels.parent if labels.name == "labels.jsonl" else labels
    recover(folder)
    if (folder / "run.json").is_file():
        scores = evaluation.evaluate_run(dpl.load_run(folder), gold, columns=columns, language=language)
    else:
        file = labels / "labels.jsonl" if labels.is_dir() else labels
        scores = evaluation.evaluate_file(file, gold, columns=columns, language=language)
    if as_json:
        say(json.dumps(scores))
        return
    say(*summary.scores(scores))


def review(
    folder: RunFolder,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="RUN/review.jsonl by default; .csv for a spreadsheet.")
    ] = None,
    count: Annotated[int, Option(metavar="N", help="How many questions to list.")] = 50,
    function: Annotated[
        str | None, Option(metavar="NAME", help="List those where this function would change the label.")
    ] = None,
    whole: Annotated[bool, Option("--whole", help="List every sentence, however long the document.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier review file.")] = False,
) -> None:
    """List the questions whose correction would teach most."""
    run = dpl.load_run(folder)
    path = out or folder / "review.jsonl"
    if path.expanduser().exists() and not overwrite:  # It may be open in a spreadsheet, with unsaved marks.
        raise dpl.DplError(
            f"{path} already exists, and may hold corrections. Name another file with --out, "
            "or replace it with --overwrite."
        )
    written = run.review(path, count, function=function, whole=whole, overwrite=overwrite)
    say(
        f"Wrote {counted(written, 'question')} to {path}.",
        "Correct the evidence where it is wrong, and mark the question as `checked` where it is right.",
        f"Then denoise again with --gold {shlex.quote(str(path))}",
    )


def export(
    folder: RunFolder,
    out: Annotated[Path, Option(metavar="FILE", help="The file or folder to write.")],
    format: Annotated[
        str | None, Option(metavar="NAME", help=f"One of: {', '.join(FORMATS)}. By default, FILE's suffix.")
    ] = None,
    soft: Annotated[bool, Option("--soft", help="Write probabilities.")] = False,
    min_confidence: Annotated[
        float, Option(metavar="X", help="Keep only labels at least this sure, from 0 to 1.")
    ] = 0.0,
    keep_unsupported: Annotated[
        bool, Option("--keep-unsupported", help="Train on unsupported and contradicted statements too.")
    ] = False,
    unit: Annotated[str, Option(metavar="NAME", help="sentence or passage.")] = "sentence",
    ids: Annotated[
        bool, Option("--ids", help="For pairs, triplets and ranking: add the document's and question's ids.")
    ] = False,
    source: Annotated[
        list[Path] | None, Option(metavar="INPUT", help="For the format source: the input, if it has moved.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier export that is a folder, or was edited.")
    ] = False,
) -> None:
    """Write a run's labels in a form that other tools read."""
    run = dpl.load_run(folder)
    written = run.export(
        out,
        format=format,
        soft=soft,
        min_confidence=min_confidence,
        keep_unsupported=keep_unsupported,
        unit=unit,
        ids=ids,
        source=source or None,
        overwrite=overwrite,
    )
    say(f"Wrote {written:,} of {counted(len(run), 'question')} to {out}.")
