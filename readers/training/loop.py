"""The training loop: AdamW, a learning rate that rises and then falls, and early stopping."""

import hashlib
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch

import dpl

from ..logic.links import SYMMETRIC
from ..model.beliefs import SingleAnswer
from ..model.heads import Head
from .checkpoints import Progress
from .forecast import forecast
from .lessons import Lessons
from .losses import disagreement, total_loss
from .schedule import Batch, Schedule

SECONDS_BETWEEN_CHECKPOINTS = 300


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
        dpl.plugins.note(forecast(head, lessons, schedule, progress.steps, partial(_backward, head, lessons)))
        head.zero_grad()
    saved = time.monotonic()
    with dpl.plugins.progress(left, "Training", "steps") as advance:
        for batch in islice(schedule, progress.steps, progress.steps + left):
            for group in progress.optimizer.param_groups:
                group["lr"] = schedule.learning_rate(progress.steps)
            # A resumed training then draws the dropout that an unbroken one does.
            torch.manual_seed(recipe.seed * 2**31 + progress.steps)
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
            gap = disagreement(first, second, labels, link.reverses)
            loss = loss + head.recipe.agreement_weight * gap / len(own)
    loss.backward()


def _score(progress: Progress, epoch: int, score: float) -> None:
    """Of epochs that score alike, the later is kept: a few questions often cannot tell them apart."""
    if all(score >= earlier["score"] for earlier in progress.scores):
        progress.best = {name: own.detach().to("cpu", copy=True) for name, own in progress.weights.items()}
    progress.scores.append({"epoch": epoch, "score": score})


def _has_stopped(progress: Progress, patience: int) -> bool:
    scores = [entry["score"] for entry in progress.scores]
    return bool(scores) and len(scores) - 1 - scores.index(max(scores)) >= patience
