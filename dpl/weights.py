"""The rows of `weights.json`: what was learned of each function and factor, and how it voted."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dpl.corpus import Key
from dpl.labels import Label
from dpl.learning.em import Learned
from dpl.presets import CLASSIFIER, Lineup
from dpl.survey import Survey


def vote_statistics(survey: Survey, labels: Mapping[Key, Label]) -> dict[str, dict[str, float | None]]:
    """Coverage is the share of sentences voted on; conflicts, the share of votes that the labels go against."""
    raw = np.concatenate(list(survey.raw.values()))
    evidence = np.array(
        [i in labels[key].evidence for key, votes in survey.raw.items() for i in range(len(votes))]
    )
    statistics: dict[str, dict[str, float | None]] = {}
    for function, values in zip(survey.lineup.functions, raw.T, strict=True):
        voted = ~np.isnan(values) if function.kind == "score" else values != 0
        conflicts = (
            float(((values > 0) != evidence)[voted].mean())
            if function.kind == "vote" and voted.any()
            else None
        )
        statistics[function.name] = {"coverage": float(voted.mean()), "conflicts": conflicts}
    return statistics


def weight_records(
    lineup: Lineup, learned: Learned, statistics: Mapping[str, Mapping[str, float | None]]
) -> dict[str, dict[str, Any]]:
    kinds = {function.name: str(function.kind) for function in lineup.functions}
    kinds |= {factor.name: "factor" for factor in lineup.factors}
    kinds |= {factor.name: "pair factor" for factor in lineup.pair_factors}
    descriptions = {s.name: s.description for s in (*lineup.functions, *lineup.factors, *lineup.pair_factors)}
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
