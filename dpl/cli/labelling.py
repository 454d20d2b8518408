"""The commands that label questions."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import dpl
from dpl.cli import summary
from dpl.cli.arguments import (
    CollectionPath,
    FunctionFiles,
    JudgeKeyEnv,
    JudgeModel,
    JudgeUrl,
    NewRun,
    PresetName,
    ReplaceRun,
    RunFolder,
    SkipBad,
    read_budgets,
    read_judge,
    read_priors,
)
from dpl.cli.hardware import Device, RayAddress
from dpl.data.labels import identity
from dpl.data.settings import Settings
from dpl.export import earlier
from dpl.formats.gold import paths_in
from dpl.functions import files
from dpl.functions.presets import line_up
from dpl.inspection import outcome
from dpl.inspection.wording import counted, one_line
from dpl.models.device import using
from dpl.plugins import Columns, Inputs, note, read_columns, say
from dpl.run import load_for
from dpl.runs import storage
from dpl.stages.extracting import teaches
from dpl.system.safe_writing import check_file, check_folder, new_file


def denoise(
    inputs: Inputs,
    out: NewRun,
    collection: CollectionPath = None,
    functions: FunctionFiles = None,
    preset: PresetName = Settings.preset,
    evidence_size: Annotated[
        float | None, Option(metavar="N", help="Hold the labels to this mean number of sentences.")
    ] = None,
    gold: Annotated[Path | None, Option(metavar="FILE", help="Gold evidence for a few questions.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same labels.")] = Settings.seed,
    language: Annotated[
        str | None, Option(metavar="CODE", help="A spaCy language code. English by default.")
    ] = None,
    column: Columns = None,
    skip_bad: SkipBad = False,
    drop: Annotated[
        list[str] | None, Option(metavar="NAME", help="Leave out a built-in function or factor. Repeatable.")
    ] = None,
    prior: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Set a function's prior. Repeatable.")
    ] = None,
    budget: Annotated[
        list[str] | None,
        Option(metavar="NAME=N", help="Ask a function about N questions at most. Repeatable."),
    ] = None,
    add: Annotated[
        list[str] | None, Option(metavar="NAME", help="Add an installed function or factor. Repeatable.")
    ] = None,
    rounds: Annotated[
        int, Option(metavar="N", help="The most rounds of EM. With 0, weights stay at their priors.")
    ] = Settings.rounds,
    window: Annotated[
        int, Option(metavar="N", help="How close a question's evidence lies, in sentences.")
    ] = Settings.window,
    max_overlap: Annotated[
        float, Option(metavar="X", help="The share of evidence under which two questions are distinct.")
    ] = Settings.max_overlap,
    spacy_model: Annotated[
        str | None, Option(metavar="NAME", help="A trained spaCy pipeline, for parses and entities.")
    ] = None,
    judge: JudgeModel = None,
    judge_url: JudgeUrl = None,
    judge_key_env: JudgeKeyEnv = None,
    device: Device = None,
    ray: RayAddress = None,
    overwrite: ReplaceRun = False,
) -> None:
    """Find the sentences that support each answer, and write a run."""
    check_folder(out, storage.RUN, overwrite=overwrite, inputs=[*inputs, gold, _table(collection)])
    options: dict[str, Any] = {
        "preset": preset,
        "evidence_size": evidence_size,
        "seed": seed,
        "rounds": rounds,
        "window": window,
        "max_overlap": max_overlap,
        "spacy_model": spacy_model,
    }
    settings = Settings(language=language or Settings.language, **options)
    priors, budgets, columns = read_priors(prior), read_budgets(budget), read_columns(column)
    with files.loaded(functions or []) as own:
        extra = [*own, *dict.fromkeys(add or []), *read_judge(judge, judge_url, judge_key_env)]
        line_up(
            settings, extra, drop or [], priors, budgets
        )  # A misspelt name should not wait for the input.
        corpus = dpl.load(
            *inputs,
            language=language,
            columns=columns,
            require_answers=True,
            skip_bad=skip_bad,
            collection=collection,
        )
        run = dpl.denoise(
            corpus,
            extra=extra,
            drop=drop or [],
            priors=priors,
            budgets=budgets,
            gold=gold,
            device=device,
            ray=ray or False,
            **options,
        )
    if preset == "best" and any(label.evidence for label in run):
        note("Fine-tuning the extractor.")
        _train_extractor(run, device)
    run.function_files = paths_in(functions)
    run.save(out, overwrite=overwrite)
    say(*summary.labels(run), *summary.learning(run), *summary.next_steps(out))


def apply(
    folder: RunFolder,
    inputs: Inputs,
    out: NewRun,
    collection: CollectionPath = None,
    functions: FunctionFiles = None,
    column: Columns = None,
    skip_bad: SkipBad = False,
    judge: JudgeModel = None,
    judge_url: JudgeUrl = None,
    judge_key_env: JudgeKeyEnv = None,
    device: Device = None,
    ray: RayAddress = None,
    overwrite: ReplaceRun = False,
) -> None:
    """Label other answered questions with a run's weights, frozen."""
    check_folder(out, storage.RUN, overwrite=overwrite, inputs=[folder, *inputs, _table(collection)])
    run = dpl.load_run(folder)
    corpus = load_for(
        run, inputs, read_columns(column), require_answers=True, skip_bad=skip_bad, collection=collection
    )
    with files.loaded(functions or []) as own:
        extra = [*own, *read_judge(judge, judge_url, judge_key_env)]
        applied = run.apply(corpus, extra=extra, device=device, ray=ray or False)
    applied.function_files = paths_in(functions)
    applied.save(out, overwrite=overwrite)
    say(
        *summary.labels(applied),
        *map(one_line, outcome.usage(applied)),
        f"The weights are those of {folder}.",
        *summary.next_steps(out),
    )


