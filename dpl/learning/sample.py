"""The questions that are learned on, as flat tables: of sentences for functions, and of sets for factors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np

from dpl.graph import candidates, decode
from dpl.graph.build import build
from dpl.graph.heads import softmax
from dpl.graph.inference import infer
from dpl.graph.rows import Row
from dpl.graph.subsets import MEMBERS, SIZES
from dpl.graph.weighing import Weighing, spoken
from dpl.learning.agreement import Items

UNLIKELY, MOST_UNLIKELY = 0.004, 4000  # A long document is mostly sentences that teach the same little.
SETS_OF_EACH_KIND = 12  # Of a row's sets, the likeliest, and as many others.
# Evidence may be shorter or longer than the preset expects: each guess weighs sets by a power of their size.
SIZE_POWERS = (-4, -2, 0, 2, 4)


class Sample:
    """The rows under one model."""

    def __init__(
        self, rows: Sequence[Row], weighing: Weighing, size_powers: Sequence[int] = SIZE_POWERS
    ) -> None:
        self.rows, self.weighing, self._size_powers = rows, weighing, size_powers
        self._chosen = candidates.choose(rows, weighing)
        self.graph = build(rows, self._chosen, weighing)
        self.posterior = infer(self.graph, weighing.weights, weighing.size_shift)
        self.findings = decode.findings(self.graph, self.posterior, self._chosen)
        self.questions = [
            list(own) for _, own in groupby(range(len(rows)), lambda r: rows[r].query.question.key)
        ]
        self.question_of = np.repeat(
            np.arange(len(self.questions)), [len(rows[own[0]].raw) for own in self.questions]
        )

    @property
    def is_guided(self) -> bool:
        """Whether any of the preset's functions is left."""
        return bool(self.weighing.built_in[: self.weighing.unary_count - 1].any())

    @cached_property
    def chances(self) -> np.ndarray:
        """[sentences of every question]: that each is evidence for any of the question's statements."""
        if not self.is_guided:  # Then no sentence is likelier than another.
            counts = np.bincount(self.question_of)
            sizes = [sum(self.posterior.marginals[r].sum() for r in own) for own in self.questions]
            return np.minimum(sizes / counts, 0.9)[self.question_of]
        return self._of_any_statement(self.findings)

    @cached_property
    def features(self) -> np.ndarray:
        """[sentences of every question, functions]."""
        return np.concatenate([np.max([self.rows[r].features for r in own], 0) for own in self.questions])

    @cached_property
    def spoken(self) -> np.ndarray:
        """The same shape: where a function's value counts."""
        rows = self.rows
        return np.concatenate(
            [np.any([spoken(rows[r].raw, rows[r].features) for r in own], 0) for own in self.questions]
        )

    def of_function(self, column: int) -> tuple[Items, np.ndarray]:
        """With the sentences that the items are."""
        rows = self.rows
        asked = np.concatenate(
            [np.any([~np.isnan(rows[r].raw[:, column]) for r in own], 0) for own in self.questions]
        )
        speaks = self.spoken[:, column] & asked
        unlikely = np.flatnonzero(speaks & (self.chances < UNLIKELY))
        kept = speaks.copy()
        kept[np.random.default_rng(0).permutation(unlikely)[MOST_UNLIKELY:]] = False
        reach = len(np.unique(self.question_of[speaks])) / max(len(np.unique(self.question_of[asked])), 1)
        return Items(
            self.features[kept, column].astype(float),
            self._guesses[:, kept],
            self._signals[kept],
            self.question_of[kept],
            reach,
        ), kept

    def of_factor(self, column: int) -> Items:
        """`column` counts the factors, and then the pair factors."""
        graph, (row, chosen) = self.graph, self._sets
        every = np.concatenate([graph.factors[row, :, chosen], self.posterior.messages[row, :, chosen]], 1)
        on_sentences = np.einsum("nm,nmk->nk", MEMBERS[chosen], graph.unary[row])
        signals = np.hstack([on_sentences, every])[:, graph.built_in]
        signals = np.column_stack([signals, SIZES[chosen, None] > np.arange(1, 4), np.log(SIZES[chosen])])
        starts = np.flatnonzero(np.diff(row, prepend=-1))

        def centred(values: np.ndarray) -> np.ndarray:
            return values - (np.add.reduceat(values, starts).T / np.bincount(row)).T[row]

        # Only differences within a row can bear on its evidence.
        values = centred(every[:, column].astype(float))
        varies = np.add.reduceat(np.abs(values), starts) > 1e-6
        kept = varies[row]
        return Items(
            values[kept],
            np.array([self._resized(power)[row, chosen][kept] for power in self._size_powers], float),
            centred(signals)[kept],
            row[kept],
            float(varies.mean()),
        )

    def _resized(self, power: int) -> np.ndarray:
        return softmax(self.posterior.log_scores + (power * np.log(SIZES)).astype(np.float32))

    def _of_any_statement(self, findings: list[decode.Finding]) -> np.ndarray:
        return np.concatenate(
            [1 - np.prod([1 - findings[r].probabilities for r in own], 0) for own in self.questions]
        )

    @cached_property
    def _guesses(self) -> np.ndarray:
        posteriors = (
            replace(self.posterior, sets=s, marginals=s @ MEMBERS)
            for s in map(self._resized, self._size_powers)
        )
        return np.array(
            [self._of_any_statement(decode.findings(self.graph, p, self._chosen)) for p in posteriors]
        )

    @cached_property
    def _signals(self) -> np.ndarray:
        """The preset's features, each also beside the question's best, and the sentence's place."""
        features = self.features[:, self.weighing.built_in[: self.features.shape[1]]]
        starts, counts = np.flatnonzero(np.diff(self.question_of, prepend=-1)), np.bincount(self.question_of)
        behind = features - np.maximum.reduceat(features, starts)[self.question_of]
        place = np.arange(len(features)) - starts[self.question_of]
        return np.column_stack([features, behind, np.log1p(place), np.log(counts)[self.question_of]]).astype(
            np.float32
        )

    @cached_property
    def _sets(self) -> tuple[np.ndarray, np.ndarray]:
        sets, possible = self.posterior.sets, self.graph.possible
        likely = sets >= np.sort(sets, 1)[:, -SETS_OF_EACH_KIND, None]
        lots = np.where(possible, np.random.default_rng(0).random(sets.shape), 2)
        drawn = lots <= np.sort(lots, 1)[:, SETS_OF_EACH_KIND - 1, None]
        row, chosen = np.nonzero((likely & (likely.cumsum(1) <= SETS_OF_EACH_KIND) | drawn) & possible)
        return row, chosen
