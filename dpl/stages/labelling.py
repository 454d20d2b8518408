"""The second pass: with everything learned and frozen, label a corpus batch by batch."""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dpl.data import labels
from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Gold, Key
from dpl.data.fitted import Model
from dpl.data.labels import Label
from dpl.functions.batches import Batch, question_keys
from dpl.functions.fingerprint import fingerprint
from dpl.graph import support
from dpl.graph.build import Builder
from dpl.graph.decode import best_sets, to_label
from dpl.graph.inference import Posterior, infer
from dpl.graph.model import Graph
from dpl.learning.classifier import CrossFitted
from dpl.stages.voting import Survey
from dpl.system import cache, disk_lists
from dpl.system.disk_lists import ByKey


@dataclass(frozen=True)
class Labelled:
    labels: ByKey[Key, Label]
    shares: ByKey[Key, np.ndarray]
    candidates: ByKey[Key, list[int]]
    partners: list[tuple[Key, Key]]
    gold: Gold

    def each(self, corpus: Corpus) -> Iterator[Label]:
        """In input order. A question with no answer gets its gold, or else a flag."""
        for document, question in corpus.questions():
            key, sentences = Key(document.id, question.id), len(document.sentences)
            if key in self.labels:
                yield self.labels[key]
            elif self.gold.get(key):
                yield gold_label(key, self.gold[key], sentences)
            else:
                yield Label(*key, (), (0.0,) * sentences, 0.0, "no_answer")

    def in_order(self, corpus: Corpus) -> list[Label]:
        return list(self.each(corpus))


class Labeller:
    def __init__(
        self,
        survey: Survey,
        model: Model,
        classifier: CrossFitted | None,
        known: Graph | None = None,
        any_fold: bool = False,
    ) -> None:
        """`known` is the graph that was learned on, whose values are reused."""
        self.survey, self.model, self._classifier, self._any_fold = survey, model, classifier, any_fold
        lineup = survey.lineup
        self.weights = torch.tensor([model.weights[name] for name in lineup.names])
        self.multipliers = torch.tensor(model.multipliers)
        self._screen = np.array([model.screen[function.name] for function in lineup.functions], np.float32)
        self._builder = Builder(lineup, model.sizes, self._screen, known)

    def __getstate__(self) -> dict[str, Any]:
        """The survey stays here. A worker gets each batch's part of it with the batch."""
        return {name: value for name, value in vars(self).items() if name != "survey"}

    def graph(
        self, batch: Batch, gold: Gold | None = None, features: Mapping[Key, np.ndarray] | None = None
    ) -> Graph:
        features = self.survey.features if features is None else features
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
        found, shares, candidates = (
            labels.label_column(),
            disk_lists.vectors(np.float32),
            disk_lists.records(list),
        )
        partners = []
        for documents, result in self._results(gold):
            keys, (questions, pairs) = question_keys(documents), json.loads(result)
            for label, own_shares, own_candidates in questions:
                found.append(labels.from_row(label))
                shares.append(own_shares)
                candidates.append(own_candidates)
            partners += [(keys[a], keys[b]) for a, b in sorted(pairs)]
        rows = self.survey.raw.rows
        return Labelled(ByKey(rows, found), ByKey(rows, shares), ByKey(rows, candidates), partners, gold)

    def _results(self, gold: Gold) -> Iterator[tuple[Sequence[Document], bytes]]:
        """A user's factor may read outside state, so with one, only a pass that was cut short is reused."""
        lineup = self.survey.lineup
        factors = lineup.factors + lineup.pair_factors
        code = fingerprint(factors)
        # The multipliers were fitted on the classifier's scores, so the model stands for the classifier too.
        task = cache.digest("labels", code, lineup.names, self.model, self._any_fold, sorted(gold.items()))
        attempt = code and cache.digest(task, cache.read(task))
        yield from self.survey.passes.map("Labelling", partial(self._label_batch, gold), attempt, self._given)
        if any(factor.name not in lineup.built_in for factor in factors):
            cache.write([(task, uuid.uuid4().bytes)])

    def _given(self, documents: Sequence[Document]) -> list[np.ndarray]:
        keys = question_keys(documents)
        return [
            np.array([self.unsupported(key) for key in keys]),
            *map(self.survey.features.__getitem__, keys),
        ]

    def _label_batch(self, gold: Gold, batch: Batch, unsupported: np.ndarray, *features: np.ndarray) -> bytes:
        """JSON: each question's label, shares and candidates; and the pairs that are coupled."""
        graph = self.graph(batch, gold, dict(zip(question_keys(batch.documents), features, strict=True)))
        posterior = infer(graph, self.weights, self.multipliers)
        chosen, f1 = best_sets(posterior.sets, graph.subsets, graph.present)
        found, held = [], []
        for q, key in enumerate(graph.keys):
            count = int(graph.present[q].sum())
            candidates = graph.candidates[q, :count].numpy()
            promise = features[q] @ self._screen
            marginals, mask = posterior.marginals[q, :count].numpy(), chosen[q, :count].numpy()
            label = to_label(key, candidates, marginals, mask, float(f1[q]), promise, float(unsupported[q]))
            if key in gold:
                label = gold_label(key, gold[key], len(promise))
            found.append(labels.to_row(label))
            held.append(candidates.tolist())
            chosen[q, :count] = torch.tensor([index in label.evidence for index in candidates])
        shares = _shares(graph, posterior, self.weights, chosen).tolist()
        pairs = [] if graph.couplings is None else graph.couplings.pairs.tolist()
        return json.dumps([list(zip(found, shares, held, strict=True)), pairs]).encode()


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
