"""The second pass: with everything learned and frozen, label a corpus batch by batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from dpl.batches import Batch
from dpl.corpus import Corpus, Gold, Key
from dpl.graph import support
from dpl.graph.build import Builder
from dpl.graph.decode import best_sets, to_label
from dpl.graph.inference import Posterior, infer
from dpl.graph.model import Graph
from dpl.labels import Label
from dpl.learning.classifier import CrossFitted
from dpl.records import Model
from dpl.survey import Survey


@dataclass
class Labelled:
    labels: dict[Key, Label] = field(default_factory=dict)
    shares: dict[Key, np.ndarray] = field(default_factory=dict)
    candidates: dict[Key, list[int]] = field(default_factory=dict)
    partners: list[tuple[Key, Key]] = field(default_factory=list)

    def in_order(self, corpus: Corpus) -> list[Label]:
        """Questions that were never asked about, having no answer, get an empty set and a flag."""
        return [
            self.labels.get(Key(d.id, q.id))
            or Label(d.id, q.id, (), (0.0,) * len(d.sentences), 0.0, "no_answer")
            for d, q in corpus.questions()
        ]


class Labeller:
    def __init__(
        self,
        survey: Survey,
        model: Model,
        classifier: CrossFitted | None,
        known: Graph | None = None,
        any_fold: bool = False,
    ) -> None:
        """`known` is the graph that was learned on: its values are reused where the candidates are the same."""
        self.survey, self.model, self._classifier, self._any_fold = survey, model, classifier, any_fold
        lineup = survey.lineup
        self.weights = torch.tensor([model.weights[name] for name in lineup.names])
        self.multipliers = torch.tensor(model.multipliers)
        self._screen = np.array([model.screen[function.name] for function in lineup.functions], np.float32)
        self._builder = Builder(lineup, model.sizes, self._screen, known)

    def graph(self, batch: Batch, gold: Gold | None = None) -> Graph:
        features = self.survey.features
        graph, fresh = self._builder.build(batch, features, gold)
        if self._classifier is not None and fresh:
            examples = self._classifier.read(batch, graph, features, self._screen)
            scores = self._classifier.score(
                [examples[q] for q in fresh], graph.unary.shape[1], self._any_fold
            )
            graph.unary[fresh, :, -1] = scores
        self._builder.couple(batch, graph, self.weights)
        return graph

    def unsupported(self, key: Key) -> float:
        return support.unsupported(self.survey.support_measures(key), self.model.usual, self.model.support)

    def label(self, gold: Gold) -> Labelled:
        result = Labelled()
        for batch in self.survey.batches("Labelling"):
            graph = self.graph(batch, gold)
            posterior = infer(graph, self.weights, self.multipliers)
            chosen, f1 = best_sets(posterior.sets, graph.subsets, graph.present)
            for q, key in enumerate(graph.keys):
                count = int(graph.present[q].sum())
                candidates = graph.candidates[q, :count].numpy()
                promise = self.survey.features[key] @ self._screen
                marginals, mask = posterior.marginals[q, :count].numpy(), chosen[q, :count].numpy()
                label = to_label(
                    key, candidates, marginals, mask, float(f1[q]), promise, self.unsupported(key)
                )
                result.labels[key] = label = (
                    gold_label(key, gold[key], len(promise)) if key in gold else label
                )
                result.candidates[key] = candidates.tolist()
                chosen[q, :count] = torch.tensor([index in label.evidence for index in candidates])
            result.shares.update(
                zip(graph.keys, _shares(graph, posterior, self.weights, chosen).numpy(), strict=True)
            )
            if graph.couplings is not None:
                result.partners += [(graph.keys[a], graph.keys[b]) for a, b in graph.couplings.pairs.tolist()]
        return result


def gold_label(key: Key, evidence: Sequence[int], sentences: int) -> Label:
    probabilities = tuple(float(index in evidence) for index in range(sentences))
    return Label(*key, tuple(sorted(evidence)), probabilities, 1.0, None if evidence else "unsupported")


def _shares(graph: Graph, posterior: Posterior, weights: Tensor, chosen: Tensor) -> Tensor:
    """[Q, weights]: how much each raises the chosen set's log-score above the average set of that size."""
    members = graph.subsets.members
    rivals = (graph.subsets.sizes == chosen.sum(1, keepdim=True)) & graph.possible
    own = rivals & (chosen.float() @ members.T == graph.subsets.sizes)
    contrast = own.float() - rivals / rivals.sum(1, keepdim=True).clamp(min=1)  # [Q, S]
    on_sets = torch.einsum("fqs,qs->qf", torch.cat([graph.factors, posterior.messages]), contrast)
    return torch.cat([torch.einsum("qm,qmk->qk", contrast @ members, graph.unary), on_sets], 1) * weights
