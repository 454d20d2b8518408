"""Run a Hugging Face network over many inputs, in batches of similar length."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dpl.errors import DplError
from dpl.models import device, hub

MAX_TOKENS = 512
TOKENS_PER_BATCH = 1024
STRIDE = 64


class Network:
    """A tokenizer, and a model with the head that a subclass names."""

    head: str

    def __init__(self, name: str, **options: Any) -> None:
        import transformers

        model, loading = getattr(transformers, f"AutoModelFor{self.head}").from_pretrained(
            name, output_loading_info=True, **options
        )
        # transformers would give such a model a head of random weights, and only log it.
        if loading["missing_keys"]:
            raise DplError(f"the model {name} was not trained for {self.head}. Name one that was.")
        self.model = (
            model.float().eval()
        )  # Some are stored in float16, at which a CPU is several times slower.
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        self.max_tokens = min(self.tokenizer.model_max_length, MAX_TOKENS)

    @classmethod
    def named(cls, name: str) -> Any:
        return hub.shared(cls, name)

    def windows(self, *texts: Sequence[str], truncation: str = "longest_first") -> Any:
        """Encode texts, or pairs of them. Long ones become several overlapping rows."""
        return self.tokenizer(
            *map(list, texts),
            truncation=truncation,
            max_length=self.max_tokens,
            stride=STRIDE,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )

    def run(self, encoded: Any, *outputs: str) -> list[np.ndarray]:
        """For each encoded row, in order, the named outputs stacked on a first axis. Padding comes last."""
        import torch

        fields = [field for field in self.tokenizer.model_input_names if field in encoded]
        lengths = [len(ids) for ids in encoded["input_ids"]]
        waiting = sorted(range(len(lengths)), key=lambda row: -lengths[row])
        results: dict[int, np.ndarray] = {}
        self.model.to(device.current())
        while len(results) < len(waiting):
            size = max(1, TOKENS_PER_BATCH // max(1, lengths[waiting[len(results)]]))
            rows = waiting[len(results) : len(results) + size]
            batch = {field: [encoded[field][row] for row in rows] for field in fields}
            padded = self.tokenizer.pad(batch, padding_side="right", return_tensors="pt")
            with torch.inference_mode(), device.mixed_precision():
                output = self.model(**padded.to(self.model.device))
            stacked = torch.stack([output[name] for name in outputs], 1).float().cpu().numpy()
            results.update(zip(rows, stacked, strict=True))
        return [results[row] for row in range(len(lengths))]
