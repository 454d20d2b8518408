"""All of the presets' numbers, from the tuning files or from all of them but some."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks import splits
from benchmarks.calibration import corpora, evidence
from benchmarks.calibration.evidence import Part, Table, row_weights
from benchmarks.calibration.fitting import fit_head
from benchmarks.calibration.paraphrases import paraphrases
from benchmarks.calibration.verdicts import Judged, fit_by_inference, fit_by_words, judged
from benchmarks.statistics import best_f1
from dpl.data.fitted import Model
from dpl.data.settings import Settings
from dpl.functions.presets import CLASSIFIER, Preset, line_up, presets
from dpl.learning.supervised import row_gold
from dpl.stages.voting import Voter

COSTLY_QUESTIONS = 110  # Of each corpus. The costly functions take about a second a question.
PARAPHRASED = 0.15  # The same weight as a corpus of altered statements has.
# Confidence is fitted on corpora that the model has seen, and equally on corpora that it has not.
UNSEEN_GROUPS = (
    ("clapnq", "contractnli", "xquad"),
    ("entailmentbank", "expmrc", "quotesum"),
    ("qed", "scifact"),
    ("multirc", "wice"),
)


class Calibrator:
    def __init__(self, data: Path) -> None:
        self._data, self._fast = data, presets()["fast"]
        self._corpora = corpora.with_evidence(data)
        self._start = line_up(Settings(), preset=self._fast).untaught()

    @cached_property
    def _parts(self) -> list[Part]:
        return [Part.voted(name, own, self._fast, self._start) for name, own in self._corpora.items()]

    def evidence_model(self, left_out: Collection[str] = ()) -> Model:
        weights = row_weights(self._parts, left_out)
        calibration = self._start.calibration | evidence.fit_screen(self._parts, weights) | {"scales": {}}
        model = replace(self._start, calibration=calibration)
        priors, scales = evidence.fit_priors(Table(self._parts, model), weights, calibration["traits"])
        model = replace(
            model,
            weights=priors | {CLASSIFIER: 0.0},
            priors=priors,
            calibration=calibration | {"scales": scales},
        )
        sizes = evidence.fit_sizes(Table(self._parts, model), weights, model)
        for part in self._parts:
            for row in part.rows:
                row.factor_values.clear()
        return replace(model, calibration=model.calibration | {"sizes": sizes})

    def confidence(self, whole: Model) -> dict[str, Any]:
        looks = [self._scored(whole, self._parts)]
        for group in UNSEEN_GROUPS:
            looks.append(
                self._scored(
                    self.evidence_model(group), [p for p in self._parts if splits.family(p.name) in group]
                )
            )
        doubts, f1, weights = ([value for look in looks for value in look[n]] for n in range(3))
        wanted = torch.tensor(f1)

        def log_likelihood(odds: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
            return wanted[rows] * odds[:, 0] - torch.nn.functional.softplus(odds[:, 0])

        return fit_head(doubts, np.array(weights), log_likelihood, np.eye(1))

    def by_words(self, left_out: Collection[str] = ()) -> dict[str, Any]:
        return {"verdicts": fit_by_words(self._judged, left_out)}

    def verdicts(self) -> dict[str, Any]:
        found, doubt = self.by_words(), presets()["best"].inference_doubt
        reworded = {"paraphrases": (corpora.Weighted(paraphrases(), PARAPHRASED), "supported")}
        cases = [*self._judged, *judged(reworded, self._fast, self._start)]
        return found | {"inferred_verdicts": fit_by_inference(cases, found["verdicts"], doubt, ())}

    def costly(self, preset: Preset, model: Model, left_out: Collection[str] = ()) -> Preset:
        model = replace(
            model,
            weights={**preset.priors, **model.priors},
            calibration=model.calibration | {"doubt": preset.doubt},
        )
        model = replace(model, priors={n: w for n, w in model.weights.items() if n != CLASSIFIER})
        names = (*splits.DOMAINS, "multirc", "hotpotqa")
        samples = {
            name: corpora.Weighted(splits.first(self._corpora[name].corpus, COSTLY_QUESTIONS), 1)
            for name in names
        }
        parts = [Part.voted(name, sample, preset, model) for name, sample in samples.items()]
        cheap = {name: model.priors[name] for name in self._fast.priors if name != CLASSIFIER}
        return evidence.fit_costly(Table(parts, model), row_weights(parts, left_out), preset, cheap)

    @cached_property
    def _judged(self) -> list[Judged]:
        """With the evidence of the presets as stored, so fit twice after a change to the functions."""
        return judged(corpora.with_verdicts(self._data, self._corpora), self._fast, self._start)

    @staticmethod
    def _scored(
        model: Model, parts: Sequence[Part]
    ) -> tuple[list[dict[str, float]], list[float], list[float]]:
        doubts, f1 = [], []
        for part in parts:
            for row, look in zip(part.rows, Voter(part.lineup, model).first_look(part.rows), strict=True):
                doubts.append(look.doubts)
                f1.append(max(best_f1(look.evidence, one) for one in row_gold(row, part.corpus.gold)))
        return doubts, f1, row_weights(parts, ()).tolist()
