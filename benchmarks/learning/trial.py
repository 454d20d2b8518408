"""One corpus with some added functions, labelled under any weights without voting again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.statistics import f1_scores
from dpl.data.corpus import Corpus
from dpl.data.settings import Settings
from dpl.functions.batches import answered
from dpl.functions.decorators import Signal
from dpl.functions.presets import line_up, presets
from dpl.graph.weighing import Weighing
from dpl.learning.sample import Sample
from dpl.stages.resuming import Passes
from dpl.stages.teaching import teach

WEIGHTS = (0.25, 0.5, 1, 2, 3, 5)


class Trial:
    def __init__(self, corpus: Corpus, added: Iterable[Signal], built_in: bool = True) -> None:
        settings = Settings("fast", corpus.language)
        self.corpus, self.names = corpus, [signal.name for signal in added]
        self.lineup = line_up(settings, added, () if built_in else presets()["fast"].priors)
        self.labeller, self.learned = teach(Passes(answered(corpus.documents), settings), self.lineup, {})
        self._rows = [row for own in self.labeller.known.values() for row in own]

    @property
    def weights(self) -> list[float]:
        return [self.learned.model.weights[name] for name in self.names]

    def f1(self, weights: Mapping[str, float] | None = None) -> float:
        """As learned, or else with these weights set by hand and nothing learned."""
        model = self.learned.model
        if weights is not None:
            model = replace(untaught := self.lineup.untaught(), weights=untaught.weights | dict(weights))
        chosen: dict = {}
        for row, finding in zip(
            self._rows, Sample(self._rows, Weighing(self.lineup, model)).findings, strict=True
        ):
            chosen.setdefault(row.query.question.key, set()).update(finding.evidence)
        return float(f1_scores(self.corpus, chosen).mean())

    def fixed(self, weight: float) -> float:
        return self.f1(dict.fromkeys(self.names, weight))

    def best_fixed(self, weights: Sequence[float] = WEIGHTS) -> float:
        sign = np.sign(sum(self.weights)) or 1
        return max(self.fixed(sign * weight) for weight in weights)
