"""The two networks that score candidates: on a frozen encoder, and a fine-tuned cross-encoder."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from dpl.functions.instance import Instance
from dpl.models import Models, device, hub
from dpl.system.progress import track

Candidates = Sequence[Instance]  # One question's, the most promising first.


class Network(Protocol):
    def encode(self, candidates: Candidates) -> Any: ...
    def fit(self, questions: Sequence[Any], targets: Sequence[Tensor], seed: int) -> bool:
        """Train on each candidate's probability of being evidence. Returns whether anything changed."""

    def score(self, questions: Sequence[Any]) -> list[Tensor]:
        """A network may score only the first few candidates of a question."""

    def save(self, folder: Path) -> None: ...
    def load(self, folder: Path) -> Self: ...


class FrozenEncoder:
    """A small network on how a sentence's embedding meets the question's and the answer's."""

    HIDDEN = 16

    def __init__(self, models: Models) -> None:
        self._parameters: dict[str, Tensor] = {}

    def encode(self, candidates: Candidates) -> Tensor:
        question = candidates[0].question
        sentences = np.stack([x.sentence.embedding for x in candidates])
        answer = sum(part.embedding for part in question.stated) / max(len(question.stated), 1)
        inputs = np.hstack([sentences * question.embedding, sentences * answer]) * sentences.shape[1] ** 0.5
        return torch.from_numpy(inputs).float()

    def fit(self, questions: Sequence[Tensor], targets: Sequence[Tensor], seed: int) -> bool:
        inputs, wanted = torch.cat(list(questions)), torch.cat(list(targets))
        # Later rounds start from the last one's network, and only follow the posterior's drift.
        steps, rate = (3, 1e-3) if self._parameters else (20, 1e-2)
        if not self._parameters:
            hidden = torch.randn(inputs.shape[1], self.HIDDEN, generator=torch.Generator().manual_seed(seed))
            self._parameters = {
                "hidden": 0.05 * hidden,
                "output": torch.zeros(self.HIDDEN),
                "offset": wanted.mean().logit(1e-3),
            }
        for parameter in self._parameters.values():
            parameter.requires_grad_()
        optimiser = torch.optim.AdamW(self._parameters.values(), lr=rate, weight_decay=0.1)
        for _ in range(steps):
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(self._forward(inputs), wanted).backward()
            optimiser.step()
        return True

    def score(self, questions: Sequence[Tensor]) -> list[Tensor]:
        inputs = torch.cat(list(questions))
        scores = self._forward(inputs).detach() if self._parameters else torch.zeros(len(inputs))
        return list(scores.split([len(question) for question in questions]))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        save_file(
            {name: value.detach() for name, value in self._parameters.items()}, folder / "network.safetensors"
        )

    def load(self, folder: Path) -> Self:
        self._parameters = load_file(folder / "network.safetensors")
        return self

    def _forward(self, inputs: Tensor) -> Tensor:
        return (
            torch.tanh(inputs @ self._parameters["hidden"]) @ self._parameters["output"]
            + self._parameters["offset"]
        )


class FineTuned:
    """The reranker, with its upper layers trained for one pass. Its folder loads as a `CrossEncoder`."""

    SHORTLIST = 6
    TRAINED_LAYERS = 3
    QUESTIONS_PER_STEP = 2
    RATE = 1e-4

    def __init__(self, models: Models) -> None:
        self._source, self._trained = models.reranker, False
        self._loaded: tuple[Any, Any] | None = None

    def encode(self, candidates: Candidates) -> list[tuple[str, str]]:
        return [(x.query.text, x.sentence.titled) for x in candidates[: self.SHORTLIST]]

    def fit(self, questions: Sequence[list[tuple[str, str]]], targets: Sequence[Tensor], seed: int) -> bool:
        # A second pass costs minutes, and the posterior moves little after the first round.
        if self._trained:
            return False
        model = self._model()[1]
        layers = model.base_model.encoder.layer
        for frozen in (model.base_model.embeddings, *layers[: -self.TRAINED_LAYERS]):
            frozen.requires_grad_(False)
        order = torch.randperm(len(questions), generator=torch.Generator().manual_seed(seed))
        steps = order.split(self.QUESTIONS_PER_STEP)
        optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], lr=self.RATE)
        warm_up = math.ceil(len(steps) / 10)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda n: min((n + 1) / warm_up, 1 - n / len(steps))
        )
        # Dropout stays off: one pass cannot overfit, and the result then depends on the seed alone.
        for step in track(steps, "Fine-tuning", "questions", len):
            for q in step.tolist():
                wanted = targets[q][: len(questions[q])]
                (-wanted @ self._forward(questions[q]).log_softmax(0)).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        self._trained = True
        return True

    @torch.no_grad()
    def score(self, questions: Sequence[list[tuple[str, str]]]) -> list[Tensor]:
        return [self._forward(pairs) for pairs in track(questions, "Classifier", "questions")]

    def save(self, folder: Path) -> None:
        for part in self._model():
            part.save_pretrained(folder)

    def load(self, folder: Path) -> Self:
        self._source, self._trained, self._loaded = str(folder), True, None
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A Ray worker gets the network itself, since it cannot read the run's folder."""
        return vars(self) | {"_loaded": self._model()}

    def _model(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        if self._loaded is None:
            loaders = (AutoTokenizer.from_pretrained, AutoModelForSequenceClassification.from_pretrained)
            tokenizer, model = (
                hub.fresh(partial(loader, trust_remote_code=False), self._source) for loader in loaders
            )
            model.set_attn_implementation(
                "eager"
            )  # On sentences it trains a quarter faster than the fused one.
            self._loaded = tokenizer, model.eval().to(device.current())
        return self._loaded

    def _forward(self, pairs: list[tuple[str, str]]) -> Tensor:
        tokenizer, model = self._model()
        queries, sentences = map(list, zip(*pairs, strict=True))
        tokens = tokenizer(
            queries, sentences, padding=True, truncation=True, max_length=192, return_tensors="pt"
        )
        with device.mixed_precision():
            return model(**tokens.to(model.device)).logits[:, 0].float().cpu()


NETWORKS: dict[str, type[FrozenEncoder] | type[FineTuned]] = {
    "frozen": FrozenEncoder,
    "fine-tuned": FineTuned,
}
