"""From a corpus to a trained reader: check, augment, find the evidence, fit."""

import hashlib
import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import torch

import dpl

from ..augmentation import growing
from ..scoring import consistency
from . import storage
from .answering import Reader
from .evidence import Evidence, check_run_folder, choose_sentences, denoised, opened
from .heads import believe
from .lessons import prepare
from .network import Network, choose_device, load_network
from .partners import Key, only
from .passages import Example
from .recipes import INFERENCE_ENCODER, SPAN_ENCODER, choose_recipe
from .schedule import Schedule
from .tasks import Task, fit_task
from .training import fit

logger = logging.getLogger("dpl.readers")


def train_reader(
    corpus: Any,
    out: str | PathLike[str] | None = None,
    *,
    recipe: str = "default",
    evidence: Evidence = None,
    denoise: str | None = None,
    augment: bool = False,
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
        augment: Add symmetric and transitive questions first.
        device: "cpu" or "cuda". By default, a GPU if there is one.
        overwrite: Replace an earlier reader in `out`.
        settings: Changes to the recipe, such as `encoder` or `epochs`. docs/readers.md lists them.
    """
    chosen, hardware = choose_recipe(recipe, settings), choose_device(device)
    target = None if out is None else storage.check_destination(out, overwrite)
    check_run_folder(evidence, denoise, out)
    originals = corpus if isinstance(corpus, dpl.Corpus) else dpl.load(corpus, require_answers=True)
    task = fit_task(list(originals.questions()), chosen.head)
    encoder = chosen.encoder or (SPAN_ENCODER if task.head == "span" else INFERENCE_ENCODER)
    chosen = replace(chosen, head=task.head, encoder=encoder)
    corpus = growing.augment(originals, keep=chosen.keep, seed=chosen.seed) if augment else originals

    # The Trainer seeds the global generators. The caller's draws from torch go on as they would have.
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(chosen.seed)  # For a new head.
        network = load_network(encoder, task, chosen).to(hardware)
        if denoise and isinstance(evidence, str | PathLike):
            evidence = denoised(originals, denoise, evidence, chosen.seed, hardware.type)
        source = opened(evidence)
        sentences = choose_sentences(
            corpus, source, chosen.min_sentences, held_out=True, device=hardware.type
        )
        lessons = prepare(corpus, task, chosen, sentences)
        schedule = Schedule(lessons.is_original, lessons.ties, chosen)
        if schedule.early_epochs >= chosen.epochs:
            logger.warning("training ends before the consistency losses start. Lower anneal_epochs.")
        judge = (lambda: _score(network, task, lessons.held_out, corpus)) if lessons.held_out else None
        with _checkpoints(target, repr((task, chosen, lessons))) as folder:
            scores = fit(
                network, task, chosen, lessons.training, schedule, judge, folder, resumable=bool(target)
            )
            summary = {
                "trained_on": len(lessons.training),
                "held_out": len(lessons.held_out),
                "unusable": lessons.unusable,
                "links": len(lessons.ties),
                "scores": scores,
            }
            run = source if isinstance(source, dpl.Run) else None
            reader = Reader(network, task, chosen, originals.language, summary, source is not None, run)
            if out is not None:
                reader.save(out, overwrite=overwrite)
    return reader


def _score(network: Network, task: Task, examples: dict[Key, Example], corpus: dpl.Corpus) -> float:
    answers = [beliefs.best().value for beliefs in believe(network, task, list(examples.values()))]
    score = consistency(dict(zip(examples, answers, strict=True)), only(corpus, examples)).score
    return score.value if score else 0.0


@contextmanager
def _checkpoints(target: Path | None, job: str) -> Iterator[Path]:
    """They outlive a failure. Each job has its own, so a change of data or settings starts afresh."""
    if target is None:
        with tempfile.TemporaryDirectory(prefix="dpl-") as temporary:
            yield Path(temporary)
        return
    home = target.with_name(f"{target.name}.checkpoints")
    folder = home / f"job-{hashlib.sha256(job.encode()).hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    yield folder
    for finished in home.glob("job-*"):
        shutil.rmtree(finished)
    with suppress(OSError):
        home.rmdir()
