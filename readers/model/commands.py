"""`dpl train-reader` and `dpl answer`. Nothing here imports torch until a command runs."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

import dpl

from ..arguments import Columns, Inputs, assignments, check_output, read_columns
from . import storage
from .evidence import check_run_folder
from .recipes import HEADS, RECIPES, choose_recipe

Device = Annotated[str | None, Option(metavar="NAME", help="cpu or cuda. By default, a GPU if there is one.")]


def train_reader(
    inputs: Inputs,
    out: Annotated[Path, Option(metavar="READER", help="The folder to write the reader to.")],
    evidence: Annotated[
        Path | None, Option(metavar="RUN", help="Read this run's extracted evidence, not whole documents.")
    ] = None,
    denoise: Annotated[
        str | None, Option(metavar="PRESET", help="Denoise the input first, into the folder of --evidence.")
    ] = None,
    augment: Annotated[
        bool, Option("--augment", help="Add symmetric and transitive questions first.")
    ] = False,
    recipe: Annotated[str, Option(metavar="NAME", help=f"One of: {', '.join(RECIPES)}.")] = "default",
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="A Hugging Face encoder, or a folder.")
    ] = None,
    head: Annotated[
        str | None, Option(metavar="NAME", help=f"One of: {', '.join(HEADS)}. By default, the one that fits.")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="The most passes over the questions.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The same seed gives the same reader.")] = None,
    change: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change a setting of the recipe. Repeatable."),
    ] = None,
    language: Annotated[str, Option(metavar="CODE", help="A spaCy language code.")] = "en",
    column: Columns = None,
    device: Device = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier reader in that folder.")
    ] = False,
) -> None:
    """Train a reader that answers consistently.

    If it is interrupted, the same command goes on from the last checkpoint.
    """
    named = {"encoder": encoder, "head": head, "epochs": epochs, "seed": seed}
    changes = assignments(change, "--set takes NAME=VALUE, as in stride=64")
    settings = {name: _value(text) for name, text in changes.items()}
    settings |= {name: value for name, value in named.items() if value is not None}
    # Mistakes should not wait for torch.
    choose_recipe(recipe, settings)
    storage.check_destination(out, overwrite)
    check_run_folder(evidence, denoise, out)
    corpus = dpl.load(*inputs, language=language, columns=read_columns(column), require_answers=True)

    from .train import train_reader

    stages: dict[str, Any] = {"evidence": evidence, "denoise": denoise, "augment": augment}
    reader = train_reader(
        corpus, out, recipe=recipe, device=device, overwrite=overwrite, **stages, **settings
    )
    summary = reader.summary
    echo(f"Trained the {reader.task.head} head on {summary['trained_on']:,} questions.")
    if summary["links"]:
        echo(f"Symmetric and transitive links among them: {summary['links']:,}.")
    if summary["unusable"]:
        echo(f"Left out, since the reader's sentences lack the answer: {summary['unusable']:,}.")
    if best := max(summary["scores"], key=lambda entry: entry["score"], default=None):
        score = f"{'F1' if reader.task.head == 'span' else 'accuracy'} {best['score']:.1f}"
        echo(f"Kept epoch {best['epoch']}: {score} on {summary['held_out']:,} held-out questions.")
    echo(f"Next: dpl answer {out} INPUT --out answers.jsonl")


def answer(
    folder: Annotated[Path, Argument(metavar="READER", help="A folder that `dpl train-reader` wrote.")],
    inputs: Inputs,
    out: Annotated[Path, Option(metavar="FILE", help="The JSON Lines file to write.")],
    evidence: Annotated[
        Path | None, Option(metavar="RUN", help="Take evidence from this run, not the one of training.")
    ] = None,
    joint: Annotated[
        bool, Option("--joint", help="Decode each question with its opposite, so that the two agree.")
    ] = False,
    column: Columns = None,
    device: Device = None,
) -> None:
    """Answer questions, each with its probability and its evidence."""
    header = storage.read_header(folder)
    target = check_output(out, [folder, header.run, evidence, *inputs])
    corpus = dpl.load(*inputs, language=header.language, columns=read_columns(column))

    from .answering import load_reader

    with storage.draft_of(target) as draft:
        records = load_reader(folder, device=device).answer(corpus, evidence=evidence, joint=joint)
        draft.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), encoding="utf-8")
    echo(f"Wrote {len(records):,} answer{'s' * (len(records) != 1)} to {out}.")
    if joint:
        echo(f"Decoded with an opposite: {sum(record['joint'] for record in records):,}.")


def _value(text: str) -> Any:
    for parse in (int, float, lambda word: {"true": True, "false": False}[word.lower()]):
        try:
            return parse(text)
        except (ValueError, KeyError):
            pass
    return text
