"""From a corpus to a run: vote, learn, label. And what uses a run's weights on other questions."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dpl.data.corpus import Corpus
from dpl.data.documents import Gold
from dpl.data.fitted import Summary
from dpl.data.labels import Label, label_column
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.functions.batches import answered
from dpl.functions.decorators import Signal
from dpl.functions.presets import CLASSIFIER, Lineup, Preset, as_signal, catalogue, line_up, presets
from dpl.models import conceptnet
from dpl.models.device import using
from dpl.runs import signatures, storage
from dpl.runs.data import RunData
from dpl.runs.weights import vote_statistics, weight_records
from dpl.stages import budgets
from dpl.stages.cluster import connected
from dpl.stages.extracting import LEEWAY, ExtractorData, extract_held_out, train_extractor
from dpl.stages.labelling import Labelled, Labeller
from dpl.stages.resuming import Passes
from dpl.stages.teaching import learning_sample, teach
from dpl.system.disk_lists import ByKey

REFITTED_QUESTIONS = 600


def denoise(
    corpus: Corpus, settings: Settings, lineup: Lineup, gold: Gold, device: str | None, ray: bool | str
) -> RunData:
    started = time.perf_counter()
    check_answers(corpus)
    if not lineup.functions:
        raise DplError("no labeling function is left to pick candidates. Drop fewer, or add one.")
    if lineup.preset.needs_conceptnet and any(f.name == "conceptnet_match" for f in lineup.functions):
        conceptnet.require()
    with using(device), connected(ray, lineup.signals) as cluster:
        passes = Passes(answered(corpus.documents), settings, cluster)
        labeller, learned = teach(passes, lineup, gold)
        labelled = labeller.label(passes)
        own = {signal.name: signatures.signature(signal, corpus.documents, settings) for signal in lineup.own}
    summary = Summary(
        evidence_size=0.0,
        rounds=learned.rounds,
        converged=learned.converged and settings.rounds > 0,
        standing_aside=list(lineup.standing_aside),
        built_in=sorted(lineup.built_in & set(lineup.names)),
        models=dict(passes.models.revisions),
        gold=[list(key) for key in gold],
        seconds=round(time.perf_counter() - started, 1),
        signatures=own,
    )
    return _assemble(corpus, labeller, labelled, summary, weight_records(lineup, learned))


def apply(run: RunData, corpus: Corpus, extra: Iterable[Any], device: str | None, ray: bool | str) -> RunData:
    started = time.perf_counter()
    check_answers(corpus)
    with using(device):
        labeller, records = frozen(run, extra)
    with using(device), connected(ray, labeller.lineup.signals) as cluster:
        passes = Passes(answered(corpus.documents), run.settings, cluster)
        labeller.bought = budgets.spend(labeller.voter, labeller.verdicts, passes)
        labelled = labeller.label(passes)
    built_in = sorted(labeller.lineup.built_in & set(labeller.lineup.names))
    summary = replace(
        run.summary, gold=[], built_in=built_in, seconds=round(time.perf_counter() - started, 1)
    )
    return _assemble(corpus, labeller, labelled, summary, records)


def frozen(run: RunData, extra: Iterable[Any]) -> tuple[Labeller, dict[str, dict[str, Any]]]:
    """The run's model, ready to label, and its weights' records."""
    own = _own_signals(run, extra)
    if not run.model.calibration:
        return _refitted(run, own)
    if gone := [name for name in run.model.priors if name not in catalogue()]:
        raise DplError(f"the run uses {', '.join(gone)}, which this installation lacks.")
    priors = {signal.name: run.weight_records[signal.name]["prior"] for signal in own}
    preset = Preset(run.model.priors | {name: 0.0 for name in run.weight_records if name == CLASSIFIER})
    lineup = line_up(run.settings, own, priors=priors, preset=preset)
    return Labeller(run.settings, lineup, run.model, run.classifier), run.weight_records


def extract(run: RunData, corpus: Corpus, held_out: bool, extra: Iterable[Any]) -> list[Label]:
    own = [as_signal(item) for item in listed(extra)]

    def train(labels: Sequence[Label] | None) -> ExtractorData:
        if labels is None and not own:
            return extractor_of(run)
        return train_extractor(run.corpus, run.labels if labels is None else labels, run.settings, own)

    return extract_held_out(corpus, run.corpus, run.labels, train) if held_out else train(None).labels(corpus)


def extractor_of(run: RunData) -> ExtractorData:
    """Training costs about as much as denoising did, so it waits until it is needed, and is then kept."""
    if (extractor := run.extractor or storage.read_extractor(run)) is None:
        extractor = train_extractor(run.corpus, run.labels, run.settings)
        storage.keep_extractor(run, extractor)
    run.extractor = extractor
    return extractor


def check_answers(corpus: Corpus) -> None:
    is_any_answered = False
    for document, question in corpus.questions():
        is_any_answered |= bool(question.answers)
        if question.answers is None:
            raise DplError(
                f"document {document.id!r}, question {question.id!r} has no answer. "
                "Denoising needs answers; to find evidence without them, use a run's `extract`."
            )
    if not is_any_answered:
        raise DplError("every answer is empty, so there is nothing to find evidence for.")


def listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, str) or callable(items) else list(items)


def _assemble(
    corpus: Corpus,
    labeller: Labeller,
    labelled: Labelled,
    summary: Summary,
    records: dict[str, dict[str, Any]],
) -> RunData:
    rows = labelled.labels.rows
    in_order = {key: rows[key] for key in corpus.order if key in rows} or rows
    statistics = vote_statistics(labeller.lineup, labelled)
    labels, sizes = label_column(), []
    for label in labelled.each(corpus):
        labels.append(label)
        sizes += [len(label.evidence)] * bool(label.evidence)
    size = labeller.settings.evidence_size or round(float(np.mean(sizes or [0])), 2)
    return RunData(
        corpus=corpus,
        settings=labeller.settings,
        labels=labels,
        summary=replace(
            summary,
            evidence_size=size,
            asked={name: len(own) for name, own in labeller.bought.items()},
            usage=budgets.usage(labeller.bought),
        ),
        model=labeller.model,
        weight_records={name: record | statistics.get(name, {}) for name, record in records.items()},
        raw_votes=ByKey(in_order, labelled.votes.column),
        shares=ByKey(in_order, labelled.shares.column),
        candidates=ByKey(in_order, labelled.candidates.column),
        reasons=ByKey(in_order, labelled.reasons.column),
        partners=labelled.partners,
        signals={signal.name: signal for signal in labeller.lineup.signals},
        classifier=labeller.classifier,
    )


def _own_signals(run: RunData, given: Iterable[Any]) -> list[Signal]:
    """The user's functions of a run, each shown to be the one that its weight was learned for."""
    extra = {signal.name: signal for signal in map(as_signal, listed(given))}
    own = [name for name in run.weight_records if name not in run.summary.built_in]
    if unknown := [name for name in extra if name not in [*own, *run.summary.standing_aside]]:
        raise DplError(f"the run has no weight for {', '.join(unknown)}. Denoise again to learn one.")
    stored = run.summary.signatures
    installed = {
        name: catalogue()[name]
        for name in own
        if name in catalogue() and stored.get(name, {}).get("installed", True)
    }
    offered = {**installed, **run.signals, **extra}
    again = "a run stores no code. Pass {} again, in extra= or --functions."
    if missing := [name for name in own if name not in offered]:
        raise DplError(again.format(", ".join(missing)))
    for name in own:
        if difference := signatures.difference(offered[name], run):
            raise DplError(
                f"{name} is not the function that this run learned a weight for: {difference}. "
                "Pass the run's own, or denoise again with this one."
                if name in extra
                else again.format(name)
            )
    return [
        replace(offered[name], budget=stored[name]["budget"]) if name in stored else offered[name]
        for name in own
    ]


def _refitted(run: RunData, own: list[Signal]) -> tuple[Labeller, dict[str, dict[str, Any]]]:
    """A run of format 1 has no numbers for today's graph, so that is fitted to its labels."""
    kinds = run.function_kinds
    dropped = [signal.name for signal in own if signal.name in catalogue()]
    if not any(name in kinds for name in run.summary.built_in):
        dropped += presets()[run.settings.preset].priors
    settings = replace(run.settings, rounds=Settings.rounds, evidence_size=None)  # The labels show the size.
    lineup = line_up(settings, own, dropped, {signal.name: run.model.weights[signal.name] for signal in own})
    passes = Passes(
        learning_sample(answered(run.corpus.documents), settings.seed, most=REFITTED_QUESTIONS), settings
    )
    labeller, learned = teach(passes, lineup, {label.key: label.evidence for label in run.labels}, LEEWAY)
    return replace(labeller, settings=run.settings, gold={}, known={}), weight_records(lineup, learned)
