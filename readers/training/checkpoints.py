"""How far a training has come, in one file beside the reader that it will write."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

import dpl


def _notes(path: Path) -> dict[str, Any] | None:
    """None for any file but a whole checkpoint."""
    try:
        with safe_open(path, "pt") as file:
            return dict(json.loads(file.metadata()["dpl_training"]))
    except (SafetensorError, OSError, LookupError, TypeError, ValueError):
        return None


CHECKPOINT = dpl.plugins.Output("a checkpoint", _notes)


@dataclass
class Progress:
    job: str  # A digest of the data and the settings. Another job starts afresh.
    weights: dict[str, Tensor]  # Those that learn.
    optimizer: torch.optim.Optimizer
    steps: int = 0
    scores: list[dict[str, Any]] = field(default_factory=list)  # On the held-out questions, by epoch.
    best: dict[str, Tensor] = field(default_factory=dict)  # The weights with the best of those.

    def save(self, path: Path) -> None:
        moments = self.optimizer.state_dict()["state"]
        parts = {"weights": self.weights, "best": self.best, **moments}
        tensors = {
            f"{part}/{name}": t.detach().contiguous()
            for part, own in parts.items()
            for name, t in own.items()
        }
        notes = json.dumps({"job": self.job, "steps": self.steps, "scores": self.scores})
        with dpl.plugins.new_file(path, CHECKPOINT, overwrite=True) as draft:
            save_file(tensors, draft, {"dpl_training": notes})

    def resume(self, path: Path) -> None:
        if not (notes := _notes(path)) or notes["job"] != self.job:
            return
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(path).items():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = tensor
        self.steps, self.scores, self.best = notes["steps"], notes["scores"], parts.pop("best", {})
        self.adopt(parts.pop("weights"))
        moments = {int(number): own for number, own in parts.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})

    def adopt(self, weights: dict[str, Tensor]) -> None:
        with torch.no_grad():
            for name, tensor in weights.items():
                self.weights[name].copy_(tensor)
