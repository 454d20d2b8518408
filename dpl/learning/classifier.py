"""A network as one more scored feature of the graph, scoring only documents that it did not train on."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dpl.data.documents import Key
from dpl.functions.batches import Batch
from dpl.functions.votes import standardise
from dpl.graph.build import candidate_instances
from dpl.graph.model import Graph
from dpl.learning.networks import NETWORKS, Network
from dpl.models import Models

FOLDS = 4


@dataclass(frozen=True)
class Example:
    """One question as a network reads it."""

    inputs: Any
    order: Tensor  # The candidates' places in the graph, the most promising first.
    fold: int


class CrossFitted:
    """Networks that each score the folds they held out. The classifier has two; the extractor, one."""

    def __init__(self, kind: str, models: Models, held_out: Sequence[Sequence[int]], seed: int) -> None:
        self.networks: list[Network] = [NETWORKS[kind](models) for _ in held_out]
        self.examples: list[Example] = []  # What `refit` trains on, in the graph's order.
        self._held_out, self._seed = held_out, seed
        self._scores = torch.zeros(0)

    def read(
        self, batch: Batch, graph: Graph, features: Mapping[Key, np.ndarray], screen: np.ndarray
    ) -> list[Example]:
        instances = candidate_instances(batch, graph.candidates)
        batch.context.instances = [x for candidates in instances for x in candidates]
        examples = []
        for question, candidates in zip(batch.questions, instances, strict=True):
            promise = features[question.key][[x.sentence.index for x in candidates]] @ screen
            order = np.argsort(-promise, kind="stable")
            # By text, so that a passage given twice under two ids cannot sit on both sides.
            fold = zlib.crc32(question.document.text[:1000].encode(errors="replace")) % FOLDS
            examples.append(
                Example(
                    self.networks[0].encode([candidates[i] for i in order]), torch.from_numpy(order), fold
                )
            )
        return examples

    def refit(self, marginals: Tensor) -> Tensor:
        """Train on the [Q, M] posterior, and return the held-out scores."""
        changed = not len(self._scores)
        for network, held_out in zip(self.networks, self._held_out, strict=True):
            training = [
                (e, wanted)
                for e, wanted in zip(self.examples, marginals, strict=True)
                if e.fold not in held_out
            ]
            if training:
                targets = [wanted[e.order].clamp(0, 1) for e, wanted in training]
                changed |= network.fit([e.inputs for e, _ in training], targets, self._seed)
        if changed:
            self._scores = self.score(self.examples, marginals.shape[1])
        return self._scores

    def score(self, examples: Sequence[Example], width: int, any_fold: bool = False) -> Tensor:
        """[Q, M], standardised within each question; 0 where no network holds the document out."""
        raw = np.full((len(examples), width), np.nan)
        for network, held_out in zip(self.networks, self._held_out, strict=True):
            own = [q for q, example in enumerate(examples) if any_fold or example.fold in held_out]
            for q, scores in zip(
                own, network.score([examples[q].inputs for q in own]) if own else (), strict=True
            ):
                order = examples[q].order.numpy()
                raw[q, order] = float(scores.min())
                raw[q, order[: len(scores)]] = scores.numpy()
        return torch.from_numpy(standardise(raw.T).T).float()

    def save(self, folder: Path) -> None:
        for number, network in enumerate(self.networks):
            network.save(folder / f"network-{number}")

    def load(self, folder: Path) -> None:
        for number, network in enumerate(self.networks):
            network.load(folder / f"network-{number}")


def new_classifier(kind: str, models: Models, seed: int) -> CrossFitted:
    return CrossFitted(kind, models, [(0, 1), (2, 3)], seed)
