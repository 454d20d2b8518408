"""Choose the questions whose gold would teach most."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.functions.votes import features
from dpl.graph.heads import logit, sigmoid
from dpl.runs.data import RunData

_TRUSTED = 3.0  # The weight of a function that is seldom wrong.


def most_instructive(run: RunData, count: int, function: str | None = None) -> list[Label]:
    """Those in most doubt or, for one function, those whose label turns on whether it is trusted."""
    if count < 1:
        raise DplError(f"the number of questions to review must be 1 or more, not {count}.")
    worth_of = _doubt if function is None else _sway(run, function)
    known = set(map(tuple, run.summary.gold))
    rated = [
        (worth_of(label), label)
        for label in run.labels
        if label.key in run.raw_votes and label.key not in known
    ]
    if function is not None and not (rated := [pair for pair in rated if pair[0] > 0]):
        raise DplError(
            f"{function} would change no label that is not gold already, so there is nothing to review."
        )
    # Questions on one document teach much the same, so each further one counts for less.
    seen: Counter[str] = Counter()
    worth = []
    for value, label in sorted(rated, key=lambda pair: -pair[0]):
        seen[label.document_id] += 1
        worth.append((value / seen[label.document_id], label))
    return [label for _, label in sorted(worth, key=lambda pair: -pair[0])[:count]]


def _doubt(label: Label) -> float:
    return 1 - label.confidence


def _sway(run: RunData, name: str) -> Callable[[Label], float]:
    """How much of a label differs between ignoring the function and trusting it."""
    if (record := run.weight_records.get(name)) is None or record["kind"] == "verifier":
        own = [name for name in run.weight_records if name not in run.summary.built_in]
        raise DplError(
            f"the run has no labeling function or factor {name!r}. Yours are: {', '.join(own) or 'none'}."
        )
    column, weight = list(run.weight_records).index(name), record["weight"]
    is_score = np.array([record["kind"] == "score"])

    def sway(label: Label) -> float:
        if name in run.function_kinds:
            values = features(run.raw_votes[label.key][:, [column]], is_score, is_score)[:, 0]
        else:  # Of a factor only its part in the likeliest sentences is stored.
            values, parts = np.zeros(len(label.probabilities)), run.reasons[label.key][:, column]
            values[run.candidates[label.key][: len(parts)]] = parts / (weight or 1)
        if not np.ptp(values):
            return 0.0
        odds = logit(np.array(label.probabilities), 1e-4) - weight * values
        ignored, trusted = (
            sigmoid(odds),
            sigmoid(
                odds + np.copysign(_TRUSTED, weight) * (values - values @ sigmoid(odds) / sigmoid(odds).sum())
            ),
        )
        return float(np.abs(trusted / trusted.sum() - ignored / ignored.sum()).sum())

    return sway
