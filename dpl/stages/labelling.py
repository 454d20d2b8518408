"""With everything learned and frozen, label a corpus batch by batch."""

import io
import json
import uuid
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from dpl.data import labels
from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Gold, Key
from dpl.data.fitted import Model
from dpl.data.labels import Label
from dpl.data.settings import Settings
from dpl.functions.batches import Batch, question_keys
from dpl.functions.fingerprint import fingerprint
from dpl.functions.presets import Lineup
from dpl.functions.vote_cache import identity
from dpl.graph import candidates, decode, reasons
from dpl.graph.arrays import Graph
from dpl.graph.build import build
from dpl.graph.decode import Finding
from dpl.graph.heads import Head, sigmoid
from dpl.graph.inference import Posterior, infer
from dpl.graph.rows import Row
from dpl.graph.weighing import Weighing
from dpl.learning.classifier import Classifier
from dpl.models import Models
from dpl.stages import statements
from dpl.stages.resuming import Passes
from dpl.stages.verifying import Case, Verdicts
from dpl.stages.voting import Bought, Voter
from dpl.system import cache, disk_lists
from dpl.system.disk_lists import ByKey

EXPLAINED = 8  # Reasons are kept for the evidence and this many of the likeliest sentences in all.


@dataclass(frozen=True)
class Labelled:
    labels: ByKey[Key, Label]
    votes: ByKey[Key, np.ndarray]  # [sentences, functions]
    shares: ByKey[Key, np.ndarray]  # [weights]
    candidates: ByKey[Key, list[int]]  # The evidence first, then the others by probability.
    reasons: ByKey[Key, np.ndarray]  # [the first few candidates, weights]
    partners: list[tuple[Key, Key]]
    gold: Gold
    changed: dict[str, int]  # For each of the user's signals, the questions whose evidence it changed.

    def each(self, corpus: Corpus) -> Iterator[Label]:
        """In input order. A question with no answer gets its gold, or else a flag."""
        for document, question in corpus.questions():
            key, sentences = Key(document.id, question.id), len(document.sentences)
            if key in self.labels:
                yield self.labels[key]
            elif self.gold.get(key):
                yield statements.gold_label(key, self.gold[key], sentences)
            else:
                yield Label(*key, (), (0.0,) * sentences, 0.0, "no_answer")


class Inferred(NamedTuple):
    graph: Graph
    posterior: Posterior
    findings: list[Finding]


@dataclass
class Labeller:
    settings: Settings
    lineup: Lineup
    model: Model
    classifier: Classifier | None = None
    bought: Bought = field(default_factory=dict)
    gold: Gold = field(default_factory=dict)
    known: Mapping[Key, list[Row]] = field(default_factory=dict)  # The rows that were learned on.

    def __post_init__(self) -> None:
        self.voter, self.weighing = Voter(self.lineup, self.model), Weighing(self.lineup, self.model)
        self.verdicts, self._confidence = (
            Verdicts(self.lineup, self.model),
            Head(self.model.calibration["confidence"]),
        )

    def __getstate__(self) -> dict[str, Any]:
        """Rows stay here. A worker makes its own."""
        return vars(self) | {"known": {}}

    def rows(self, documents: Sequence[Document], models: Models) -> list[Row]:
        new = [d for d in documents if Key(d.id, d.questions[0].id) not in self.known]
        found = by_question(self.voter.vote(Batch(new, self.settings, models), self.bought)) if new else {}
        rows = [row for key in question_keys(documents) for row in found.get(key) or self.known[key]]
        if self.classifier is not None:
            self.classifier.score(rows)
        return rows

    def infer(self, rows: Sequence[Row]) -> Inferred:
        chosen = candidates.choose(rows, self.weighing)
        graph = build(rows, chosen, self.weighing)
        posterior = infer(graph, self.weighing.weights, self.weighing.size_shift)
        return Inferred(graph, posterior, decode.findings(graph, posterior, chosen))

    def outcomes(self, rows: Sequence[Row], inferred: Inferred) -> np.ndarray:
        """[statements, outcomes]."""
        graph, posterior, _ = inferred
        # The user's votes for the likely sets speak against there being no evidence. A factor's values have
        # no zero that could stand for the empty set, so they do not count.
        is_vote = ~graph.built_in & (np.arange(len(graph.built_in)) < len(self.lineup.functions))
        lifts = (graph.scores(self.weighing.weights * is_vote) * posterior.sets).sum(1)
        cases = [
            Case(row, statement, finding.evidence, lift)
            for row, finding, lift in zip(rows, inferred.findings, lifts.tolist(), strict=True)
            for statement in row.query.statements
        ]
        return self.verdicts(cases, self.bought)

    def label(self, passes: Passes) -> Labelled:
        rows: dict[Key, int] = {}
        found, held = labels.label_column(), disk_lists.records(list)
        votes = disk_lists.matrices(np.float64, len(self.lineup.functions))
        shares, why = (
            disk_lists.vectors(np.float32),
            disk_lists.matrices(np.float32, len(self.lineup.shown)),
        )
        partners, changed = [], Counter[str]()
        for documents, result in self._results(passes):
            keys, file = question_keys(documents), io.BytesIO(result)
            questions, pairs, own_changed = json.loads(file.readline())
            changed.update(own_changed)
            all_votes, all_shares, all_reasons = (np.load(file) for _ in range(3))
            for key, own_shares, (label, own_candidates, explained) in zip(
                keys, all_shares, questions, strict=True
            ):
                rows[key] = len(found)
                found.append(labels.from_row(label))
                own_votes, all_votes = np.split(all_votes, [len(label[3])])
                own_reasons, all_reasons = np.split(all_reasons, [explained])
                for column, value in ((votes, own_votes), (shares, own_shares), (why, own_reasons)):
                    column.append(value)
                held.append(own_candidates)
            partners += [(keys[a], keys[b]) for a, b in pairs]
        columns = (
            ByKey(rows, found),
            ByKey(rows, votes),
            ByKey(rows, shares),
            ByKey(rows, held),
            ByKey(rows, why),
        )
        return Labelled(*columns, partners, self.gold, dict(changed))

    def _results(self, passes: Passes) -> Iterator[tuple[Sequence[Document], bytes]]:
        """A user's factor may read outside state, so with one, only a pass that was cut short is reused."""
        lineup = self.lineup
        factors = lineup.factors + lineup.pair_factors
        code = [fingerprint(factors), *map(identity, lineup.functions), *map(identity, lineup.verifiers)]
        limits = [(f.shortlist, f.budget) for f in lineup.functions]
        bought = {
            name: [(key, [v.tobytes() for v in own[key]]) for key in sorted(own)]
            for name, own in self.bought.items()
        }
        taught = self.classifier and self.classifier.identity
        task = cache.digest(
            "labels",
            code,
            lineup.names,
            limits,
            self.model,
            taught,
            bought,
            [(key, own, sorted(getattr(own, "unseen", ()))) for key, own in sorted(self.gold.items())],
        )
        attempt = None if None in code else cache.digest(task, cache.read(task))
        yield from passes.map("Labelling", self._label_batch, attempt)
        if any(factor.name not in lineup.built_in for factor in factors):
            cache.write([(task, uuid.uuid4().bytes)])

    def _label_batch(self, documents: Sequence[Document], models: Models) -> bytes:
        """A line of JSON with the labels and the coupled pairs; then the votes, shares and reasons."""
        rows = self.rows(documents, models)
        graph, posterior, findings = inferred = self.infer(rows)
        confidences = sigmoid(self._confidence([finding.doubts for finding in findings])[:, 0]).tolist()
        is_judged = rows[0].query.question.source.answers is not None
        chances = self.outcomes(rows, inferred) if is_judged else None
        found, places, first = [], [], 0
        for key, group in groupby(range(len(rows)), lambda r: rows[r].query.question.key):
            places.append(
                own := slice((start := next(group)), start + len(rows[start].query.question.queries))
            )
            if chances is None:
                (finding,), (confidence,) = findings[own], confidences[own]
                label = Label(
                    key.document_id,
                    key.question_id,
                    tuple(finding.evidence),
                    statements.rounded(finding.probabilities),
                    round(confidence, 4),
                )
            else:
                outcomes = chances[first : (first := first + len(rows[start].query.question.statements))]
                label = statements.label(key, rows[own], findings[own], confidences[own], outcomes)
                if key in self.gold:
                    label = statements.with_gold(label, rows[own], self.gold[key], outcomes)
            found.append(label)
        return _encoded(rows, found, places, graph, posterior, self.weighing)


