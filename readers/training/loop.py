"""The training loop: AdamW, a learning rate that rises and then falls, and early stopping."""

import hashlib
import time
from collections.abc import Callable, Iterable
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import torch

import dpl

from ..logic.links import SYMMETRIC, Key
from ..model.beliefs import SingleAnswer
from ..model.heads import Head
from .checkpoints import Progress
from .lessons import Lessons
from .losses import disagreement, total_loss
from .schedule import Batch, Schedule

SECONDS_BETWEEN_CHECKPOINTS = 300
TRIAL_CHARACTERS = 10_000  # About this much is trained on once, and thrown away, to time the machine.


def fit(
    head: Head,
    lessons: Lessons,
    schedule: Schedule,
    judge: Callable[[], float] | None,
    checkpoint: Path | None,
) -> list[dict[str, Any]]:
    """Train in place, from `checkpoint` if it is this job's. Returns what `judge` gave each epoch."""
    recipe, progress = head.recipe, _begin(head, lessons)
    if checkpoint:
        progress.resume(checkpoint)
    left = 0 if _has_stopped(progress, recipe.patience) else len(schedule) - progress.steps
    if left:
        _announce(head, lessons, schedule, left)
    warm_up, saved = min(recipe.warmup_steps, len(schedule) // 2), time.monotonic()
    with dpl.plugins.progress(left, "Training", "steps") as advance:
        for batch in islice(schedule, progress.steps, progress.steps + left):
            step = progress.steps
            share = (
                (step + 1) / warm_up if step < warm_up else (len(schedule) - step) / (len(schedule) - warm_up)
            )
            for group in progress.optimizer.param_groups:
                group["lr"] = share * recipe.learning_rate
            torch.manual_seed(
                recipe.seed * 2**31 + step
            )  # So a resumed training draws what an unbroken one does.
            _backward(head, lessons, batch)
            torch.nn.utils.clip_grad_norm_(progress.weights.values(), 1.0)
            progress.optimizer.step()
            head.zero_grad()
            progress.steps += 1
            advance(1)
            if batch.ends_epoch and judge:
                _score(progress, batch.ends_epoch, judge())
            if checkpoint and (batch.ends_epoch or time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS):
                progress.save(checkpoint)
                saved = time.monotonic()
            if _has_stopped(progress, recipe.patience):
                break
    progress.adopt(progress.best)
    head.requires_grad_(True).eval()  # As when loaded: products with frozen weights round differently.
    return progress.scores


def _begin(head: Head, lessons: Lessons) -> Progress:
    for network in head.networks().values():
        network.freeze(head.recipe)
    weights: dict[str, Any] = {name: own for name, own in head.named_parameters() if own.requires_grad}
    # Biases and the scales of normalisation do not decay.
    groups = [
        {"params": [own for own in weights.values() if (own.ndim > 1) == decays], "weight_decay": rate}
        for decays, rate in ((True, head.recipe.weight_decay), (False, 0.0))
    ]
    job = hashlib.sha256(ascii((head.labels, head.recipe, lessons)).encode()).hexdigest()
    return Progress(job, weights, torch.optim.AdamW(groups, fused=True))


def _backward(head: Head, lessons: Lessons, batch: Batch) -> None:
    head.train(head.recipe.dropout)
    own = {key: lessons.training[key] for key in batch.keys}
    beliefs = dict(zip(own, head([lesson.example for lesson in own.values()]), strict=True))
    log_p = {key: beliefs[key].log_probability(own[key].answers) for key in own}
    if any(value.isnan() for value in log_p.values()):
        raise dpl.DplError("training diverged. Lower the learning rate.")
    # A span that no window holds whole has nothing to teach.
    if not (reachable := {key: value for key, value in log_p.items() if value.isfinite()}):
        return
    loss = total_loss(reachable, batch.links, head.recipe.weights)
    for link in batch.links:
        first, second, labels = beliefs[link.keys[0]], beliefs[link.keys[-1]], own[link.keys[0]].poles
        if link.relation == SYMMETRIC and labels and isinstance(first, SingleAnswer):
            loss += (
                head.recipe.agreement_weight * disagreement(first, second, labels, link.reverses) / len(own)
            )
    loss.backward()


def _score(progress: Progress, epoch: int, score: float) -> None:
    """Of epochs that score alike, the later is kept: a few questions often cannot tell them apart."""
    if all(score >= earlier["score"] for earlier in progress.scores):
        progress.best = {name: own.detach().to("cpu", copy=True) for name, own in progress.weights.items()}
    progress.scores.append({"epoch": epoch, "score": score})


def _has_stopped(progress: Progress, patience: int) -> bool:
    scores = [entry["score"] for entry in progress.scores]
    return bool(scores) and len(scores) - 1 - scores.index(max(scores)) >= patience


def _announce(head: Head, lessons: Lessons, schedule: Schedule, steps_left: int) -> None:
    def sizes(keys: Iterable[Key]) -> list[int]:
        examples = (lessons.held_out.get(key) or lessons.training[key].example for key in keys)
        return [head.size(example) for example in examples]

    keys = [key for batch in islice(schedule, 2) for key in batch.keys]
    trial = keys[: 1 + sum(total < TRIAL_CHARACTERS for total in accumulate(sizes(keys)))]
    started = time.monotonic()
    _backward(head, lessons, Batch(trial, [], None))
    head.zero_grad()
    pace = (time.monotonic() - started) / sum(sizes(trial))
    # Reading a question takes about half as long as training on it.
    work = sum(sum(sizes(members)) + sum(sizes(lessons.held_out)) / 2 for members in schedule.epochs)
    minutes = pace * work * steps_left / len(schedule) / 60
    taken = (
        f"{minutes / 60:.0f} hours"
        if minutes > 150
        else f"{minutes:.0f} minutes"
        if minutes > 1.5
        else "a minute"
    )
    verb = "Training" if steps_left == len(schedule) else "Going on from the checkpoint. The rest"
    sooner = (
        ", or less if it stops early"
        if lessons.held_out and len(schedule.epochs) > head.recipe.patience + 1
        else ""
    )
    quicker = " `--encoder small` is quicker." if minutes > 30 and "base" in head.recipe.encoder else ""
    dpl.plugins.note(f"{verb} will take about {taken} on this machine{sooner}.{quicker}")
