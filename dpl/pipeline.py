"""From a corpus to a run: vote, estimate sizes, learn, label."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from dpl.data.corpus import Corpus
from dpl.data.fitted import Model, Summary
from dpl.data.labels import Label, label_column
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.formats import load
from dpl.formats.gold import read_gold
from dpl.functions.batches import Batches, answered
from dpl.functions.presets import CLASSIFIER, Lineup, Preset, as_signal, catalogue, line_up
from dpl.graph import support
from dpl.graph.build import Builder
from dpl.graph.size import estimate_size, size_distribution
from dpl.learning.classifier import CrossFitted, new_classifier
from dpl.learning.em import TOLERANCE, learn
from dpl.models import conceptnet
from dpl.models.device import using
from dpl.runs import storage
from dpl.runs.data import RunData
from dpl.runs.weights import vote_statistics, weight_records
from dpl.stages.cluster import connected
from dpl.stages.extracting import Extractor, extract_held_out, train_extractor
from dpl.stages.labelling import Labelled, Labeller
from dpl.stages.voting import Survey, learning_sample, survey
from dpl.system.disk_lists import ByKey


def denoise(
    corpus: Corpus, settings: Settings, lineup: Lineup, gold: Any, device: str | None, ray: bool | str
) -> RunData:
    started = time.perf_counter()
    seed, rounds, evidence_size = settings.seed, settings.rounds, settings.evidence_size
    if not lineup.functions:
        raise DplError("no labeling function is left to pick candidates. Drop fewer, or add one.")
    if lineup.preset.needs_conceptnet and any(f.name == "conceptnet_match" for f in lineup.functions):
        conceptnet.require()
    clamped = {} if gold is None else read_gold(gold, corpus)
    with using(device), connected(ray, lineup.signals) as cluster:
        found = survey(answered(corpus.documents), settings, lineup, cluster=cluster)

        size = evidence_size or estimate_size(found.profiles.column)
        sizes = size_distribution(size, [len(evidence) for evidence in clamped.values()]).tolist()
        kind = lineup.preset.classifier
        classifier = new_classifier(kind, found.models, seed) if kind else None
        # The user's functions do not pick these candidates: that would bias what is learned of them.
        builder = Builder(lineup, sizes, lineup.screen())
        graph = found.graph(builder, learning_sample(found.documents, seed, clamped), clamped, classifier)
        learned = learn(graph, lineup, sizes, rounds, clamped, classifier)
        if classifier is not None:
            classifier.examples = []

        weights = {name: float(estimate.weight) for name, estimate in learned.estimates.items()}
        model = Model(
            weights=weights,
            screen=found.by_function(lineup.screen(weights)),
            shortlist_screen=found.by_function(lineup.screen()),
            sizes=sizes,
            multipliers=learned.multipliers,
            support=dict(lineup.preset.support),
            usual=support.usual(found.measures.column),
            classifier=kind,
        )
        labelled = Labeller(found, model, classifier, graph).label(clamped)
    summary = Summary(
        evidence_size=round(float(np.dot(sizes, range(1, len(sizes) + 1))), 2) if clamped else size,
        rounds=learned.rounds,
        converged=bool(learned.rounds) and learned.rounds[-1].change < TOLERANCE,
        standing_aside=list(lineup.standing_aside),
        built_in=sorted(lineup.built_in & set(lineup.names)),
        models=dict(found.models.revisions),
        gold=[list(key) for key in clamped],
        seconds=round(time.perf_counter() - started, 1),
    )
    records = weight_records(lineup, learned, vote_statistics(found, labelled.labels))
    return _assemble(corpus, found, labelled, model, summary, records, classifier)


def apply(run: RunData, corpus: Any, extra: Iterable[Any], device: str | None, ray: bool | str) -> RunData:
    started = time.perf_counter()
    corpus = answerable(corpus, run.settings.language)
    lineup = _lineup_of(run, extra)
    with using(device), connected(ray, lineup.signals) as cluster:
        found = survey(answered(corpus.documents), run.settings, lineup, run.model.shortlist_screen, cluster)
        labelled = Labeller(found, run.model, storage.classifier_of(run)).label({})
    statistics = vote_statistics(found, labelled.labels)
    records = {name: record | statistics.get(name, {}) for name, record in run.weight_records.items()}
    summary = replace(run.summary, gold=[], seconds=round(time.perf_counter() - started, 1))
    return _assemble(corpus, found, labelled, run.model, summary, records, run.classifier)


def extract(run: RunData, corpus: Corpus, held_out: bool) -> list[Label]:
    if held_out:
        return extract_held_out(corpus, run.corpus, run.labels, run.settings, lambda: extractor_of(run))
    return extractor_of(run).extract(corpus)


def extractor_of(run: RunData) -> Extractor:
    """Training costs about as much as denoising did, so it waits until it is needed, and is then kept."""
    if (extractor := run.extractor or storage.read_extractor(run)) is None:
        extractor = train_extractor(run.corpus, run.labels, run.settings)
        storage.keep_extractor(run, extractor)
    run.extractor = extractor
    return extractor


def document_labeller(run: RunData, document_id: str, extra: Iterable[Any]) -> Labeller:
    """The run's frozen model, on one document that comes as one batch."""
    documents = answered([document for document in run.corpus.documents if document.id == document_id])
    if not documents:
        raise DplError(f"the run has no document {document_id!r} with an answered question.")
    found = survey(documents, run.settings, _lineup_of(run, extra), run.model.shortlist_screen)
    found.passes.batches = Batches(documents, size=math.inf)
    return Labeller(found, run.model, storage.classifier_of(run))