def by_question(rows: Sequence[Row]) -> dict[Key, list[Row]]:
    return {key: list(own) for key, own in groupby(rows, lambda row: row.query.question.key)}


def _encoded(
    rows: Sequence[Row],
    found: Sequence[Label],
    places: Sequence[slice],
    graph: Graph,
    posterior: Posterior,
    weighing: Weighing,
) -> bytes:
    weights, names = weighing.weights, weighing.names
    # [weights, rows of the table]. A verifier has a row, and no part in the evidence.
    to_table = np.array([[name == shown for shown in weighing.lineup.shown] for name in names], np.float32)
    chosen = np.zeros_like(graph.present)
    for label, own in zip(found, places, strict=True):
        for r in range(own.start, own.stop):
            evidence = (
                label.evidence if own.stop - own.start == 1 else label.statements[r - own.start].evidence
            )
            chosen[r] = [index in evidence for index in graph.candidates[r].tolist()]
    shares, why = (
        reasons.shares(graph, posterior, weights, chosen),
        reasons.reasons(graph, posterior, weights),
    )
    questions, all_reasons = [], []
    for label, own in zip(found, places, strict=True):
        # A sentence is explained by the statement for which it is likeliest.
        order = np.argsort(-posterior.marginals[own], axis=None, kind="stable")
        sentences = graph.candidates[own].ravel()[order].tolist()
        place = dict(zip(reversed(sentences), reversed(order.tolist()), strict=True))
        ranked = sorted(dict.fromkeys(i for i in sentences if i >= 0), key=lambda i: i not in label.evidence)
        explained = ranked[: max(EXPLAINED, len(label.evidence))]
        all_reasons.append(why[own].reshape(-1, len(weights))[[place[index] for index in explained]])
        questions.append([labels.to_row(label), ranked, len(explained)])
    question_of = [q for q, own in enumerate(places) for _ in range(own.start, own.stop)]
    pairs = [] if graph.couplings is None else graph.couplings.pairs.tolist()
    coupled = sorted({(question_of[a], question_of[b]) for a, b in pairs})
    changed = {
        names[k]: len({question_of[r] for r in reasons.changed_rows(graph, posterior, weights, k)})
        for k in np.flatnonzero(~graph.built_in).tolist()
    }
    file = io.BytesIO()
    file.write(json.dumps([questions, coupled, changed]).encode() + b"\n")
    np.save(file, np.concatenate([np.fmax.reduce([row.raw for row in rows[own]]) for own in places]))
    np.save(file, np.array([shares[own].sum(0) for own in places], np.float32) @ to_table)
    np.save(file, np.concatenate(all_reasons).round(2).astype(np.float32) @ to_table)
    return file.getvalue()
