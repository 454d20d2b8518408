"""The Hugging Face Trainer, fed from a schedule, with early stopping that waits for the losses."""

import json
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_model
from torch.utils.data import DataLoader
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

import dpl

from .heads import read
from .losses import total_loss
from .network import Network
from .passages import Example
from .progress import progress_bar
from .recipes import Recipe
from .schedule import Schedule
from .storage import saving
from .tasks import Task

SECONDS_BETWEEN_CHECKPOINTS = 300
NEVER = sys.maxsize


def fit(
    network: Network,
    task: Task,
    recipe: Recipe,
    lessons: Sequence[tuple[Example, Sequence[str]]],
    schedule: Schedule,
    held_out_score: Callable[[], float] | None,
    folder: Path,
    resumable: bool,
) -> list[dict[str, Any]]:
    """Train in place, from the last checkpoint in `folder` if any. Returns each scored epoch's score."""

    class ReaderTrainer(Trainer):
        def get_train_dataloader(self) -> DataLoader:
            steps: Any = [{"step": step} for step in range(len(schedule))]
            # Its own generator leaves dropout's alone, so a resumed run draws what an unbroken one does.
            return DataLoader(steps, generator=torch.Generator())

        def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> torch.Tensor:
            batch = schedule[int(inputs["step"])]
            examples, answers = zip(*(lessons[index] for index in batch.examples), strict=True)
            network.train(recipe.dropout)
            beliefs = read(network, task, examples)
            log_p = torch.stack([b.log_probability(a) for b, a in zip(beliefs, answers, strict=True)])
            if log_p.isnan().any():
                raise dpl.DplError("training diverged. Lower the learning rate.")
            # A span that no window holds whole has nothing to teach.
            reachable = log_p.isfinite()
            ties = [tie for tie in batch.ties if reachable[list(tie.members)].all()]
            loss = total_loss(log_p.where(reachable, 0), ties, recipe.weights)
            return loss.to(self.args.device).requires_grad_()

        def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
            metrics = {"eval_score": held_out_score()} if held_out_score else {}
            self.log(dict(metrics))
            self.control.should_evaluate = False
            scores = [entry["eval_score"] for entry in self.state.log_history if "eval_score" in entry]
            if len(scores) - 1 - scores.index(max(scores)) >= recipe.patience:
                self.control.should_training_stop = True
            return metrics

        def _save_checkpoint(self, *arguments: Any, **options: Any) -> None:
            with saving(folder):
                super()._save_checkpoint(*arguments, **options)

    network.encoder.get_input_embeddings().requires_grad_(not recipe.freeze_embeddings)
    on_cpu = network.encoder.device.type == "cpu"
    arguments = TrainingArguments(
        str(folder),
        max_steps=len(schedule),
        learning_rate=recipe.learning_rate,
        weight_decay=recipe.weight_decay,
        warmup_steps=min(recipe.warmup_steps, len(schedule) // 2),
        seed=recipe.seed,
        use_cpu=on_cpu,
        # `_Milestones` decides when to score and to save.
        save_steps=NEVER,
        save_total_limit=2,
        save_only_model=not resumable,
        logging_strategy="no",
        metric_for_best_model="score" if held_out_score else None,
        greater_is_better=True,
        disable_tqdm=True,
        report_to="none",
    )
    milestones = _Milestones(schedule, held_out_score is not None, resumable)
    trainer = ReaderTrainer(network, arguments, callbacks=[milestones])
    trainer.remove_callback(PrinterCallback)
    attention = network.encoder.config._attn_implementation
    # On a CPU, the fused attention's backward pass is the slower one.
    network.encoder.set_attn_implementation("eager" if on_cpu else attention)
    trainer.train(_last_checkpoint(folder))
    network.encoder.set_attn_implementation(attention)
    if trainer.state.best_global_step:
        best = folder / f"checkpoint-{trainer.state.best_global_step}" / "model.safetensors"
        load_model(network, best)
    network.zero_grad()
    network.eval()
    return [
        {"epoch": schedule.epoch_ends.index(int(entry["step"])) + 1, "score": entry["eval_score"]}
        for entry in trainer.state.log_history
        if "eval_score" in entry
    ]


class _Milestones(TrainerCallback):
    """Scores each epoch once the losses are on, saves now and then, and shows progress."""

    def __init__(self, schedule: Schedule, scored: bool, resumable: bool) -> None:
        self._epoch_ends, self._resumable = schedule.epoch_ends, resumable
        self._scored = schedule.epoch_ends[schedule.early_epochs :] if scored else []

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._saved = time.monotonic()
        self._bar = progress_bar("Training", state.max_steps, "steps", done=state.global_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.update()
        control.should_evaluate = state.global_step in self._scored
        overdue = time.monotonic() - self._saved > SECONDS_BETWEEN_CHECKPOINTS
        to_resume = self._resumable and (overdue or state.global_step in self._epoch_ends)
        control.should_save = to_resume or control.should_evaluate  # A scored epoch may be the one to keep.

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._saved = time.monotonic()

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.close()


def _last_checkpoint(folder: Path) -> str | None:
    """The Trainer writes its state last, so a checkpoint without it was cut short."""
    for checkpoint in sorted(folder.glob("checkpoint-*"), key=lambda p: -int(p.name.partition("-")[2])):
        try:
            json.loads((checkpoint / "trainer_state.json").read_bytes())
        except (OSError, ValueError):
            shutil.rmtree(checkpoint)
        else:
            return str(checkpoint)
    return None
