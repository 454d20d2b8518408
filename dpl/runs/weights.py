"""The rows of `weights.json`: what was learned of each function and factor, and how it voted."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dpl.data.documents import Key
from dpl.data.labels import Label
from dpl.functions.presets import CLASSIFIER, Lineup
from dpl.learning.em import Learned
from dpl.stages.voting import Survey


def vote_statistics(survey: Survey, labels: Mapping[Key, Label]) -> dict[str, dict[str, float | None]]:
    """Coverage is the share of sentences voted on; conflicts, that of votes against the labels."""
    functions = survey.lineup.functions
    scored = np.array([function.kind == "score" for function in functions], bool)
    sentences, cast, against = 0, np.zeros(len(functions), int), np.zeros(len(functions), int)
    for key, raw in survey.raw.items():
        evidence = np.zeros((len(raw), 1), bool)
        evidence[list(labels[key].evidence)] = True
        voted = np.where(scored, ~np.isnan(raw), raw != 0)
        sentences += len(raw)
        cast += voted.sum(0)
        against += (voted & ((raw > 0) != evidence)).sum(0)
    return {
        function.name: {
            "coverage": votes / sentences,
            "conflicts": conflicts / votes if function.kind == "vote" and votes else None,
        }
        for function, votes, conflicts in zip(functions, cast.tolist(), against.tolist(), strict=True)
    }


def weight_records(
    lineup: Lineup, learned: Learned, statistics: Mapping[str, Mapping[str, float | None]]
) -> dict[str, dict[str, Any]]:
    kinds = {function.name: str(function.kind) for function in lineup.functions}
    kinds |= {factor.name: "factor" for factor in lineup.factors}
    kinds |= {factor.name: "pair factor" for factor in lineup.pair_factors}
    descriptions = {s.name: s.description for s in lineup.signals}
    descriptions[CLASSIFIER] = "A network trained on the posterior of other documents."
    return {
        name: {
            "kind": kinds.get(name, CLASSIFIER),
            "prior": float(lineup.priors[name]),
            "weight": float(estimate.weight),
            "low": float(estimate.low),
            "high": float(estimate.high),
            "status": estimate.status,
            "coverage": None,
            "conflicts": None,
            **statistics.get(name, {}),
            "redundancy": learned.redundancy[name],
            "copy_of": learned.copies.get(name),
            "description": descriptions[name],
        }
        for name, estimate in learned.estimates.items()
    }