def _assemble(
    corpus: Corpus,
    found: Survey,
    labelled: Labelled,
    model: Model,
    summary: Summary,
    records: dict[str, dict[str, Any]],
    classifier: CrossFitted | None,
) -> RunData:
    rows = found.raw.rows
    in_order = {key: rows[key] for key in corpus.order if key in rows} or rows
    return RunData(
        corpus=corpus,
        settings=found.settings,
        labels=label_column(labelled.each(corpus)),
        summary=summary,
        model=model,
        weight_records=records,
        raw_votes=ByKey(in_order, found.raw.column),
        shares=ByKey(in_order, labelled.shares.column),
        candidates=ByKey(in_order, labelled.candidates.column),
        partners=labelled.partners,
        signals={signal.name: signal for signal in found.lineup.signals},
        classifier=classifier,
    )


def _lineup_of(run: RunData, given: Iterable[Any]) -> Lineup:
    extra = [as_signal(item) for item in listed(given)]
    own = [name for name in run.model.weights if name not in run.summary.built_in]
    offered = {**catalogue(), **run.signals, **{signal.name: signal for signal in extra}}
    if unknown := [s.name for s in extra if s.name not in [*own, *run.summary.standing_aside]]:
        raise DplError(f"the run has no weight for {', '.join(unknown)}. Denoise again to learn one.")
    if missing := [name for name in own if name not in offered]:
        raise DplError(f"a run stores no code. Pass {', '.join(missing)} again, in extra= or --functions.")
    if gone := [name for name in run.summary.built_in if name != CLASSIFIER and name not in catalogue()]:
        raise DplError(f"the run uses {', '.join(gone)}, which this installation lacks.")
    preset = Preset({name: run.model.weights[name] for name in run.summary.built_in})
    return line_up(run.settings, [offered[name] for name in own], preset=preset)


def answerable(source: Any, language: str) -> Corpus:
    corpus = source if isinstance(source, Corpus) else load(source, language=language, require_answers=True)
    for document, question in corpus.questions():
        if question.answers is None:
            raise DplError(
                f"document {document.id!r}, question {question.id!r} has no answer. "
                "Denoising needs answers; to find evidence without them, use a run's `extract`."
            )
    if not any(question.answers for _, question in corpus.questions()):
        raise DplError("every answer is empty, so there is nothing to find evidence for.")
    return corpus


def listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, str) or callable(items) else list(items)
