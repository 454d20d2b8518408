"""Call a labeling function, check what it returns, and turn that into features."""

import math
from collections.abc import Sequence
from contextlib import suppress
from numbers import Real
from types import NoneType
from typing import Any

import numpy as np

from dpl.errors import DplError
from dpl.functions.decorators import LabelingFunction, Vote, failure
from dpl.functions.instance import Instance, Query, describe

_VOTES: dict[object, int] = {True: 1, None: 0, False: -1, **{vote: vote.value for vote in Vote}}


def standardise(raw: np.ndarray) -> np.ndarray:
    """Z-scores down each column, with 0 for NaN.

    The tails are compressed: among 5,000 sentences the best has a z-score of 30, and among ten, 3.
    """
    known = ~np.isnan(raw)
    count = np.maximum(known.sum(0), 1)
    values = np.where(known, raw, 0.0)
    values = values / np.maximum(np.abs(values).max(0), 1e-300)
    centred = np.where(known, values - values.sum(0) / count, 0.0)
    spread = np.sqrt((centred**2).sum(0) / count)
    return 2 * np.arcsinh(centred / np.where(spread > 1e-13, spread, np.inf) / 2)


def features(raw: np.ndarray, scored: np.ndarray, partial: np.ndarray) -> np.ndarray:
    """[sentences, functions] as the graph reads them: scores standardised, and 0 for what was never asked.

    `partial` marks the functions that see a shortlist. A sentence that missed it is no better than the worst.
    """
    standard, unknown = standardise(raw), np.isnan(raw)
    standard = np.where(unknown & partial, standard.min(0), standard)
    return np.where(scored, standard, np.where(unknown, 0, raw)).astype(np.float32)


def call(function: LabelingFunction, instances: Sequence[Instance]) -> np.ndarray:
    """The function's value on each instance, or an error that names both. Nothing is cached or retried."""
    returned: list[Any] = []
    try:
        if function.batch:
            returned = function.function(list(instances))
        else:
            for x in instances:
                returned.append(function(x))
    except (Exception, SystemExit) as error:
        raise failure(function, place(function, instances[len(returned)]), error) from error
    return checked(function, returned, instances)


def checked(function: LabelingFunction, returned: Any, instances: Sequence[Instance]) -> np.ndarray:
    """What the function returned for these instances, as numbers."""
    try:
        returned = list(returned)
    except Exception as error:  # A generator runs only now.
        raise failure(function, place(function, instances[0]), error) from error
    if len(returned) != len(instances):
        raise DplError(f"{function.name} returned {len(returned)} values for {len(instances)} instances.")
    if (usual := _read_at_once(function.kind, returned)) is not None:
        return usual
    read = _read_score if function.kind == "score" else _read_vote
    values = np.empty(len(instances))
    for row, value in enumerate(returned):
        try:
            values[row] = read(value)
        except ValueError as remedy:
            shown = " ".join(repr(value).split())
            raise DplError(
                f"{function.name} returned {shown:.60} on {_place(instances[row])}. {remedy}"
            ) from None
    return values


def call_per_query(function: LabelingFunction, queries: Sequence[Query]) -> np.ndarray:
    """The function's values on every sentence of each query, one query after another."""
    returned = []
    for query in queries:
        try:
            returned.append(function.function(query))
        except (Exception, SystemExit) as error:
            raise failure(function, describe(query.question), error) from error
    return checked_per_query(function, returned, queries)


def checked_per_query(
    function: LabelingFunction, given: Sequence[Any], queries: Sequence[Query]
) -> np.ndarray:
    returned = []
    for own, query in zip(given, queries, strict=True):
        try:
            returned.append(values := np.asarray(own, float))
        except (TypeError, ValueError) as error:
            raise failure(function, describe(query.question), error) from error
        if values.shape != (len(query.document.sentences),):
            raise DplError(
                f"{function.name} returned shape {values.shape} on {describe(query.question)}, "
                f"which has {len(query.document.sentences)} sentences. Return a number for each."
            )
    values = np.concatenate(returned)
    bad = np.isinf(values) if function.kind == "score" else np.sign(values) != values
    if bad.any():
        query = queries[np.cumsum(list(map(len, returned))).searchsorted(bad.argmax(), "right")]
        raise DplError(
            f"{function.name} returned {values[bad.argmax()]:g} on {describe(query.question)}. "
            "A vote is 1, 0 or -1, and a score is finite, or NaN when it is missing."
        )
    return values


def _read_at_once(kind: str, returned: list[Any]) -> np.ndarray | None:
    """None unless the values are all good and of the usual types."""
    types = set(map(type, returned))
    if kind == "vote":
        return np.array([_VOTES[v] for v in returned], float) if types <= set(map(type, _VOTES)) else None
    if not types <= {float, bool, np.float64, NoneType}:
        return None
    scores = np.array(returned, float)
    return scores if np.isfinite(scores).sum() + returned.count(None) == len(scores) else None


def _read_vote(value: object) -> float:
    if isinstance(value, Vote | bool | np.bool_ | None):
        return _VOTES[value]
    raise ValueError(
        'Return dpl.EVIDENCE, dpl.NOT_EVIDENCE or dpl.ABSTAIN, or declare kind="score" to return numbers.'
    )


def _read_score(value: Any) -> float:
    if value is None or value is Vote.ABSTAIN:
        return math.nan
    is_number = isinstance(value, float | Real | np.bool_) or getattr(value, "shape", None) == ()
    with suppress(OverflowError):
        if is_number and math.isfinite(value):
            return float(value)
    raise ValueError("A score is a finite number, or None when it is missing.")


def place(function: LabelingFunction, x: Instance) -> str:
    """Names, in an error message, the call that starts with this instance."""
    if function.per_query:
        return describe(x.question)
    return f"the batch that starts at {_place(x)}" if function.batch else _place(x)


def _place(x: Instance) -> str:
    return f"{describe(x.question)}, sentence {x.sentence.index}"
