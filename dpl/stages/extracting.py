"""The extractor: the same graph and classifier, blind to answers, and fitted to a run's labels."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Gold, Key, Question
from dpl.data.fitted import Model
from dpl.data.labels import Label, identity
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.functions.batches import Batch, batches, pieces
from dpl.functions.decorators import Signal
from dpl.functions.presets import CLASSIFIER, Lineup, Preset, line_up, presets
from dpl.learning.classifier import Classifier
from dpl.stages.labelling import Labeller
from dpl.stages.resuming import Passes
from dpl.stages.teaching import learning_sample, teach
from dpl.stages.voting import Voter, by_chance

if TYPE_CHECKING:
    from dpl.learning.fine_tuning import FineTuned

LEEWAY = 1.0  # Wide, since the priors were fitted with answers in sight.


@dataclass(frozen=True)
class ExtractorData:
    settings: Settings
    model: Model
    classifier: Classifier | None = None
    reranker: FineTuned | None = None
    own: tuple[Signal, ...] = ()  # The user's functions. An extractor that has some is never stored.

    def labels(self, corpus: Corpus) -> list[Label]:
        own = [*self.own, *([self.reranker.as_function()] if self.reranker else [])]
        lineup = line_up(self.settings, own, preset=Preset({**self.model.priors, CLASSIFIER: 0.0}))
        labeller = Labeller(self.settings, lineup, self.model, self.classifier)
        return list(labeller.label(Passes(blind(corpus.documents), self.settings)).each(corpus))


def blind(documents: Sequence[Document]) -> list[Document]:
    return [
        replace(d, questions=tuple(replace(q, answers=None, aliases=()) for q in d.questions))
        for d in documents
        if d.questions
    ]


def teaches(label: Label) -> bool:
    return bool(label.evidence) and label.flag is None


def train_extractor(
    corpus: Corpus, labels: Sequence[Label], settings: Settings, own: Sequence[Signal] = ()
) -> ExtractorData:
    """It uses the built-in functions of `fast`, or else of `default`, so it needs no code of the user's."""
    taught = {label.key: label.evidence for label in labels if teaches(label)}
    if not taught:
        raise DplError("the run found no evidence, so there is nothing to train an extractor on.")
    if costly := [signal.name for signal in own if signal.budget is not None]:
        raise DplError(f"the extractor takes no function with a budget. Leave out {', '.join(costly)}.")
    kept = (
        replace(d, questions=tuple(_as_taught(q) for q in d.questions if (d.id, q.id) in taught))
        for d in corpus.documents
    )
    # The labels already have the size that was asked for.
    blinded = replace(settings, evidence_size=None, rounds=Settings.rounds)
    passes = Passes(blind(learning_sample(pieces([d for d in kept if d.questions]), settings.seed)), blinded)
    preset = presets()["fast" if settings.preset == "fast" else "default"]
    reranker = (
        _fine_tuned(passes, line_up(blinded, preset=preset), taught)
        if presets()[settings.preset].fine_tunes
        else None
    )
    lineup = line_up(blinded, [*own, *([reranker.as_function()] if reranker else [])], preset=preset)
    labeller, _ = teach(passes, lineup, taught, LEEWAY)
    return ExtractorData(blinded, labeller.model, labeller.classifier, reranker, tuple(own))


def extract_held_out(
    corpus: Corpus,
    learned: Corpus,
    labels: Sequence[Label],
    train: Callable[[Sequence[Label] | None], ExtractorData],
) -> list[Label]:
    """Each half of the run's documents gets its evidence from an extractor trained on the other half.

    Documents are matched by content. Those that taught nothing go to `train(None)`, the run's own extractor.
    """
    taught = {label.document_id for label in labels if teaches(label)}
    texts = {identity(document) for document in learned.documents if document.id in taught}
    shuffled = sorted(texts, key=lambda text: (zlib.crc32(text.encode(errors="replace")), text))
    half_of = {text: number % 2 for number, text in enumerate(shuffled)}
    found: dict[Key, Label] = {}
    for half in (0, 1, None):
        documents = tuple(d for d in corpus.documents if half_of.get(identity(d)) == half and d.questions)
        if not documents:
            continue
        others = {d.id for d in learned.documents if half_of.get(identity(d)) not in (half, None)}
        if half is not None and not others:
            raise DplError("held-out evidence needs a run with evidence in two documents or more.")
        extractor = train(
            None if half is None else [label for label in labels if label.document_id in others]
        )
        found |= {label.key: label for label in extractor.labels(Corpus(documents))}
    return [found[Key(document.id, question.id)] for document, question in corpus.questions()]


def _as_taught(question: Question) -> Question:
    """Half of the questions lose their options, since the extractor is asked with options and without."""
    return (
        replace(question, options=()) if zlib.crc32(question.text.encode(errors="replace")) % 2 else question
    )


def _fine_tuned(passes: Passes, lineup: Lineup, taught: Gold) -> FineTuned:
    from dpl.learning.fine_tuning import FineTuned

    voter, questions, targets = Voter(lineup, lineup.untaught()), [], []
    for documents in batches(passes.documents):
        rows = voter.cheaply(Batch(documents, passes.settings, passes.models))
        for row, look in zip(rows, voter.first_look(rows), strict=True):
            shown = by_chance(row, look)[: FineTuned.SHORTLIST]
            questions.append([row.query.instance(index) for index in shown])
            targets.append([float(index in taught[row.query.question.key]) for index in shown])
    reranker = FineTuned(passes.models.reranker)
    reranker.fit(questions, targets, passes.settings.seed)
    return reranker
