"""The rows of `weights.json`: what was learned of each function and factor, and how it voted."""

from typing import Any

import numpy as np

from dpl.functions.presets import CLASSIFIER, Lineup
from dpl.learning.em import Learned
from dpl.stages.labelling import Labelled

_NINETY_PERCENT = 1.645


def vote_statistics(lineup: Lineup, labelled: Labelled) -> dict[str, dict[str, float | None]]:
    """Coverage is the share of sentences voted on; conflicts, that of votes against the labels."""
    functions = lineup.functions
    scored = np.array([function.kind == "score" for function in functions], bool)
    sentences, cast, against = 0, np.zeros(len(functions), int), np.zeros(len(functions), int)
    for raw, label in zip(labelled.votes.column, labelled.labels.column, strict=True):
        evidence = np.zeros((len(raw), 1), bool)
        evidence[list(label.evidence)] = True
        voted = ~np.isnan(raw) & (scored | (raw != 0))
        sentences += len(raw)
        cast += voted.sum(0)
        against += (voted & ((raw > 0) != evidence)).sum(0)
    found: dict[str, dict[str, float | None]] = {
        name: {"changed": count} for name, count in labelled.changed.items()
    }
    for function, votes, conflicts in zip(functions, cast.tolist(), against.tolist(), strict=True):
        share = conflicts / votes if function.kind == "vote" and votes else None
        found[function.name] = found.get(function.name, {}) | {
            "coverage": votes / sentences,
            "conflicts": share,
        }
    return found


def weight_records(lineup: Lineup, learned: Learned) -> dict[str, dict[str, Any]]:
    kinds = {function.name: str(function.kind) for function in lineup.functions} | {CLASSIFIER: CLASSIFIER}
    kinds |= {factor.name: "factor" for factor in lineup.factors}
    kinds |= {factor.name: "pair factor" for factor in lineup.pair_factors}
    kinds |= {verifier.name: "verifier" for verifier in lineup.verifiers}
    descriptions = {signal.name: signal.description for signal in lineup.signals}
    descriptions[CLASSIFIER] = "Carries what gold and strong functions show on some questions to the others."
    records = {}
    for name in lineup.shown:
        weight, estimate = float(learned.model.weights[name]), learned.estimates.get(name)
        # An interval would make a prior look like a measurement.
        reach = (
            None
            if estimate is None or estimate.status in ("prior", "rare")
            else _NINETY_PERCENT * estimate.doubt
        )
        records[name] = {
            "kind": kinds[name],
            "prior": float(lineup.priors[name]),
            "weight": weight,
            "low": None if reach is None else weight - reach,
            "high": None if reach is None else weight + reach,
            "status": estimate.status if estimate else "prior",
            "coverage": None,
            "conflicts": None,
            "changed": None,
            "redundancy": estimate and estimate.redundancy,
            "copy_of": estimate and estimate.copy_of,
            "description": descriptions[name],
        }
    return records
