"""From a corpus to a trained reader: check, augment, find the evidence, fit."""

import logging
from os import PathLike
from pathlib import Path
from typing import Any

import torch

import dpl

from ..augmentation import growing
from ..logic.links import Key, is_original
from ..model.evidence import Evidence, choose_sentences, extractor_of, only, opened
from ..model.heads import Head
from ..model.passages import Example
from ..model.reader import Reader
from ..model.recipes import Recipe, choose_recipe
from ..model.storage import READER
from ..scoring.scores import consistency
from .checkpoints import CHECKPOINT
from .defaults import new_head
from .lessons import prepare
from .loop import fit
from .schedule import Schedule

logger = logging.getLogger("dpl.readers")


def train_reader(
    corpus: Any,
    out: str | PathLike[str] | None = None,
    *,
    recipe: str = "default",
    evidence: Evidence = None,
    denoise: str | None = None,
    augment: bool | None = None,
    device: str | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Reader:
    """Train a reader on answered questions.

    Args:
        corpus: From `dpl.load` or `augment`, or anything that `dpl.load` takes.
        out: A folder to save the reader in. With one, the same call resumes an interrupted training.
        recipe: "default", or the paper's "wiqa", "quarel" or "hotpotqa".
        evidence: A run or its folder, or sentence indices by (document id, question id).
            With none, the reader reads whole documents.
        denoise: A preset. The corpus is denoised first, and the run is kept in the folder `evidence`.
        augment: Add symmetric and transitive questions first. By default, wherever a rule applies,
            unless the corpus has been augmented already.
        device: "cpu" or "cuda". By default, a GPU if there is one.
        overwrite: Replace an earlier reader in `out`.
        settings: Changes to the recipe, such as `encoder` or `epochs`. docs/readers.md lists them.
    """
    chosen = choose_recipe(recipe, settings)
    given = corpus if isinstance(corpus, dpl.Corpus) else dpl.load(corpus)
    checkpoint = _check_destinations(given, chosen, out, overwrite, evidence, denoise)
    # The caller's draws from torch go on as they would have.
    with dpl.plugins.using_device(device), torch.random.fork_rng(devices=[]):
        head = new_head(given, chosen)
        corpus = _augmented(given, chosen, augment)
        source = _denoised(given, denoise, evidence, chosen.seed) if denoise else opened(evidence)
        extractor = extractor_of(source) if isinstance(source, dpl.Run) else None
        torch.manual_seed(chosen.seed)  # For a new head.
        head.load()
        lessons = prepare(corpus, head, choose_sentences(corpus, source, chosen.min_sentences, held_out=True))
        schedule = Schedule(lessons, head.recipe)
        if schedule.early_epochs >= len(schedule.epochs):
            logger.warning("training ends before the consistency losses start. Lower anneal_epochs.")
        judge = (lambda: _score(head, lessons.held_out, corpus)) if lessons.held_out else None
        summary = {
            "trained_on": len(lessons.training),
            "added": len(corpus) - len(given),
            "held_out": len(lessons.held_out),
            "unanswered": lessons.unanswered,
            "unusable": lessons.unusable,
            "links": len(lessons.links),
            "scores": fit(head, lessons, schedule, judge, checkpoint),
        }
    reader = Reader(head, given.language, summary, source is not None, extractor)
    if out and checkpoint:
        reader.save(out, overwrite=overwrite)
        dpl.plugins.discard(checkpoint, CHECKPOINT)
    return reader


def _check_destinations(
    corpus: dpl.Corpus, recipe: Recipe, out: Any, overwrite: bool, evidence: Evidence, denoise: str | None
) -> Path | None:
    """Before any slow work. Returns where to keep the checkpoint."""
    run = Path(evidence).expanduser().resolve() if isinstance(evidence, str | PathLike) else None
    if denoise and not run:
        raise dpl.DplError("denoising needs a folder to keep its run in. Name one with --evidence RUN.")
    if out is None:
        return None
    target = Path(out).expanduser().resolve()
    if run and run.is_relative_to(target):
        raise dpl.DplError(f"the reader and the run need separate folders, not {out} and {evidence}.")
    inputs = [*(source.path for source in corpus.sources), recipe.encoder, recipe.comparison_encoder]
    dpl.plugins.check_folder(out, READER, overwrite=overwrite, inputs=inputs)
    checkpoint = target.with_name(f"{target.name}.checkpoint")
    dpl.plugins.check_file(checkpoint, CHECKPOINT, overwrite=True, inputs=inputs)
    return checkpoint


def _augmented(corpus: dpl.Corpus, recipe: Recipe, augment: bool | None) -> dpl.Corpus:
    if augment is False or (augment is None and not all(is_original(q) for _, q in corpus.questions())):
        return corpus
    try:
        grown = growing.augment(corpus, keep=1 if recipe.keep is None else recipe.keep, seed=recipe.seed)
    except growing.NoRuleError:
        if augment:
            raise
        return corpus
    # By default the corpus at most doubles, and so does the time.
    if recipe.keep is None and (new := len(grown) - len(corpus)) > len(corpus):
        return growing.augment(corpus, keep=len(corpus) / new, seed=recipe.seed)
    return grown


def _denoised(corpus: dpl.Corpus, preset: str, folder: Any, seed: int) -> dpl.Run:
    """A run on this corpus, kept in `folder`. One that an interrupted command left there is used again."""

    def content(corpus: dpl.Corpus) -> set[Any]:
        return {(d.text, q.text, q.answers) for d, q in corpus.questions() if q.answers is not None}

    path = Path(folder).expanduser()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        run = dpl.load_run(path)
        if run.settings.preset != preset or content(run.corpus) != content(corpus):
            raise dpl.DplError(
                f"{folder} holds a run of other questions or another preset. "
                "Name a new folder, or leave out --denoise to use this run."
            )
        return run
    run = dpl.denoise(corpus, preset=preset, seed=seed, device=dpl.plugins.current_device())
    run.save(path)
    return run


def _score(head: Head, examples: dict[Key, Example], corpus: dpl.Corpus) -> float:
    answers = [beliefs.best().value for beliefs in head.believe(list(examples.values()))]
    if not any(answers):  # Which `consistency` would take for a file that was saved wrongly.
        return 0.0
    score = consistency(dict(zip(examples, answers, strict=True)), only(corpus, examples)).score
    return score.value if score else 0.0
