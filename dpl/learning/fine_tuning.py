"""The reranker that the preset `best` fine-tunes for its extractor."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import torch
from torch import Tensor, nn

from dpl.functions.decorators import LabelingFunction
from dpl.functions.instance import Instance
from dpl.models import device, hub
from dpl.system.progress import track

NAME = "fine_tuned_reranker"


class FineTuned:
    """The reranker, with its upper layers trained for one pass. Its folder loads as a `CrossEncoder`."""

    SHORTLIST = 6
    TRAINED_LAYERS = 3
    QUESTIONS_PER_STEP = 2
    RATE = 1e-4

    def __init__(self, source: str) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        loaders = (AutoTokenizer.from_pretrained, AutoModelForSequenceClassification.from_pretrained)
        self._tokenizer, model = (
            hub.fresh(partial(load, trust_remote_code=False), source) for load in loaders
        )
        model.set_attn_implementation("eager")  # On sentences it trains a quarter faster than the fused one.
        self._model = model.eval()

    def as_function(self) -> LabelingFunction:
        @torch.no_grad()
        def score(instances: list[Instance]) -> list[float]:
            """The reranker, fine-tuned on the run's labels."""
            groups = [list(own) for _, own in groupby(instances, lambda x: x.question)]
            return [value for own in groups for value in self._forward(own).tolist()]

        return LabelingFunction(
            function=score,
            name=NAME,
            weight=0.3,
            kind="score",
            batch=True,
            shortlist=self.SHORTLIST,
            cache=False,
        )

    def fit(
        self, questions: Sequence[Sequence[Instance]], targets: Sequence[Sequence[float]], seed: int
    ) -> None:
        """On each candidate's probability of being evidence."""
        model = self._model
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
                (-torch.tensor(targets[q]) @ self._forward(questions[q]).log_softmax(0)).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()

    def save(self, folder: Path) -> None:
        self._tokenizer.save_pretrained(folder)
        self._model.save_pretrained(folder)

    def _forward(self, candidates: Sequence[Instance]) -> Tensor:
        queries, sentences = [x.query.text for x in candidates], [x.sentence.titled for x in candidates]
        tokens = self._tokenizer(
            queries, sentences, padding=True, truncation=True, max_length=192, return_tensors="pt"
        )
        model = self._model.to(device.current())
        with device.mixed_precision():
            return model(**tokens.to(model.device)).logits[:, 0].float().cpu()
