"""The first pass over a corpus: every question's votes and word profile, from which graphs are built."""

import gc
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from dpl.data.documents import Document, Gold, Key
from dpl.data.settings import Settings
from dpl.functions.batches import Batch, batches, count_questions, pieces, question_keys
from dpl.functions.presets import Lineup
from dpl.functions.votes import Voter
from dpl.graph import support
from dpl.graph.build import Builder, concatenate
from dpl.graph.model import Graph
from dpl.graph.profile import Profile, profile
from dpl.learning.classifier import CrossFitted
from dpl.models import Models
from dpl.stages.cluster import Cluster
from dpl.stages.resuming import Passes, seldom_collecting
from dpl.system import disk_lists
from dpl.system.disk_lists import ByKey
from dpl.system.progress import track

LEARNING_QUESTIONS = 1200


@dataclass(frozen=True)
class Survey:
    documents: Sequence[Document]
    settings: Settings
    lineup: Lineup
    models: Models
    passes: Passes
    raw: ByKey[Key, np.ndarray]  # [sentences, functions]
    features: ByKey[Key, np.ndarray]  # The same, standardised.
    profiles: ByKey[Key, Profile]
    measures: ByKey[Key, dict[str, float]]  # What support is judged from.

    def batches(self, description: str, documents: Sequence[Document] | None = None) -> Iterator[Batch]:
        groups = self.passes.batches if documents is None else batches(documents)
        return map(self.passes.batch, track(groups, description, "questions", count_questions))

    @seldom_collecting()
    def graph(
        self,
        builder: Builder,
        documents: Sequence[Document] | None = None,
        gold: Gold | None = None,
        classifier: CrossFitted | None = None,
    ) -> Graph:
        """One graph to learn on. The classifier, if any, is given its questions as examples."""
        priors = torch.tensor([self.lineup.priors[name] for name in self.lineup.names])
        graphs = []
        for batch in self.batches("Factors", documents):
            graph, _ = builder.build(batch, self.features, gold)
            if classifier is not None:
                classifier.examples += classifier.read(batch, graph, self.features, builder.screen)
            builder.couple(batch, graph, priors)
            graphs.append(graph)
            del batch
            gc.collect(1)
        return concatenate(graphs)

    def by_function(self, values: np.ndarray) -> dict[str, float]:
        return dict(zip((function.name for function in self.lineup.functions), values.tolist(), strict=True))

    def support_measures(self, key: Key) -> dict[str, float]:
        return self.measures[key]


def survey(
    documents: Sequence[Document],
    settings: Settings,
    lineup: Lineup,
    screen: Mapping[str, float] | None = None,
    cluster: Cluster | None = None,
) -> Survey:
    """`screen` picks the sentences that slow functions see; by default, the lineup's does."""
    ranking = (
        lineup.screen()
        if screen is None
        else np.array([screen[f.name] for f in lineup.functions], np.float32)
    )
    models, voter, width = Models(settings), Voter(lineup.functions, ranking), len(lineup.functions)
    documents = pieces(documents)
    passes = Passes(batches(documents), settings, models, cluster)
    built_in = [f.name if f.name in lineup.built_in else "" for f in lineup.functions]
    rows: dict[Key, int] = {}
    raw, features = disk_lists.matrices(np.float64, width), disk_lists.matrices(np.float32, width)
    profiles, measures = disk_lists.records(Profile._make), disk_lists.records(dict)
    for group, result in passes.map("Labeling functions", partial(_survey_batch, voter), voter.identity):
        header, _, body = result.partition(b"\n")
        values, start = np.frombuffer(body), 0
        for key, (sentences, numbers) in zip(question_keys(group), json.loads(header), strict=True):
            votes = values[start : (start := start + sentences * width)].reshape(sentences, width)
            rows[key] = len(raw)
            raw.append(votes)
            features.append(voter.features(votes))
            profiles.append(Profile._make(numbers))
            measures.append(support.measures(Profile._make(numbers), votes, built_in))
    found = ByKey(rows, raw), ByKey(rows, features), ByKey(rows, profiles), ByKey(rows, measures)
    return Survey(documents, settings, lineup, models, passes, *found)


def learning_sample(
    documents: Sequence[Document], seed: int, gold: Gold, most: int = LEARNING_QUESTIONS
) -> list[Document]:
    """Whole documents or pieces, those with gold first. A few dozen weights need no more than this."""
    documents = pieces(documents)
    order = np.random.default_rng(seed).permutation(len(documents))
    if gold:
        lacks_gold = np.array([not any(key in gold for key in question_keys([d])) for d in documents])
        order = order[np.argsort(lacks_gold[order], kind="stable")]
    taken = np.asarray(documents.questions)[order].cumsum().searchsorted(most + len(gold)) + 1
    return [documents[d] for d in sorted(order[:taken].tolist())]


def _survey_batch(voter: Voter, batch: Batch) -> bytes:
    """A line with each question's number of sentences and its profile, and then all votes."""
    votes = list(voter.vote(batch).values())
    header = [[len(raw), profile(question)] for raw, question in zip(votes, batch.questions, strict=True)]
    line = json.dumps(header, default=np.generic.item).encode()
    return line + b"\n" + np.concatenate(votes, dtype=np.float64).tobytes()
