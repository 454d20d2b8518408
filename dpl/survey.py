"""The first pass over a corpus: every question's votes and word profile, from which graphs are built."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from dpl.batches import Batch, batches, count_questions
from dpl.corpus import Document, Gold, Key
from dpl.graph import support
from dpl.graph.build import Builder, concatenate
from dpl.graph.model import Graph
from dpl.graph.profile import Profile, profile
from dpl.learning.classifier import CrossFitted
from dpl.models import Models
from dpl.presets import Lineup
from dpl.progress import track
from dpl.settings import Settings
from dpl.votes import Voter

# Word analyses take kilobytes a sentence. Those of a small corpus are kept for the later passes.
KEPT_BATCHES = 50
LEARNING_QUESTIONS = 1200


@dataclass(frozen=True)
class Survey:
    documents: Sequence[Document]
    settings: Settings
    lineup: Lineup
    models: Models
    raw: Mapping[Key, np.ndarray]  # [sentences, functions]
    features: Mapping[Key, np.ndarray]  # The same, standardised.
    profiles: Mapping[Key, Profile]
    kept: Mapping[tuple[int, ...], Batch]

    def batches(self, description: str, documents: Sequence[Document] | None = None) -> Iterator[Batch]:
        groups = batches(self.documents if documents is None else documents)
        for group in track(groups, description, "questions", count_questions):
            yield self.kept.get(tuple(map(id, group))) or Batch(group, self.settings, self.models)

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
        return concatenate(graphs)

    def by_function(self, values: np.ndarray) -> dict[str, float]:
        return dict(zip((function.name for function in self.lineup.functions), values.tolist(), strict=True))

    def support_measures(self, key: Key) -> dict[str, float]:
        names = [f.name if f.name in self.lineup.built_in else "" for f in self.lineup.functions]
        return support.measures(self.profiles[key], self.raw[key], names)


def survey(
    documents: Sequence[Document],
    settings: Settings,
    lineup: Lineup,
    screen: Mapping[str, float] | None = None,
) -> Survey:
    """`screen` picks the sentences that slow functions see; by default, the lineup's does."""
    ranking = (
        lineup.screen()
        if screen is None
        else np.array([screen[f.name] for f in lineup.functions], np.float32)
    )
    models, voter = Models(settings), Voter(lineup.functions, ranking)
    raw, profiles, kept = {}, {}, {}
    groups = batches(documents)
    for group in track(groups, "Labeling functions", "questions", count_questions):
        batch = Batch(group, settings, models)
        raw.update(voter.vote(batch))
        profiles.update({question.key: profile(question) for question in batch.questions})
        if len(groups) <= KEPT_BATCHES:
            kept[tuple(map(id, group))] = batch
    features = {key: voter.features(votes) for key, votes in raw.items()}
    return Survey(documents, settings, lineup, models, raw, features, profiles, kept)


def learning_sample(
    documents: Sequence[Document], seed: int, gold: Gold, most: int = LEARNING_QUESTIONS
) -> list[Document]:
    """Whole documents, those with gold first. A few dozen weights need no more questions than this."""
    generator = np.random.default_rng(seed)
    order = sorted(
        generator.permutation(len(documents)).tolist(),
        key=lambda d: not any(Key(documents[d].id, q.id) in gold for q in documents[d].questions),
    )
    taken = np.cumsum([len(documents[d].questions) for d in order]).searchsorted(most + len(gold)) + 1
    return [documents[d] for d in sorted(order[:taken])]
