"""Ask factors about sets, and check what they return."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dpl.errors import DplError
from dpl.functions.decorators import Factor, failure
from dpl.functions.instance import Instance, Query, describe
from dpl.graph import subsets

LARGEST_VALUE = 1e12


def in_reading_order(
    query: Query, sentences: np.ndarray, mask: np.ndarray
) -> tuple[list[Instance], np.ndarray]:
    """Candidates and their sets, as factors get them."""
    order = np.argsort(sentences)
    mask = mask[:, order]
    mask.flags.writeable = False  # Every factor gets this same array.
    return [query.instance(index) for index in sentences[order].tolist()], mask


def on_sets(factors: Sequence[Factor], query: Query, sentences: np.ndarray) -> np.ndarray:
    """[factors, the sets among that many candidates]."""
    return _values(factors, *in_reading_order(query, sentences, subsets.among(len(sentences))[1]))


def on_singles(factors: Sequence[Factor], query: Query) -> np.ndarray:
    """[sentences, factors]: each sentence of the document as a set by itself."""
    count = len(query.document.sentences)
    chunks = np.array_split(np.arange(count), -(-count // subsets.CANDIDATES))
    found = [_values(factors, *in_reading_order(query, c, np.eye(len(c), dtype=bool))) for c in chunks]
    return np.hstack(found).T


def on_pairs(
    factor: Factor, first: tuple[list[Instance], np.ndarray], second: tuple[list[Instance], np.ndarray]
) -> np.ndarray:
    table = _ask(factor, (len(first[1]), len(second[1])), *first, *second)
    _check([factor], table.reshape(1, -1), first[0][0])
    return table


def _values(factors: Sequence[Factor], candidates: list[Instance], sets: np.ndarray) -> np.ndarray:
    values = np.empty((len(factors), len(sets)), np.float32)
    with np.errstate(invalid="ignore"):  # BLAS raises false alarms, and a true NaN is caught below.
        for f, factor in enumerate(factors):
            values[f] = _ask(factor, (len(sets),), list(candidates), sets)
    _check(factors, values, candidates[0])
    return values


def _ask(factor: Factor, shape: tuple[int, ...], *arguments: Any) -> np.ndarray:
    candidates, sets = arguments[:2]
    try:
        if factor.kind == "plain":
            returned = [factor([candidates[i] for i in np.flatnonzero(row)]) for row in sets]
        else:
            returned = factor.function(*arguments)
        values = np.asarray(returned, np.float32)
    except (Exception, SystemExit) as error:
        raise failure(factor, describe(candidates[0].question), error) from error
    if values.shape != shape:
        raise DplError(
            f"{factor.name} returned shape {values.shape} on {describe(candidates[0].question)}. "
            f"A factor returns one finite number for each set: shape {shape} here."
        )
    return values


def _check(factors: Sequence[Factor], values: np.ndarray, x: Instance) -> None:
    """`values` has a row for each factor."""
    if not (sound := np.abs(values).max(1) < LARGEST_VALUE).all():
        raise DplError(
            f"{factors[int(sound.argmin())].name} returned NaN, None or a huge number on "
            f"{describe(x.question)}. A factor returns one finite number for each set."
        )