def extract(
    folder: RunFolder,
    inputs: Inputs,
    out: Annotated[Path, Option(metavar="FILE", help="The JSON Lines file to write.")],
    collection: CollectionPath = None,
    functions: FunctionFiles = None,
    column: Columns = None,
    skip_bad: SkipBad = False,
    no_held_out: Annotated[
        bool, Option("--no-held-out", help="Use the run's extractor even on questions that it was taught.")
    ] = False,
    device: Device = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace earlier results that were edited.")
    ] = False,
) -> None:
    """Find evidence for questions that have no answers.

    The run's extractor is trained on first use, and kept in the run.
    """
    run = dpl.load_run(folder)
    output, protected = (
        earlier.file_output(run.corpus),
        [*storage.inputs_of(run, out), *inputs, _table(collection)],
    )
    check_file(out, output, overwrite=overwrite, inputs=protected)
    corpus = load_for(run, inputs, read_columns(column), skip_bad=skip_bad, collection=collection)
    for line in (*corpus.choices, *summary.searched(corpus, listed_in=None)):
        note(line)
    for problem in corpus.skipped:
        note(f"Skipped {problem}")
    if not functions and not storage.stored_extractor(run):
        note(f"Training the extractor. This happens once: it is kept in {folder}.")
        _train_extractor(run, device)
    if held_out := not no_held_out and _would_repeat(run, corpus):
        note("The run has labels for some of these questions, so extractors that never saw them are trained.")
    with files.loaded(functions or []) as own:
        records = run.extract(corpus, held_out=held_out, extra=own, device=device)
    with new_file(out, output, overwrite=overwrite, inputs=protected) as draft:
        storage.write_lines(draft, records)
    say(f"Wrote the evidence for {counted(len(records), 'question')} to {out}.")


def _table(collection: Path | None) -> Path | None:
    """A collection that an output could replace. Outputs may be kept in a folder of documents."""
    return None if collection and collection.expanduser().is_dir() else collection


def _train_extractor(run: dpl.Run, device: str | None) -> None:
    from dpl.pipeline import extractor_of

    with using(device):
        extractor_of(run)


def _would_repeat(run: dpl.Run, corpus: dpl.Corpus) -> bool:
    """Whether the run's extractor was taught any of these questions, and other documents could stand in."""
    labelled = zip(run.corpus.questions(), run.labels, strict=True)
    taught = {(hash(identity(document)), q.text) for (document, q), label in labelled if teaches(label)}
    is_asked = any((hash(identity(document)), q.text) in taught for document, q in corpus.questions())
    if is_asked and len({text for text, _ in taught}) < 2:
        note(
            "The extractor was trained on these questions, since the run has no other document to learn from."
        )
        return False
    return is_asked
