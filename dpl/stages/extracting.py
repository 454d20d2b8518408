"""The extractor: the same graph and network, blind to answers, trained on a run's labels."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Question
from dpl.data.fitted import Model
from dpl.data.labels import Label
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.functions.presets import CLASSIFIER, Preset, line_up, presets
from dpl.graph.build import Builder
from dpl.graph.inference import fit_multipliers
from dpl.graph.model import Graph
from dpl.learning.classifier import CrossFitted
from dpl.learning.supervised import log_likelihood, maximise
from dpl.models import Models
from dpl.stages.labelling import Labeller
from dpl.stages.voting import learning_sample, survey

HELD_OUT = (0,)
PRIOR_SPREAD = 0.5  # Wide: the priors were fitted with answers in sight.


@dataclass(frozen=True)
class Extractor:
    settings: Settings
    model: Model
    network: CrossFitted | None

    def extract(self, corpus: Corpus) -> list[Label]:
        lineup = line_up(self.settings, preset=Preset(self.model.weights))
        found = survey(blind(corpus.documents), self.settings, lineup, self.model.shortlist_screen)
        return Labeller(found, self.model, self.network, any_fold=True).label({}).in_order(corpus)


def blind(documents: Sequence[Document]) -> list[Document]:
    """All options stand where the answer stood. Metadata goes too, since it could hold the answer."""
    return [
        replace(d, questions=tuple(Question(q.id, q.text, q.options, options=q.options) for q in d.questions))
        for d in documents
        if d.questions
    ]


def new_network(kind: str, settings: Settings) -> CrossFitted:
    return CrossFitted(kind, Models(settings), [HELD_OUT], settings.seed)


def train_extractor(corpus: Corpus, labels: Sequence[Label], settings: Settings) -> Extractor:
    """It uses the built-in functions of `fast`, or else of `default`, so it needs no code of the user's."""
    taught = {label.key: label for label in labels if label.evidence}
    documents = [
        replace(d, questions=tuple(q for q in d.questions if (d.id, q.id) in taught))
        for d in corpus.documents
    ]
    if not taught:
        raise DplError("the run found no evidence, so there is nothing to train an extractor on.")
    kind = presets()[settings.preset].classifier
    lineup = line_up(settings, preset=presets()["default" if kind else "fast"])
    found = survey(learning_sample(blind(documents), settings.seed, {}), settings, lineup)
    counts = np.bincount([min(len(label.evidence), 10) for label in taught.values()], minlength=5)[1:] + 1e-3
    sizes = (counts / counts.sum()).tolist()
    network = new_network(kind, settings) if kind else None
    graph = found.graph(Builder(lineup, sizes, lineup.screen()), classifier=network)
    wanted = [
        np.array(taught[key].probabilities)[row]
        for key, row in zip(graph.keys, graph.candidates.numpy(), strict=True)
    ]
    marginals = torch.tensor(np.array(wanted)).float() * graph.present
    targets = (marginals.logit(1e-4) @ graph.subsets.members.T + graph.base).softmax(1)
    priors = torch.tensor([0.0 if name == CLASSIFIER else lineup.priors[name] for name in lineup.names])
    weights = _fit(graph, targets, priors, torch.full_like(priors, PRIOR_SPREAD))
    if network is not None:
        # Its weight comes from the documents that it did not train on.
        column = lineup.names.index(CLASSIFIER)
        graph.unary[:, :, column] = network.refit(marginals)
        unseen = torch.tensor([example.fold in HELD_OUT for example in network.examples])
        spread = torch.full_like(priors, 0.05).index_fill(0, torch.tensor(column), PRIOR_SPREAD)
        weights = _fit(graph, targets * unseen[:, None], weights, spread)
        network.examples = []
    multipliers = fit_multipliers(graph.log_scores(weights), graph.subsets, torch.tensor(sizes))
    screen = found.by_function(lineup.screen())
    named = dict(zip(lineup.names, weights.tolist(), strict=True))
    return Extractor(
        settings, Model(named, screen, screen, sizes, multipliers.tolist(), classifier=kind), network
    )


def extract_held_out(
    corpus: Corpus,
    learned: Corpus,
    labels: Sequence[Label],
    settings: Settings,
    whole: Callable[[], Extractor],
) -> list[Label]:
    """Each half of the run's documents gets its evidence from an extractor trained on the other half.

    Documents are matched by text. Those that taught nothing go to the run's own extractor.
    """
    taught = {label.document_id for label in labels if label.evidence}
    texts = {document.text for document in learned.documents if document.id in taught}
    shuffled = sorted(texts, key=lambda text: (zlib.crc32(text.encode(errors="replace")), text))
    half_of = {text: number % 2 for number, text in enumerate(shuffled)}
    found: dict[Key, Label] = {}
    for half in (0, 1, None):
        documents = tuple(d for d in corpus.documents if half_of.get(d.text) == half and d.questions)
        if not documents:
            continue
        others = {d.id for d in learned.documents if half_of.get(d.text) not in (half, None)}
        if half is not None and not others:
            raise DplError("held-out evidence needs a run with evidence in two documents or more.")
        lessons = [label for label in labels if label.document_id in others]
        extractor = whole() if half is None else train_extractor(learned, lessons, settings)
        found |= {label.key: label for label in extractor.extract(Corpus(documents))}
    return [found[Key(document.id, question.id)] for document, question in corpus.questions()]


def _fit(graph: Graph, targets: Tensor, centre: Tensor, spread: Tensor) -> Tensor:
    count = len(centre)

    def objective(point: Tensor) -> Tensor:
        deviation, multipliers = point[:count], point[count:]
        fit = log_likelihood(graph, centre + spread * deviation, multipliers, targets)
        return fit - deviation @ deviation / 2 - multipliers @ multipliers / 200

    return centre + spread * maximise(objective, torch.zeros(count + graph.subsets.largest))[:count]
