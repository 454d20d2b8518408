"""Votes for a batch: the cheap functions on every sentence, then the costly ones where they can help."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dpl.data.documents import Key
from dpl.data.fitted import Model
from dpl.functions import votes
from dpl.functions.asking import Asker
from dpl.functions.batches import Batch
from dpl.functions.decorators import LabelingFunction
from dpl.functions.presets import Lineup
from dpl.graph import candidates, decode
from dpl.graph.build import build
from dpl.graph.decode import Finding
from dpl.graph.inference import infer
from dpl.graph.rows import Row
from dpl.graph.subsets import CANDIDATES
from dpl.graph.traits import traits
from dpl.graph.weighing import Weighing

# For each function with a budget, the questions that it was spent on, and its values for their queries.
# A judge's are followed by its verdicts.
Bought = Mapping[str, Mapping[Key, Sequence[np.ndarray]]]


class Voter:
    def __init__(self, lineup: Lineup, model: Model) -> None:
        self.lineup, self._doubt = lineup, model.calibration["doubt"]
        self.askers = [Asker(function) for function in lineup.functions]
        self._scored = np.array([function.kind == "score" for function in lineup.functions], bool)
        self._costly = np.array([function.is_costly for function in lineup.functions], bool)
        # The preset alone says where to look, so that editing a rule does not buy votes anew.
        guides = [f.name for f in lineup.functions if f.name in model.priors and not f.is_costly]
        own = {} if guides else {f.name: lineup.priors[f.name] for f in lineup.functions}
        self._guide = Weighing(lineup, replace(model, weights=model.priors | own, pivots={}, size_shift=[]))

    def vote(self, batch: Batch, bought: Bought) -> list[Row]:
        rows = self.cheaply(batch)
        if self._costly.any():
            self.consult(rows, bought)
        return rows

    def cheaply(self, batch: Batch) -> list[Row]:
        queries = [query for question in batch.questions for query in question.queries]
        counts = [len(query.document.sentences) for query in queries]
        raw = np.full((sum(counts), len(self.askers)), np.nan)
        everything = [(query, np.arange(count)) for query, count in zip(queries, counts, strict=True)]
        for column in np.flatnonzero(~self._costly).tolist():
            function = self.askers[column].function
            if function.per_query:
                raw[:, column] = votes.call_per_query(function, queries)
            else:
                raw[:, column] = np.concatenate(self.askers[column].ask(everything))
        parts = np.split(raw, np.cumsum(counts)[:-1])
        return [Row(q, traits(q), part, self._features(part)) for q, part in zip(queries, parts, strict=True)]

    def first_look(self, rows: Sequence[Row]) -> list[Finding]:
        chosen = candidates.choose(rows, self._guide)
        graph = build(rows, chosen, self._guide, coupled=False)
        return decode.findings(graph, infer(graph, self._guide.weights, self._guide.size_shift), chosen)

    def consult(self, rows: Sequence[Row], bought: Bought) -> None:
        looks: Sequence[Finding] = ()
        for column in np.flatnonzero(self._costly).tolist():
            function = self.askers[column].function
            is_built_in = function.name in self._guide.model.priors
            if function.budget is not None:
                own = bought.get(function.name, {})
                asked = [row for row in rows if row.query.question.key in own]
                found = [own[r.query.question.key][r.query.question.queries.index(r.query)] for r in asked]
            else:
                looks = looks or self.first_look(rows)
                threshold = self._doubt if is_built_in and self._doubt is not None else np.inf
                doubtful = [
                    (row, look) for row, look in zip(rows, looks, strict=True) if sureness(look) < threshold
                ]
                asked = [row for row, _ in doubtful]
                found = self.askers[column].ask(
                    [(row.query, shortlist(by_chance(row, look), function)) for row, look in doubtful]
                )
            for row, values in zip(asked, found, strict=True):
                row.raw[:, column] = values
                row.features, row.consulted = self._features(row.raw), row.consulted or is_built_in

    def _features(self, raw: np.ndarray) -> np.ndarray:
        return votes.features(raw, self._scored, self._costly)


def sureness(look: Finding) -> float:
    """The expected F1, less what is lost if some of the evidence is not among the candidates at all."""
    return look.expected_f1 / (1 + look.left_out / len(look.evidence))


def by_chance(row: Row, look: Finding) -> list[int]:
    """The sentences, the likeliest first."""
    blank = row.query.document.blank
    return [index for index in np.argsort(-look.probabilities, kind="stable").tolist() if index not in blank]


def shortlist(ranked: Sequence[int], function: LabelingFunction) -> np.ndarray:
    return np.sort(ranked[: function.shortlist or CANDIDATES])
